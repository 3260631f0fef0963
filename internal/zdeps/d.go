package zdeps
import (
_ "github.com/beevik/etree"
_ "github.com/coreos/go-oidc/v3/oidc"
_ "github.com/zitadel/oidc/v3/pkg/op"
_ "github.com/zitadel/oidc/v3/example/server/storage"
_ "github.com/zitadel/oidc/v3/example/server/exampleop"
_ "golang.org/x/net/html/charset"
)
