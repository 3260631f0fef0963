package deliveries

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/judge"
	"github.com/looptrail/looptrail/internal/library"
	"github.com/looptrail/looptrail/internal/store"
)

// MaxCounted is the most held deliveries that a Hold counts.
const MaxCounted = 1000

// settleWidth is how many held deliveries are saved at once, so that they share commits.
const settleWidth = 32

// Hold is a workflow whose trigger holds its starts.
type Hold struct {
	judge.Hold
	Workflow string
	Count    int
	More     bool // than Count are held
}

// Holds lists those of some workflows that have held deliveries, by name.
func (s *Store) Holds(ctx context.Context, among func(workflow string) bool, cursor string, limit int) (holds []Hold, next string, err error) {
	query := store.Query{Index: byHolding, Equal: []string{mark}, Cursor: cursor, Limit: limit}
	gates, next, err := s.gates.Sift(ctx, query, func(g *gate) bool { return among(g.ID) })
	if err != nil {
		return nil, "", err
	}
	for _, g := range gates {
		held, more, err := s.List(ctx, Filter{Workflow: g.ID, Verdict: judge.Held, Limit: MaxCounted})
		if err != nil {
			return nil, "", err
		}
		if len(held) > 0 {
			holds = append(holds, Hold{Hold: *g.Flood.Hold, Workflow: g.ID, Count: len(held), More: more != ""})
		}
	}
	return holds, next, nil
}

// Selection picks some of a workflow's held deliveries.
type Selection struct {
	Workflow string
	All      bool
	IDs      []string // unless All. One that is not held by this workflow is passed over.
	By       string
}

// Release lets held deliveries start, and counts them. They run the published version, so that a workflow can be
// mended first, unless that has another trigger. It fails with store.ErrNotFound or library.ErrNotPublished.
func (s *Store) Release(ctx context.Context, selection Selection) (int, error) {
	standing, err := s.library.Workflow(ctx, selection.Workflow)
	if err != nil {
		return 0, err
	}
	if !standing.Published {
		return 0, library.ErrNotPublished
	}
	return s.settle(ctx, selection, func(d *Delivery) error {
		judgedBy, err := s.library.Version(ctx, d.Workflow, d.WorkflowVersion)
		if err == nil && takesTheSame(judgedBy.Trigger, standing) {
			d.WorkflowVersion = max(d.WorkflowVersion, standing.Latest)
		}
		d.setVerdict(judge.Starting)
		return err
	})
}

func takesTheSame(trigger graph.Trigger, standing *library.Workflow) bool {
	return trigger.Type == standing.Trigger && trigger.Event == standing.Event
}

// Discard ends held deliveries without a start, and counts them. They stay in the log. It fails with store.ErrNotFound.
func (s *Store) Discard(ctx context.Context, selection Selection) (int, error) {
	if _, err := s.library.Workflow(ctx, selection.Workflow); err != nil {
		return 0, err
	}
	return s.settle(ctx, selection, func(d *Delivery) error {
		d.setVerdict(judge.Discarded)
		return nil
	})
}

// settle changes held deliveries, each by its version, so that a release and a discard cannot both win.
func (s *Store) settle(ctx context.Context, selection Selection, change func(*Delivery) error) (count int, err error) {
	t := s.takeTurn(selection.Workflow)
	defer t.Unlock()
	if err := s.catchUp(ctx, selection.Workflow, t); err != nil {
		return 0, err
	}
	released := map[time.Time]int{} // by the minute of acceptance
	for {
		held, err := s.selected(ctx, selection)
		if err != nil {
			return count, err
		}
		if len(held) == 0 {
			break
		}
		won, err := s.changeEach(ctx, held, selection.By, change)
		if err != nil {
			return count, err
		}
		for _, d := range won {
			if count++; d.Verdict == judge.Starting {
				released[d.AcceptedAt().Truncate(time.Minute)]++
			}
		}
	}
	return count, s.changeGate(ctx, selection.Workflow, t, func(g *gate) (bool, error) {
		// What a person has let through is a precedent for the default limit.
		for minute, starts := range released {
			g.Flood.NotePeak(judge.Peak{At: minute.Add(time.Minute), Count: starts})
		}
		lifted, err := s.liftHold(ctx, g)
		return lifted || len(released) > 0, err
	})
}

// changeEach returns the deliveries that no one else changed first. Only a save of one at a time tells which.
func (s *Store) changeEach(ctx context.Context, held []*Delivery, by string, change func(*Delivery) error) ([]*Delivery, error) {
	var saves errgroup.Group
	saves.SetLimit(settleWidth)
	for i, d := range held {
		saves.Go(func() error {
			d.SettledBy = by
			err := change(d)
			if err == nil {
				err = s.deliveries.Save(ctx, d)
			}
			if errors.Is(err, store.ErrConflict) {
				held[i], err = nil, nil
			}
			return err
		})
	}
	err := saves.Wait()
	return slices.DeleteFunc(held, func(d *Delivery) bool { return d == nil }), err
}

// catchUp judges what has been accepted so far, or the rest of a flood would be held just after it was settled.
func (s *Store) catchUp(ctx context.Context, workflow string, t *turn) error {
	newest, err := s.newestOrder(ctx, workflow)
	for err == nil {
		var oldest []*Delivery
		if oldest, err = s.Oldest(ctx, workflow, judge.Pending, 1); len(oldest) == 0 || oldest[0].Order > newest {
			break
		}
		_, err = s.advance(ctx, workflow, t)
	}
	return err
}

// selected returns the next of a selection that are still held.
func (s *Store) selected(ctx context.Context, selection Selection) ([]*Delivery, error) {
	if selection.All {
		return s.Oldest(ctx, selection.Workflow, judge.Held, judgeBatch)
	}
	named, err := s.deliveries.GetMany(ctx, selection.IDs)
	return slices.DeleteFunc(slices.Collect(maps.Values(named)), func(d *Delivery) bool {
		return d.Workflow != selection.Workflow || d.Verdict != judge.Held
	}), err
}

// liftHold ends a gate's hold if nothing is held any more.
func (s *Store) liftHold(ctx context.Context, g *gate) (lifted bool, err error) {
	if g.Flood.Hold == nil {
		return false, nil
	}
	held, err := s.Oldest(ctx, g.ID, judge.Held, 1)
	if err != nil || len(held) > 0 {
		return false, err
	}
	g.Flood.Lift()
	return true, nil
}
