package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/outcome"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/tasks"
)

var taskOutcome = typed(definition{
	spec: outcome.Spec{
		Type:        "task",
		Description: "Asks a person for a decision, and waits for the answer.",
		Waits:       true,
		Withdraws:   true,
		Check:       checkTask,
		MustBeRead:  taskMustBeRead,
	},
	mode:     taskMode,
	check:    pollTask,
	withdraw: withdrawTask,
}, runTask)

type taskInput struct {
	Title       string        `param:"title,required" doc:"What the person is asked to do."`
	Description string        `param:"description" doc:"What the person needs to know."`
	Assignees   []string      `param:"assignees" doc:"The people or groups that the task is for."`
	Decisions   []string      `param:"decisions" doc:"What the person chooses from. Default: approved, rejected."`
	Fields      []field.Field `param:"fields" doc:"The values that the person fills in."`
}

const codeTaskClosed = "task_closed"

func checkTask(with map[string]any) []outcome.Fault {
	var faults []outcome.Fault
	if title, ok := asText(with["title"]); ok && strings.TrimSpace(title) == "" {
		faults = append(faults, fault("title", "title is blank; say what the person is asked to do"))
	}
	decisions, isList := with["decisions"].([]any)
	if isList && len(decisions) == 0 {
		faults = append(faults, fault("decisions", "decisions is empty; list at least one, or leave it out for approved and rejected"))
	}
	seen := map[string]bool{}
	for _, d := range decisions {
		text, ok := asText(d)
		switch {
		case !ok:
			continue
		case strings.TrimSpace(text) == "":
			return append(faults, fault("decisions", "decisions holds a blank one; give each a name"))
		case seen[text]:
			return append(faults, fault("decisions", "decisions holds %q twice; list each once", clip(text, 60)))
		}
		seen[text] = true
	}
	return faults
}

func taskMustBeRead(with map[string]any) string {
	if decisions, _ := with["decisions"].([]any); len(decisions) == 1 {
		return ""
	}
	return "the task has several decisions, so a rejection would go on like an approval"
}

func taskMode(call outcome.Call) outcome.Mode {
	if call.Phase == outcome.Check {
		return outcome.Read
	}
	return outcome.Change
}

func runTask(ctx context.Context, r *Registry, call outcome.Call, in taskInput) (outcome.Result, error) {
	if in.Decisions == nil {
		in.Decisions = []string{"approved", "rejected"}
	}
	task, err := r.tasks.Create(ctx, tasks.Task{
		Meta:      store.Meta{ID: tasks.ID(call.Key, call.Attempt)},
		Execution: call.Execution, Workflow: call.Workflow, Step: call.Step, FlowID: call.FlowID,
		Title: in.Title, Description: in.Description, Assignees: in.Assignees, Decisions: in.Decisions, Fields: in.Fields,
		CreatedAt: call.Now, Runner: call.Runner, Key: call.Key,
	})
	if errors.Is(err, tasks.ErrTooLarge) {
		return failure(flow.CodeLimit, "%v; shorten its title, description or lists, and link to long texts", err), nil
	}
	return taskResult(task, err)
}

func pollTask(ctx context.Context, r *Registry, call outcome.Call) (outcome.Result, error) {
	return taskResult(r.tasks.Get(ctx, tasks.ID(call.Key, call.Attempt)))
}

func withdrawTask(ctx context.Context, r *Registry, call outcome.Call) (outcome.Result, error) {
	answer, err := r.tasks.Withdraw(ctx, tasks.ID(call.Key, call.Attempt))
	if err != nil {
		return outcome.Result{}, err
	}
	if answer == nil {
		return outcome.Result{Withdrawn: true}, nil
	}
	return answered(answer)
}

func taskResult(task *tasks.Task, err error) (outcome.Result, error) {
	switch {
	case errors.Is(err, tasks.ErrClosed), errors.Is(err, store.ErrNotFound), err == nil && task.Status == tasks.StatusCancelled:
		// With an Error too, so that a step that did not ask for the withdrawal cannot take it for success.
		result := failure(codeTaskClosed, "the task was closed before anyone answered it")
		result.Withdrawn = true
		return result, nil
	case err != nil:
		return outcome.Result{}, err
	case task.Status == tasks.StatusOpen:
		return outcome.Result{Wait: &flow.Wait{For: flow.ForPerson, Task: task.ID}}, nil
	default:
		return answered(task.Answer)
	}
}

func answered(answer json.RawMessage) (outcome.Result, error) {
	output, err := jsonval.Decode(answer)
	if err != nil {
		return outcome.Result{}, fmt.Errorf("read the stored answer: %w", err)
	}
	return outcome.Result{Output: output}, nil
}
