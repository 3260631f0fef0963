package history

import (
	"context"
	"fmt"
	"time"

	"github.com/looptrail/looptrail/history/flow"
)

// Pass is one pass of a scope.
type Pass struct {
	Flow       flow.ID
	StartedAt  time.Time
	FinishedAt time.Time // zero while it is under way
	LoopBack   string    // the step that ended it and began the next
	HasFailure bool
}

// PassFilter selects passes of one scope.
type PassFilter struct {
	Segment    string
	HasFailure bool
	From       int
	Limit      int
}

// Passes lists passes in order. next is the pass to go on from, or 0 at the end; a page may end early, even empty.
func (s *Store) Passes(ctx context.Context, execution string, filter PassFilter) (passes []*Pass, next int, err error) {
	r := s.readerOf(execution)
	var scope *row
	id, err := flow.Parse(filter.Segment + "(1)")
	if err == nil {
		if scope, err = r.row(ctx, id); err != nil {
			return nil, 0, err
		}
	}
	if scope == nil {
		return nil, 0, fmt.Errorf("%w: %.200q is not the segment of a scope in this execution", ErrNoSuchFlow, filter.Segment)
	}
	first, last := max(filter.From, 1), scope.LastPass
	if filter.HasFailure {
		last = scope.LastFailure
	}
	for number := first; number <= last; number++ {
		if len(passes) == filter.Limit || number-first == scanRows || r.bytesRead() > scanBytes {
			return passes, number, nil
		}
		here := id.InPass(number)
		stored, err := r.pass(ctx, here)
		if err != nil {
			return nil, 0, err
		}
		if stored == nil || filter.HasFailure && !stored.HasFailure {
			continue
		}
		events, err := r.events(ctx, here)
		if err != nil {
			return nil, 0, err
		}
		passes = append(passes, passOf(here, stored, events))
	}
	return passes, 0, nil
}

func passOf(id flow.ID, stored *pass, events []*flow.Event) *Pass {
	p := &Pass{Flow: id, HasFailure: stored.HasFailure}
	if len(events) == 0 {
		return p
	}
	p.StartedAt = events[0].Time
	switch end := events[len(events)-1]; {
	case end.Kind == flow.FlowFinished:
		p.FinishedAt = end.Time
	case end.Type == flow.TypeLoopBack && end.Status == flow.Succeeded:
		p.FinishedAt, p.LoopBack = end.Time, end.Step
	}
	return p
}
