// Package workflows runs executions on Temporal.
//
// One workflow function serves the root, a branch, an iteration and a range of items. It holds no interpreter:
// a local activity, the turn, runs that, and the workflow carries out the orders that the turn returns. So
// whatever steers a run is in Temporal's history, and a change to the language cannot break a replay.
// The package knows nothing of HTTP, or of what any outcome does.
package workflows

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/looptrail/looptrail/activities"
	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/audit"
	"github.com/looptrail/looptrail/internal/blob"
	"github.com/looptrail/looptrail/internal/cluster"
	"github.com/looptrail/looptrail/internal/connections"
	"github.com/looptrail/looptrail/internal/events"
	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/files"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/interp"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/library"
	"github.com/looptrail/looptrail/internal/sharing"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/tasks"
	"github.com/looptrail/looptrail/internal/webhook"
)

// Engine starts and steers executions, and holds the stores that they use.
type Engine struct {
	Library     *library.Library
	Sharing     *sharing.Store
	Audit       *audit.Log
	History     *history.Store
	Folder      *history.Folder
	Tasks       *tasks.Store
	Files       *files.Store
	Events      *events.Store
	Connections *connections.Store
	Webhooks    *webhook.Secrets
	Triggers    *Triggers
	Schedules   *Schedules
	Removals    *Removals

	links    *links
	site     *site
	db       *store.DB
	blobs    *blob.Store
	temporal client.Client
	queue    string
}

// Open returns the engine of a store. Each store has a task queue of its own, so several may share a namespace.
func Open(ctx context.Context, db *store.DB, temporal client.Client) (_ *Engine, err error) {
	e := &Engine{db: db, temporal: temporal, queue: "looptrail-" + db.Identity()}
	if e.blobs, err = blob.Open(ctx, db); err != nil {
		return nil, err
	}
	if e.Library, err = library.Open(ctx, db, activities.Catalogue()); err != nil {
		return nil, err
	}
	if e.Sharing, err = sharing.Open(ctx, db, e.Library); err != nil {
		return nil, err
	}
	if e.Audit, err = audit.Open(ctx, db); err != nil {
		return nil, err
	}
	if e.History, err = history.Open(ctx, db, e.blobs); err != nil {
		return nil, err
	}
	if e.Tasks, err = tasks.Open(ctx, db); err != nil {
		return nil, err
	}
	if e.Files, err = files.Open(ctx, db); err != nil {
		return nil, err
	}
	if e.Events, err = events.Open(ctx, db); err != nil {
		return nil, err
	}
	if e.Connections, err = connections.Open(ctx, db); err != nil {
		return nil, err
	}
	e.Tasks.NoticesWanted = e.Connections.MailsTasks
	if e.Webhooks, err = webhook.OpenSecrets(ctx, db, e.Secrets()); err != nil {
		return nil, err
	}
	if e.site, err = openSite(ctx, db); err != nil {
		return nil, err
	}
	if e.Triggers, err = openTriggers(ctx, e); err != nil {
		return nil, err
	}
	if e.Schedules, err = openSchedules(ctx, e); err != nil {
		return nil, err
	}
	if e.links, err = openLinks(ctx, e); err != nil {
		return nil, err
	}
	if e.Removals, err = openRemovals(ctx, e); err != nil {
		return nil, err
	}
	e.Folder = history.NewFolder(e.History, temporal, e.queue)
	e.History.OnEnded = func(ctx context.Context, execution *history.Execution) error {
		return errors.Join(e.links.ended(ctx, execution), e.Triggers.ended(ctx, execution))
	}
	return e, nil
}

// Ready returns nil if the store and Temporal both answer.
func (e *Engine) Ready(ctx context.Context) error {
	if err := e.db.Ping(ctx); err != nil {
		return err
	}
	return cluster.Call(ctx, func(ctx context.Context) error {
		// Temporal's own health check passes without credentials, a namespace or its database.
		_, err := e.temporal.DescribeWorkflowExecution(ctx, e.queue+"-probe", "")
		if _, answered := errors.AsType[*serviceerror.NotFound](err); answered {
			return nil
		}
		return err
	})
}

