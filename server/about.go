package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/activities"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/graph"
)

// addAbout adds the routes that describe the server. It comes last, since one of them describes all the others.
func (s *service) addAbout(routes huma.API) error {
	schema, err := graph.Schema(activities.Catalogue())
	if err != nil {
		return fmt.Errorf("make the schema of definitions: %w", err)
	}
	var openAPI json.RawMessage

	addAt(routes, "/readyz", route{id: "ready", needs: anyone, method: http.MethodGet, summary: "Say whether executions can start"}, s.ready)
	add(routes, route{id: "getSchema", needs: api.Participant, method: http.MethodGet, path: "/schema", summary: "Get the JSON Schema of definitions"},
		func(context.Context, *struct{}) (json.RawMessage, error) { return schema, nil })
	add(routes, route{id: "getOpenAPI", needs: api.Participant, method: http.MethodGet, path: "/openapi.json", summary: "Get this document"},
		func(context.Context, *struct{}) (json.RawMessage, error) { return openAPI, nil })

	if openAPI, err = document(routes); err != nil {
		return fmt.Errorf("make the OpenAPI document: %w", err)
	}
	return nil
}

func (s *service) ready(ctx context.Context, _ *struct{}) (api.Readiness, error) {
	err := s.engine.Ready(ctx)
	return api.Readiness{Ready: err == nil}, err
}
