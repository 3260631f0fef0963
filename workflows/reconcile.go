package workflows

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/tasks"
)

const (
	reconcileInterval = 3 * time.Second
	// terminationGrace lets a termination reach the workflow's children, and their last activities end.
	terminationGrace = 2 * time.Second
	// visibilityLag is how late Temporal's listing may show a workflow's end.
	visibilityLag = 10 * time.Minute
)

// reconcile finishes, until ctx ends, what a crash or an operator left half done. Any number may run at once.
func (e *Engine) reconcile(ctx context.Context) {
	since, failing := time.Unix(0, 0), false
	for {
		began := time.Now()
		err := errors.Join(e.redeliver(ctx), e.Folder.Revive(ctx), e.closeTerminatedRoots(ctx, since))
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			since = began.Add(-visibilityLag)
		case !failing:
			slog.Warn("the reconciler failed, and keeps trying", "error", err)
		}
		failing = err != nil
		select {
		case <-time.After(reconcileInterval):
		case <-ctx.Done():
			return
		}
	}
}

// redeliver wakes the steps of tasks whose answer was stored just before a crash.
func (e *Engine) redeliver(ctx context.Context) error {
	for task, err := range e.Tasks.Undelivered(ctx) {
		if err != nil || time.Since(task.ClosedAt) < time.Second {
			return err // whoever took a fresh answer is delivering it
		}
		if err := e.deliver(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) closeTerminatedRoots(ctx context.Context, since time.Time) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf(
		`TaskQueue = %q AND WorkflowType = %q AND ExecutionStatus = "Terminated" AND CloseTime BETWEEN %q AND %q`, e.queue, executionType,
		since.UTC().Format(time.RFC3339), time.Now().Add(-terminationGrace).UTC().Format(time.RFC3339))}
	for {
		page, err := e.temporal.ListWorkflow(ctx, request)
		if err != nil {
			return err
		}
		for _, root := range page.GetExecutions() {
			if err := e.closeTerminatedRoot(ctx, root.GetExecution()); err != nil {
				return err
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return nil
		}
	}
}

func (e *Engine) closeTerminatedRoot(ctx context.Context, root *common.WorkflowExecution) error {
	id, _, _ := strings.Cut(root.GetWorkflowId(), ".")
	switch execution, err := e.History.Execution(ctx, id); {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil || execution.Status.Ended():
		return err
	}
	last, err := e.temporal.GetWorkflowHistory(ctx, root.GetWorkflowId(), root.GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT).Next()
	if err != nil {
		return err
	}
	reason := terminatedBecause(root.GetWorkflowId(), last.GetWorkflowExecutionTerminatedEventAttributes().GetReason())
	return e.abandon(ctx, termination{Execution: id, Area: history.Area{Flow: flow.Root()}, Reason: reason})
}

// closeTerminated is the activity by which a parent closes what its child left open.
func (w *Worker) closeTerminated(ctx context.Context, t termination) error {
	defer heartbeat(ctx)()
	return w.engine.abandon(ctx, t)
}

func (e *Engine) abandon(ctx context.Context, t termination) error {
	filter := tasks.Filter{Execution: t.Execution, Status: tasks.StatusOpen}
	for {
		open, next, err := e.Tasks.List(ctx, filter)
		if err != nil {
			return err
		}
		for _, task := range open {
			if id, _ := flow.Parse(task.FlowID); t.Area.Holds(id) {
				if err := e.Tasks.Cancel(ctx, task); err != nil {
					return err
				}
			}
		}
		if filter.Cursor = next; next == "" {
			return e.Folder.Abandon(ctx, t.Execution, t.Area, t.Reason)
		}
	}
}