// Start asks for an execution.
type Start struct {
	Workflow string
	Trigger  any    // a jsonval value
	Key      string // if set, all starts of the workflow with this key give one execution
	By       string
	Version  int // 0 for the published one. Any other starts even if the workflow has since been unpublished.
	Cause    *flow.Cause

	caller sharing.Rights // of the workflow that calls it, if one does
	given  map[string]any // a test's outputs
}

// TriggerError says why a trigger's value does not fit the workflow.
type TriggerError struct {
	Reasons []string
}

func (e *TriggerError) Error() string { return strings.Join(e.Reasons, "; ") }

// Start starts the published version of a workflow, and returns the execution's id once that is durable.
// It fails with store.ErrNotFound, library.ErrNotPublished or a *TriggerError, and has then changed nothing.
func (e *Engine) Start(ctx context.Context, start Start) (string, error) {
	id := e.executionID(start)
	if start.Key != "" {
		// Temporal forgets a workflow ID after its retention. The record does not, even once it is deleted.
		switch _, err := e.History.Execution(ctx, id); {
		case err == nil, errors.Is(err, store.ErrBuried):
			return id, nil
		case !errors.Is(err, store.ErrNotFound):
			return id, err
		}
	}
	definition, version, err := e.definitionFor(ctx, start)
	if err != nil {
		return "", err
	}
	url, err := e.Link(ctx, "/executions/"+id)
	if err != nil {
		return "", err
	}
	execution := interp.Execution{
		ID: id, Workflow: start.Workflow, Version: version, Attempt: 1,
		URL: url, StartedAt: time.Now().UTC(), StartedBy: start.By, Cause: start.Cause,
	}
	if execution.LastSuccess, err = e.lastSuccessEver(ctx, start.Workflow, time.Time{}); err != nil {
		return "", err
	}
	if start.Trigger, err = e.triggerWithFiles(ctx, definition, start); err != nil {
		return "", err
	}
	if err := e.Files.NoteUse(ctx, id, start.Trigger); err != nil {
		return "", err
	}
	luggage := newLuggage(ctx, e.blobs, id)
	trigger, err := triggerValue(luggage, definition, start.Trigger)
	if err != nil {
		return "", err
	}
	if execution.Given, err = givenValues(luggage, start.given); err != nil {
		return "", err
	}
	root := launchOf(interp.RootJob(execution, trigger), definition, luggage)
	if err := luggage.commit(); err != nil {
		return "", err
	}

	// From here on a caller that hangs up must not leave a run without its record.
	ctx = context.WithoutCancel(ctx)
	options := e.startOptions(root.ID, root.Summary, &root.Input, cmp.Or(start.Cause, &flow.Cause{}).FlowID)
	if err := e.launch(ctx, options, root.Type, root.Input); err != nil {
		return "", err
	}
	if err := e.History.Record(ctx, id, openingOf(execution)); err != nil {
		slog.Warn("an execution has started, and will be listed once its history is", "execution", id, "error", err)
	}
	return id, nil
}

func (e *Engine) definitionFor(ctx context.Context, start Start) (*graph.Workflow, int, error) {
	if start.Version == 0 {
		return e.Library.Current(ctx, start.Workflow)
	}
	definition, err := e.Library.Version(ctx, start.Workflow, start.Version)
	return definition, start.Version, err
}

// executionID is the id that a start with a Key gives. Without a Key it is random. It differs between stores, since
// those that share a namespace share its workflow IDs.
func (e *Engine) executionID(start Start) string {
	seed := rand.Text()
	if start.Key != "" {
		seed = e.db.Identity() + " " + start.Workflow + " " + start.Key
	}
	sum := sha256.Sum256([]byte(seed))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:])[:20])
}

