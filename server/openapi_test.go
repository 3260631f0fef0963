package server_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/activities"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/graph"
)

type described struct {
	Content map[string]json.RawMessage
}

type operation struct {
	OperationID string
	Summary     string
	Security    []map[string][]string
	RequestBody *described
	Responses   map[string]described
}

func TestEveryDescribedRouteNeedsTheToken(t *testing.T) {
	s := storeOnly(t)
	text, err := s.OpenAPI(t.Context())
	require.NoError(t, err)
	var document struct {
		Paths map[string]map[string]operation
	}
	require.NoError(t, json.Unmarshal(text, &document))

	var public, withBody []string
	for path, methods := range document.Paths {
		for method, op := range methods {
			assert.NotEmpty(t, op.Summary, path)
			assert.Len(t, op.Responses["200"].Content, 1-len(op.Responses["202"].Content), path)
			assert.Contains(t, op.Responses["500"].Content, api.ProblemType, path)
			if op.RequestBody != nil {
				withBody = append(withBody, op.OperationID)
				assert.Contains(t, op.Responses, "413", path)
			}
			if op.Security == nil {
				public = append(public, path)
				continue
			}
			assert.Contains(t, op.Responses, "401", path)
			request := s.request(strings.ToUpper(method), regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1"), "")
			request.Header.Del("Authorization")
			reply := s.do(request)
			reply.refused(t, http.StatusUnauthorized, "token")
			assert.Contains(t, reply.header.Get("WWW-Authenticate"), "Bearer")
		}
	}
	assert.ElementsMatch(t, []string{"/readyz"}, public)
	assert.ElementsMatch(t, []string{"saveDraft", "startExecution", "completeTask"}, withBody)
}

func TestTheSchemaOfDefinitionsIsServed(t *testing.T) {
	want, err := graph.Schema(activities.Catalogue())
	require.NoError(t, err)
	got, err := storeOnly(t).Schema(t.Context())
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got))
}

// conforms requires that a GET gives exactly what a schema of the OpenAPI document describes.
func (s *stack) conforms(path, schema string) {
	s.t.Helper()
	text, err := s.OpenAPI(s.t.Context())
	require.NoError(s.t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(s.t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(s.t, compiler.AddResource("urn:openapi", document))
	compiled, err := compiler.Compile("urn:openapi#/components/schemas/" + schema)
	require.NoError(s.t, err)
	reply, err := jsonschema.UnmarshalJSON(strings.NewReader(s.call("GET", path, "").body))
	require.NoError(s.t, err)
	require.NoError(s.t, compiled.Validate(reply), path)
}
