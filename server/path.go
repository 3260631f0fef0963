package server

import (
	"context"
	"errors"
	"log/slog"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/store"
)

type pathInput struct {
	ID    string   `path:"id" maxLength:"128"`
	Flows []string `query:"flow,explode" maxItems:"100" doc:"Each fixes the selectors on the way to that flow. Where two disagree, the later wins."`
}

func (s *service) getPath(ctx context.Context, in *pathInput) (api.Path, error) {
	execution, err := s.execution(ctx, in.ID)
	if err != nil {
		return api.Path{}, err
	}
	path, err := s.engine.History.Path(ctx, in.ID, in.Flows...)
	if err != nil {
		return api.Path{}, err
	}
	defined, err := s.definedSteps(ctx, execution)
	if err != nil {
		return api.Path{}, err
	}
	return api.Path{
		Steps:     mapped(path.Steps, func(step *history.PathStep) api.PathStep { return stepOf(in.ID, step, defined[step.Step]) }),
		Selectors: mapped(path.Selectors, selectorOf),
		Scopes: mapped(path.Scopes, func(scope history.PathScope) api.PathScope {
			return api.PathScope{FlowID: scope.FlowID, Label: scope.Label, Status: scope.Status, Error: scope.Error}
		}),
	}, nil
}

// definedSteps gives no steps for a version that can no longer be read, since its history still can.
func (s *service) definedSteps(ctx context.Context, execution *history.Execution) (map[string]*graph.Step, error) {
	definition, err := s.engine.Library.Version(ctx, execution.Workflow, execution.WorkflowVersion)
	switch {
	case err == nil:
		return definition.Steps, nil
	case errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil:
		return nil, err
	}
	slog.Warn("a path is shown without its titles", "execution", execution.ID, "error", err)
	return nil, nil
}

func stepOf(execution string, s *history.PathStep, defined *graph.Step) api.PathStep {
	step := api.PathStep{
		Step: s.Step, Type: s.Type, FlowID: s.FlowID, Status: s.Status, StartedAt: s.StartedAt, FinishedAt: s.FinishedAt,
		Tries: s.Tries, Wait: s.Wait, Error: s.Error, Carried: s.Carried,
	}
	if defined != nil {
		step.Title = defined.Title
	}
	at := func(field api.ValueField) api.ValueQuery {
		return api.ValueQuery{Flow: s.FlowID, Step: s.Step, Field: field}
	}
	step.Input, step.InputPreview = wholeOrPreview(s.Input, execution, at(api.Input))
	step.Output, step.OutputPreview = wholeOrPreview(s.Output, execution, at(api.Output))
	step.Reads, step.ReadsPreview = wholeOrPreview(s.Reads, execution, at(api.Reads))
	return step
}

func selectorOf(s history.Selector) api.Selector {
	selector := api.Selector{Kind: api.SelectorKind(s.Kind), Segment: s.Segment, Step: s.Step, Selected: s.Selected, Count: s.Count}
	if t := s.Items; t != nil {
		selector.Items = &api.ItemCounts{Running: t.Running, Waiting: t.Waiting, Succeeded: t.Succeeded, Failed: t.Failed, Cancelled: t.Cancelled}
	}
	return selector
}
