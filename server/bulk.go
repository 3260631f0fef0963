package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/app"
)

func (s *service) addBulkActions(routes huma.API) {
	addBulk(s, routes, "cancel", "Cancel the executions that match the filters", func(ctx context.Context, _ api.Bulk) (app.BulkAction, error) {
		return s.engine.Cancelling(callerOf(ctx).Name), nil
	})
	addBulk(s, routes, "retry", "Retry the executions that match the filters", func(ctx context.Context, asked api.BulkRetry) (app.BulkAction, error) {
		given, err := givenOf(ctx, asked.Given)
		return s.engine.Retrying(app.Retry{Version: asked.Version, Given: given, By: callerOf(ctx).Name}), err
	})
	addBulk(s, routes, "migrate", "Move a workflow's executions that match the filters to a later version", func(ctx context.Context, asked api.BulkMigrate) (app.BulkAction, error) {
		return s.engine.Migrating(asked.Version, callerOf(ctx).Name), nil
	})
}

type bulkInput struct {
	api.ExecutionFilter
	Upload upload
}

// addBulk serves an action at POST /bulk/NAME. The route of "try-now" has the id bulkTryNow.
func addBulk[Body interface{ Options() api.Bulk }](s *service, routes huma.API, name, summary string, actionOf func(context.Context, Body) (app.BulkAction, error)) {
	id := "bulk"
	for word := range strings.SplitSeq(name, "-") {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	add(routes, route{
		id: id, needs: api.Operator, method: http.MethodPost, path: "/bulk/" + name, body: formBody[Body](routes),
		summary: summary + ", up to 250 at a time, newest first",
	}, func(ctx context.Context, in *bulkInput) (api.BulkResult, error) {
		body, err := readForm[Body](&in.Upload)
		if err != nil {
			return api.BulkResult{}, err
		}
		filter, err := filterOf(in.ExecutionFilter)
		if err != nil {
			return api.BulkResult{}, err
		}
		asked := body.Options()
		switch filter.IDs = asked.IDs; {
		case len(asked.IDs) > app.BulkLimit:
			return api.BulkResult{}, refuse(http.StatusUnprocessableEntity, "ids has %d executions; send at most %d at a time", len(asked.IDs), app.BulkLimit)
		case in.IsEmpty() && asked.IDs == nil && !asked.All:
			return api.BulkResult{}, refuse(http.StatusUnprocessableEntity, `no filter is given; give one, or send "all": true to act on the executions of every workflow`)
		}
		// An unset variable in a script leaves a filter empty, and the action would then reach more than was meant.
		for name, values := range in.Upload.c.Request.URL.Query() {
			if name != "cursor" && strings.TrimSpace(values[0]) == "" {
				return api.BulkResult{}, refuse(http.StatusUnprocessableEntity, "%s is empty; give it a value, or leave it out", name)
			}
		}
		action, err := actionOf(ctx, body)
		if err != nil {
			return api.BulkResult{}, err
		}
		return s.bulk(ctx, id, filter, action, asked.Preview)
	})
}

func (s *service) bulk(ctx context.Context, operation string, filter history.Filter, action app.BulkAction, preview bool) (api.BulkResult, error) {
	outcomes, next, err := s.engine.Bulk(ctx, callerOf(ctx), filter, action, preview)
	result := api.BulkResult{Done: []string{}, Workflows: []string{}, Refused: []api.BulkRefusal{}, Next: next}
	for _, outcome := range outcomes {
		e := outcome.Execution
		unfinished := errors.Is(outcome.Err, app.ErrUnfinished)
		if unfinished {
			result.Left = append(result.Left, e.ID)
		}
		if outcome.Err == nil || unfinished {
			result.Done, result.Workflows = append(result.Done, e.ID), append(result.Workflows, e.Workflow)
			continue
		}
		p := problemOf(ctx, operation, outcome.Err)
		result.Refused = append(result.Refused, api.BulkRefusal{ID: e.ID, Workflow: e.Workflow, Title: e.Title, Status: p.Status, Reason: p.Detail})
	}
	slices.Sort(result.Workflows)
	result.Workflows = slices.Compact(result.Workflows)
	return result, err
}
