package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/activities"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/graph"
)

func (s *service) addAuthoring(routes huma.API) {
	catalogue := graph.Describe(activities.Catalogue())
	add(routes, route{
		id: "getCatalogue", needs: api.Operator, method: http.MethodGet, path: "/catalogue",
		summary: "Get the types of step and of trigger, with their keys and outputs",
	}, func(context.Context, *struct{}) (graph.Catalogue, error) { return catalogue, nil })
}
