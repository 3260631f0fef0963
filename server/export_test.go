package server

import (
	"context"

	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/looptrail/looptrail/internal/api"
)

// CheckRoute gives what New would say of a route that declares a role.
func CheckRoute(config Config, method, path string, needs api.Role) error {
	gate, err := newGate(config)
	if err != nil {
		return err
	}
	router := gin.New()
	add(humagin.New(router, humaConfig(config, gate)), route{id: "extra", needs: needs, method: method, path: path},
		func(context.Context, *idInput) (api.Done, error) { return api.Done{}, nil })
	return gate.checkDeclared(router.Routes())
}
