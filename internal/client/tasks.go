package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/looptrail/looptrail/internal/api"
)

// Tasks lists tasks, oldest first.
func (c *Client) Tasks(ctx context.Context, filter api.TaskFilter) (api.List[api.Task], error) {
	query := url.Values{"execution": {filter.Execution}, "status": {filter.Status}}
	return getList[api.Task](ctx, c, route("tasks"), filter.Page, query)
}

// Task returns one task.
func (c *Client) Task(ctx context.Context, id string) (api.Task, error) {
	return get[api.Task](ctx, c, route("tasks", id))
}

// Complete answers an open task, and returns it as completed.
func (c *Client) Complete(ctx context.Context, id string, answer api.Answer) (api.Task, error) {
	body, err := json.Marshal(answer)
	if err != nil {
		return api.Task{}, fmt.Errorf("the answer's values are not JSON: %w", err)
	}
	return call[api.Task](ctx, c, request{
		method: http.MethodPost, target: route("tasks", id, "complete"),
		header: http.Header{"Content-Type": {"application/json"}}, body: body,
	})
}