// lastSuccess leaves out tests, and executions that did not start before a time, unless that is zero.
func (e *Engine) lastSuccess(ctx context.Context, workflow string, before time.Time) (time.Time, error) {
	last, err := e.History.RealExecutions(ctx, history.Filter{Workflow: workflow, Status: flow.Succeeded, Before: before, Limit: 1})
	if len(last) == 0 {
		return time.Time{}, err
	}
	return last[0].StartedAt, nil
}

func triggerValue(blobs interp.Blobs, definition *graph.Workflow, data any) (*interp.Value, error) {
	if fields := definition.Trigger.Fields; len(fields) > 0 {
		values, isObject := data.(map[string]any)
		if !isObject {
			return nil, &TriggerError{[]string{"the trigger has fields, so send an object; this is " + jsonval.Describe(data)}}
		}
		var faults []field.Fault
		if data, faults = field.Fill(fields, values); len(faults) > 0 {
			refusal := &TriggerError{}
			for _, fault := range faults {
				refusal.Reasons = append(refusal.Reasons, fault.Message)
			}
			return nil, refusal
		}
	}
	value, fault := interp.NewValue(blobs, data)
	if fault != nil {
		return nil, &TriggerError{[]string{fault.Message}}
	}
	return value, nil
}

// startOptions is for a workflow that has no parent. from is the flow of the step that asks for it, if one does.
func (e *Engine) startOptions(id, summary string, owner *input, from string) client.StartWorkflowOptions {
	options := client.StartWorkflowOptions{
		ID:                    id,
		TaskQueue:             e.queue,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		StaticSummary:         summary,
		TypedSearchAttributes: owner.searchAttributes(),
		EnableEagerStart:      true,
	}
	if place, err := flow.Parse(from); err == nil && slices.ContainsFunc(place, func(f flow.Frame) bool { return f.Gateway == flow.ForEach }) {
		options.Priority.PriorityKey = loopPriority
	}
	return options
}

func (e *Engine) launch(ctx context.Context, options client.StartWorkflowOptions, workflowType string, input any) error {
	return cluster.Call(ctx, func(ctx context.Context) error {
		// If the ID is taken, another caller with the same key came first. The client does not call that an error.
		_, err := e.temporal.ExecuteWorkflow(ctx, options, workflowType, input)
		return err
	})
}

func openingOf(execution interp.Execution) history.Opening {
	var retry *history.Retry
	if execution.Attempt > 1 {
		retry = &history.Retry{Attempt: execution.Attempt, At: execution.RetriedAt, By: execution.RetriedBy}
	}
	return history.Opening{
		Workflow: execution.Workflow, WorkflowVersion: execution.Version,
		StartedAt: execution.StartedAt, StartedBy: execution.StartedBy, Cause: execution.Cause, Retry: retry,
	}
}

// Cancel asks an execution to end, durably. It does nothing to one that has ended. It fails with store.ErrNotFound.
func (e *Engine) Cancel(ctx context.Context, id string) error {
	execution, err := e.History.Execution(ctx, id)
	if err != nil || execution.Status.Ended() {
		return err
	}
	rootID := CurrentRootID(execution)
	switch open, err := e.signal(ctx, rootID, cancelSignal, ""); {
	case err != nil:
		return err
	case open:
		return e.History.NoteCancel(ctx, id)
	default: // It has just ended, which this leaves as it is, or Temporal has lost it.
		return e.closeTerminatedRoot(ctx, rootID)
	}
}

// signal reports whether the workflow was open to get it.
func (e *Engine) signal(ctx context.Context, workflowID, name, value string) (open bool, err error) {
	err = cluster.Call(ctx, func(ctx context.Context) error { return e.temporal.SignalWorkflow(ctx, workflowID, "", name, value) })
	if _, closed := errors.AsType[*serviceerror.NotFound](err); closed {
		return false, nil
	}
	return err == nil, err
}
