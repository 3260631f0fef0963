package workflows

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/interp"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/library"
)

// TestRun asks for an execution of a definition that need not be published.
type TestRun struct {
	Workflow string
	Source   []byte
	Trigger  any            // a jsonval value
	Outputs  map[string]any // by step: jsonval values that stand in for outcomes
	By       string
}

// Test starts a test run, and returns its id once that is durable. It fails with store.ErrNotFound, a
// *library.RefusedError or a *TriggerError, and has then changed nothing.
func (e *Engine) Test(ctx context.Context, test TestRun) (string, error) {
	if _, err := e.Library.Workflow(ctx, test.Workflow); err != nil {
		return "", err
	}
	definition, faults := e.Library.Check(test.Workflow, test.Source)
	if len(faults) > 0 {
		return "", &library.RefusedError{Faults: faults}
	}
	faults, err := e.RightsFaults(ctx, test.By, definition)
	if err != nil {
		return "", err
	}
	// Neither the trigger nor a step whose output is given reaches for anything.
	isGiven := func(fault graph.Fault) bool { _, given := test.Outputs[fault.Step]; return given || fault.Step == "" }
	if faults = slices.DeleteFunc(faults, isGiven); len(faults) > 0 {
		return "", &library.RefusedError{Faults: faults}
	}
	if reasons := unfitOutputs(definition, test.Outputs); len(reasons) > 0 {
		return "", &TriggerError{reasons}
	}
	version, err := e.Library.Snapshot(ctx, test.Workflow, test.Source, test.By)
	if err != nil {
		return "", err
	}
	id, err := e.Start(ctx, Start{Workflow: test.Workflow, Version: version, Trigger: test.Trigger, By: test.By, given: test.Outputs})
	// After any other error the run may have started, and then needs its definition.
	if _, refused := errors.AsType[*TriggerError](err); refused {
		if err := e.Library.DropSnapshot(ctx, test.Workflow, version); err != nil {
			return "", err
		}
	}
	return id, err
}

func unfitOutputs(definition *graph.Workflow, outputs map[string]any) (reasons []string) {
	for _, id := range slices.Sorted(maps.Keys(outputs)) {
		_, isObject := outputs[id].(map[string]any)
		switch step := definition.Steps[id]; {
		case step == nil:
			reasons = append(reasons, fmt.Sprintf("outputs names the step %.80q, which the definition lacks", id))
		case step.Outcome == nil:
			reasons = append(reasons, fmt.Sprintf("%s is a %s, and only an outcome's output can be given", id, step.Type))
		case step.Outcome.Spec.Writes && !isObject:
			reasons = append(reasons, fmt.Sprintf("%s writes variables, so give it an object; this is %s", id, jsonval.Describe(outputs[id])))
		}
	}
	return reasons
}

func givenValues(blobs interp.Blobs, outputs map[string]any) (map[string]flow.Value, error) {
	given := make(map[string]flow.Value, len(outputs))
	for step, output := range outputs {
		value, fault := interp.NewValue(blobs, output)
		if fault != nil {
			return nil, &TriggerError{[]string{"the output of " + step + ": " + fault.Message}}
		}
		given[step] = value.Value
	}
	return given, nil
}
