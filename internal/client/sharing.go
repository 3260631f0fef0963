package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/looptrail/looptrail/internal/api"
)

// Shareable is a kind of thing that can be shared, as its routes name it.
type Shareable string

// The kinds of thing that can be shared.
const (
	Workflows   Shareable = "workflows"
	Executions  Shareable = "executions"
	Connections Shareable = "connections"
)

// Sharing tells who may do what with a thing.
func (c *Client) Sharing(ctx context.Context, kind Shareable, id string) (api.Sharing, error) {
	return get[api.Sharing](ctx, c, route(string(kind), id, "sharing"))
}

// Share changes who may do what with a thing.
func (c *Client) Share(ctx context.Context, kind Shareable, id string, change api.SharingChange) (api.Sharing, error) {
	body, err := json.Marshal(change)
	if err != nil {
		return api.Sharing{}, err
	}
	return call[api.Sharing](ctx, c, request{method: http.MethodPatch, target: route(string(kind), id, "sharing"), body: body})
}
