package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/store"
)

// Answer is what a person says to a task.
type Answer struct {
	Decision string // may be empty if the task has only one
	Comment  string
	Values   map[string]any // jsonval values
	By       string
}

// UnfitError says why an answer does not fit its task.
type UnfitError struct {
	Reasons []string // each stands alone
}

func (e *UnfitError) Error() string { return strings.Join(e.Reasons, ". ") }

// Answer completes an open task, and in the same write marks it as undelivered. It fails with
// store.ErrNotFound, ErrClosed or an *UnfitError, judged in that order.
func (s *Store) Answer(ctx context.Context, id string, answer Answer) (*Task, error) {
	task, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if task.Status != StatusOpen {
		return nil, fmt.Errorf("%w: it was %s", ErrClosed, task.Status)
	}
	if task.Answer, err = fit(task, answer); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	task.Status, task.ClosedAt, task.Undelivered = StatusCompleted, now.Truncate(time.Millisecond), now.UnixMicro()

	// Every write to an open task closes it.
	if err := s.docs.Save(ctx, task); errors.Is(err, store.ErrConflict) {
		return nil, ErrClosed
	} else if err != nil {
		return nil, err
	}
	return task, nil
}

// fit checks the answer, and returns it as the step's output.
func fit(task *Task, answer Answer) (json.RawMessage, error) {
	if answer.Decision == "" && len(task.Decisions) == 1 {
		answer.Decision = task.Decisions[0]
	}
	var reasons []string
	switch choices := strings.Join(task.Decisions, ", "); {
	case answer.Decision == "":
		reasons = append(reasons, "the decision is missing; give one of "+choices)
	case !slices.Contains(task.Decisions, answer.Decision):
		reasons = append(reasons, fmt.Sprintf("the decision is %s; give one of %s", jsonval.Describe(answer.Decision), choices))
	}
	values, faults := field.Fill(task.Fields, answer.Values)
	for _, f := range faults {
		reasons = append(reasons, f.Message)
	}
	if len(reasons) > 0 {
		return nil, &UnfitError{Reasons: reasons}
	}

	output, err := jsonval.Encode(map[string]any{"decision": answer.Decision, "comment": answer.Comment, "values": values, "by": answer.By})
	switch {
	case err != nil:
		return nil, &UnfitError{Reasons: []string{"the values are not JSON: " + err.Error()}}
	case len(output) > MaxAnswer:
		return nil, &UnfitError{Reasons: []string{
			fmt.Sprintf("the answer has %d bytes, and the limit is %d MiB; shorten its comment or values", len(output), MaxAnswer>>20)}}
	}
	return output, nil
}
