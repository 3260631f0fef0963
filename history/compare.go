package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/blob"
)

// ErrUnlike means that two flows do not run the same steps.
var ErrUnlike = errors.New("only two passes of one scope, or two items of one loop, can be compared")

// Aspect is something that may differ between two runs of a step or a scope.
type Aspect string

// The aspects.
const (
	StatusAspect Aspect = "status"
	InputAspect  Aspect = "input"
	OutputAspect Aspect = "output"
	ErrorAspect  Aspect = "error"
)

// Comparison sets two flows side by side.
type Comparison struct {
	A, B    PathScope
	Differs []Aspect
	Steps   []ComparedStep
}

// ComparedStep is one step on both sides. A side that did not reach it is nil.
type ComparedStep struct {
	A, B    *PathStep
	Differs []Aspect
}

// Compare walks two flows that run the same steps. An inner loop shows the item that a's path would, on both
// sides if b has it too. It fails with ErrNoSuchFlow or ErrUnlike.
func (s *Store) Compare(ctx context.Context, execution, a, b string) (*Comparison, error) {
	r := s.readerOf(execution)
	left, err := r.pathFrom(ctx, a, nil)
	if err != nil {
		return nil, err
	}
	items := map[string]int{}
	for _, selector := range left.Selectors {
		if selector.Kind == ItemSelector {
			items[selector.Step] = selector.Selected
		}
	}
	right, err := r.pathFrom(ctx, b, items)
	if err != nil {
		return nil, err
	}
	c := &Comparison{A: left.Scopes[0], B: right.Scopes[0], Steps: align(left.Steps, right.Steps)}
	if x, y := c.A.Flow.Last(), c.B.Flow.Last(); x.Step != y.Step || x.Branch != y.Branch {
		return nil, ErrUnlike
	}
	c.Differs = c.A.differs(c.B.Result, execution)
	for i, step := range c.Steps {
		c.Steps[i].Differs = []Aspect{StatusAspect}
		if step.A != nil && step.B != nil {
			c.Steps[i].Differs = step.A.differs(step.B.Result, execution)
		}
	}
	return c, nil
}

// pathFrom walks one flow and what lies inside it.
func (r *reader) pathFrom(ctx context.Context, text string, items map[string]int) (*Path, error) {
	id, err := flow.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoSuchFlow, err)
	}
	w := pathWalk{reader: r, chosen: map[string]int{}, preferred: items}
	if err := w.choose(ctx, text); err != nil {
		return nil, err
	}
	return &w.path, w.scope(ctx, id, false)
}

// align pairs steps by id, which a path holds at most once. One that only b has comes just before the next that
// both have.
func align(a, b []*PathStep) []ComparedStep {
	steps := make([]ComparedStep, len(a))
	for i, step := range a {
		steps[i].A = step
	}
	next := len(steps)
	for _, step := range slices.Backward(b) {
		if at := slices.IndexFunc(steps, func(c ComparedStep) bool { return c.A != nil && c.A.Step == step.Step }); at >= 0 {
			steps[at].B, next = step, at
		} else {
			steps = slices.Insert(steps, next, ComparedStep{B: step})
		}
	}
	return steps
}

func (a Result) differs(b Result, execution string) []Aspect {
	aspects := []Aspect{}
	if a.Status != b.Status {
		aspects = append(aspects, StatusAspect)
	}
	if !sameValue(a.Input, b.Input, execution) {
		aspects = append(aspects, InputAspect)
	}
	if !sameValue(a.Output, b.Output, execution) {
		aspects = append(aspects, OutputAspect)
	}
	if !sameError(a.Error, b.Error) {
		aspects = append(aspects, ErrorAspect)
	}
	return aspects
}

// sameValue loads nothing: equal values have equal JSON, and a reference follows from its content.
func sameValue(a, b *flow.Value, execution string) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Ref == "" && b.Ref == "" {
		return bytes.Equal(a.JSON, b.JSON)
	}
	ref := func(v *flow.Value) string {
		if v.Ref == "" {
			return blob.Ref(execution, v.JSON)
		}
		return v.Ref
	}
	return ref(a) == ref(b)
}

func sameError(a, b *flow.Error) bool { return a == b || a != nil && b != nil && *a == *b }
