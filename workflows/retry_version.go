package workflows

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/internal/graph"
)

// versionFor returns the version that a retry asks for, if the execution's results fit it.
func (e *Engine) versionFor(ctx context.Context, execution *history.Execution, version int) (*graph.Workflow, int, error) {
	if version == 0 || version == execution.WorkflowVersion {
		own, err := e.Library.Version(ctx, execution.Workflow, execution.WorkflowVersion)
		return own, execution.WorkflowVersion, err
	}
	standing, err := e.Library.Workflow(ctx, execution.Workflow)
	switch {
	case err != nil:
		return nil, 0, err
	case version > standing.Latest:
		return nil, 0, unfitRetry("%s has no version %d; its newest is %d", execution.Workflow, version, standing.Latest)
	case version < execution.WorkflowVersion:
		return nil, 0, unfitRetry("the execution ran version %d, so it cannot go back to %d; give that or a later one", execution.WorkflowVersion, version)
	}
	before, err := e.layoutOf(ctx, execution.Workflow, execution.WorkflowVersion)
	if err != nil {
		return nil, 0, err
	}
	later, err := e.layoutOf(ctx, execution.Workflow, version)
	if err != nil {
		return nil, 0, err
	}
	// The log is read only if the change could matter.
	if len(misfits(before, later, func(string) bool { return true })) == 0 {
		return later.Workflow, version, nil
	}
	reached, err := e.History.Reached(ctx, execution.ID)
	if err != nil {
		return nil, 0, err
	}
	if found := misfits(before, later, func(step string) bool { return reached[step] }); len(found) > 0 {
		return nil, 0, unfitRetry("version %d %s. A step that the execution has reached must keep its id, type and place; to leave one out, give it if: false",
			version, strings.Join(found[:min(len(found), 10)], ", and "))
	}
	return later.Workflow, version, nil
}

// misfits says what later does to the reached steps of own that a retry cannot follow.
func misfits(own, later *layout, reached func(step string) bool) (found []string) {
	before, after := own.homes, later.homes
	lastIn := map[string]*graph.Step{} // by home
	steps := slices.SortedFunc(maps.Values(own.Steps), func(a, b *graph.Step) int {
		return cmp.Or(cmp.Compare(before[a.ID], before[b.ID]), cmp.Compare(a.Place, b.Place))
	})
	for _, step := range steps {
		home, now := before[step.ID], later.Steps[step.ID]
		switch {
		case !reached(step.ID):
		case now == nil:
			found = append(found, "drops the step "+step.ID)
		case now.Type != step.Type:
			found = append(found, fmt.Sprintf("changes the type of %s from %s to %s", step.ID, step.Type, now.Type))
		case after[step.ID] != home:
			found = append(found, "moves "+step.ID+" to another loop or branch")
		case lastIn[home] != nil && now.Place < lastIn[home].Place:
			found = append(found, "moves "+step.ID+" before "+lastIn[home].ID)
		default:
			lastIn[home] = now
		}
	}
	return found
}

// layout is a version, and where each of its steps is written.
type layout struct {
	*graph.Workflow
	homes map[string]string // by step: its loop or branch, or "" for the root
}

// written is the nesting of a workflow, a step or a branch. The graph does not keep that of a Conditional Split.
type written struct {
	ID       string
	Steps    []written
	Branches []written
}

func (e *Engine) layoutOf(ctx context.Context, workflow string, version int) (*layout, error) {
	definition, err := e.Library.Version(ctx, workflow, version)
	if err != nil {
		return nil, err
	}
	source, err := e.Library.Source(ctx, workflow, version)
	if err != nil {
		return nil, err
	}
	tree, err := graph.Document{Text: source.Text}.Tree()
	if err != nil {
		return nil, err
	}
	var root written
	if err := tree.Decode(&root); err != nil {
		return nil, err
	}
	l := &layout{Workflow: definition, homes: map[string]string{}}
	l.house(root.Steps, "")
	return l, nil
}

func (l *layout) house(steps []written, home string) {
	for _, step := range steps {
		l.homes[step.ID] = home
		l.house(step.Steps, step.ID)
		for _, branch := range step.Branches {
			l.house(branch.Steps, step.ID+" "+branch.ID)
		}
	}
}
