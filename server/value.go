package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
)

const previewBytes = 512

// wholeOrPreview gives a small value whole, and a large one as a preview that links to where. It loads nothing.
func wholeOrPreview(value *flow.Value, execution string, where api.ValueQuery) (json.RawMessage, *api.Preview) {
	if value == nil {
		return nil, nil
	}
	text := strings.TrimSuffix(value.Preview, "…") // the mark of the cut
	if value.Ref == "" {
		if value.Len() <= api.MaxPathValue {
			return value.JSON, nil
		}
		text = strings.ToValidUTF8(string(value.JSON[:previewBytes]), "") // the cut may fall inside a character
	}
	return nil, &api.Preview{Text: text, Size: value.Len(), Href: where.Href(execution)}
}

type valueInput struct {
	ID string `path:"id" maxLength:"128"`
	api.ValueQuery
}

func (s *service) getValue(ctx context.Context, in *valueInput) (json.RawMessage, error) {
	execution, err := s.execution(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	value := execution.Output
	switch {
	case in.Flow != "":
		if value, err = s.loggedValue(ctx, in.ID, in.ValueQuery); err != nil {
			return nil, err
		}
	case in.Step != "" || in.Field != api.Output:
		return nil, refuse(http.StatusBadRequest, "flow is missing; only the execution's own output needs none")
	}
	return s.engine.History.Resolve(ctx, value)
}

// loggedValue gives nil, which reads as null, for a step or scope that was reached and logged no such value.
func (s *service) loggedValue(ctx context.Context, execution string, query api.ValueQuery) (*flow.Value, error) {
	id, err := flow.Parse(query.Flow)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", history.ErrNoSuchFlow, err)
	}
	events, err := s.engine.History.FlowEvents(ctx, execution, id)
	if err != nil {
		return nil, err
	}
	events = slices.DeleteFunc(events, func(event *flow.Event) bool { return event.Step != query.Step })
	if len(events) == 0 && query.Step != "" {
		return nil, refuse(http.StatusNotFound, "the step %q was not reached in %s", query.Step, query.Flow)
	}
	for _, event := range slices.Backward(events) {
		if value := valueOf(event, query.Field); value != nil {
			return value, nil
		}
	}
	return nil, nil
}

func valueOf(event *flow.Event, field api.ValueField) *flow.Value {
	switch field {
	case api.Input:
		return event.Input
	case api.Reads:
		return event.Reads
	default:
		return event.Output
	}
}
