package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/events"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/library"
	"github.com/looptrail/looptrail/internal/sharing"
	"github.com/looptrail/looptrail/internal/store"
)

// RightsFaults finds the steps that name a connection or a workflow that a person may not use, and so could only fail
// in a version of theirs. A name that is a template is checked when the step runs, as is every other once more.
func (e *Engine) RightsFaults(ctx context.Context, by string, definition *graph.Workflow) (faults []graph.Fault, _ error) {
	who, err := e.Sharing.OfName(by).Holder(ctx)
	if err != nil {
		return nil, err
	}
	rights := e.Sharing.Of(who)
	byLine := func(a, b *graph.Step) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID)) }
	for _, step := range slices.SortedFunc(maps.Values(definition.Steps), byLine) {
		message, err := e.forbiddenIn(ctx, rights, definition.Name, step)
		if err != nil {
			return nil, err
		}
		if message != "" {
			faults = append(faults, graph.Fault{Step: step.ID, Line: step.Line, Message: message})
		}
	}
	return faults, nil
}

// CheckRights fails with a *library.RefusedError if there are RightsFaults.
func (e *Engine) CheckRights(ctx context.Context, by string, definition *graph.Workflow) error {
	faults, err := e.RightsFaults(ctx, by, definition)
	if len(faults) > 0 {
		return &library.RefusedError{Faults: faults}
	}
	return err
}

func (e *Engine) forbiddenIn(ctx context.Context, rights sharing.Rights, workflow string, step *graph.Step) (string, error) {
	if name, known := step.Written["connection"].(string); known && step.Outcome.Connects {
		if may, err := rights.MayUse(ctx, name); err != nil || !may {
			return fmt.Sprintf("there is no connection %.64q that you may use; check the name, or ask an administrator to share it with you", name), err
		}
	}
	name, known := step.Written["workflow"].(string)
	if !known || step.Type != flow.TypeCall || name == workflow {
		return "", nil
	}
	if may, err := rights.May(ctx, api.LevelRun, name); err != nil || may {
		return "", err
	}
	_, err := e.Library.Workflow(ctx, name)
	if errors.Is(err, store.ErrNotFound) { // it may be the next that they write
		return "", nil
	}
	return fmt.Sprintf("you may not run the workflow %s; ask its owner to share it with you at the level run", name), err
}

// hearing says whether an event comes to a workflow, and if not, why.
type hearing int

const (
	eventHeard   hearing = iota
	eventHidden          // the event tells of a workflow that this one may not view
	eventRefused         // its sender may not run this one
)

// hears decides for a trigger and for a step that waits alike.
func (e *Engine) hears(ctx context.Context, workflow string, version int, from events.Provenance) (hearing, error) {
	if from.Workflow == workflow {
		return eventHeard, nil
	}
	if may, err := e.Sharing.OfVersion(workflow, version).May(ctx, api.LevelView, from.Workflow); err != nil || !may {
		return eventHidden, err
	}
	if from.Sender == "" {
		return eventHeard, nil
	}
	if may, err := e.Sharing.OfName(from.Sender).May(ctx, api.LevelRun, workflow); err != nil || !may {
		return eventRefused, err
	}
	return eventHeard, nil
}

// reaches lets the owner see that an event was turned away for its sender, and nothing of the event.
func (t *Triggers) reaches(ctx context.Context, listener events.Listener, from events.Provenance) (bool, error) {
	verdict, err := t.engine.hears(ctx, listener.Workflow, listener.Version, from)
	if err == nil && verdict == eventRefused && listener.Published {
		t.Refuse(ctx, listener.Workflow, graph.TriggerEvent, fmt.Sprintf("an event was sent with the rights of %s, who may not run this workflow", from.Sender))
	}
	return verdict == eventHeard, err
}
