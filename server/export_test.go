package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/looptrail/looptrail/internal/api"
)

// CheckRouteNeeding gives what New would say of a route that declares a role.
func CheckRouteNeeding(config Config, needs api.Role) error {
	gate, err := newGate(config)
	if err != nil {
		return err
	}
	router := gin.New()
	add(humagin.New(router, humaConfig(config, gate)), route{id: "extra", needs: needs, method: http.MethodGet, path: "/extra/{id}"},
		func(context.Context, *idInput) (api.Done, error) { return api.Done{}, nil })
	return gate.checkDeclared(router.Routes())
}
