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

	home := route{id: "home", method: http.MethodGet, summary: "Say what this is"}.operation(routes, "/")
	home.Responses["200"] = &huma.Response{Content: content("text/plain", &huma.Schema{Type: huma.TypeString})}
	huma.Register(routes, home, s.home)

	addAt(routes, "/readyz", route{id: "ready", method: http.MethodGet, summary: "Say whether executions can start"}, s.ready)
	add(routes, route{id: "getSchema", needs: api.Participant, method: http.MethodGet, path: "/schema", summary: "Get the JSON Schema of definitions"},
		func(context.Context, *struct{}) (json.RawMessage, error) { return schema, nil })
	add(routes, route{id: "getOpenAPI", needs: api.Participant, method: http.MethodGet, path: "/openapi.json", summary: "Get this document"},
		func(context.Context, *struct{}) (json.RawMessage, error) { return openAPI, nil })

	if openAPI, err = document(routes); err != nil {
		return fmt.Errorf("make the OpenAPI document: %w", err)
	}
	return nil
}

type plainText struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        []byte
}

func (s *service) home(context.Context, *struct{}) (*plainText, error) {
	line := fmt.Appendf(nil, "This is Looptrail, a workflow server. Its API is under %[1]s, needs a bearer token, and is described at %[1]s/openapi.json\n", api.Prefix)
	return &plainText{ContentType: "text/plain; charset=utf-8", Body: line}, nil
}

func (s *service) ready(ctx context.Context, _ *struct{}) (api.Readiness, error) {
	err := s.engine.Ready(ctx)
	return api.Readiness{Ready: err == nil}, err
}
