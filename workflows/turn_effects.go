package workflows

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/interp"
	"github.com/looptrail/looptrail/internal/metrics"
	"github.com/looptrail/looptrail/internal/outcome"
)

// carryOut begins the reads among a machine's effects, and keeps the rest for the workflow.
func (t *turn) carryOut(ctx context.Context, effects interp.Effects) error {
	if err := t.machine.Err(); err != nil {
		return err
	}
	for i := range effects.Events {
		t.observe(&effects.Events[i])
		if err := t.events.write(&effects.Events[i]); err != nil {
			return err
		}
	}
	for _, call := range effects.Abandoned {
		switch {
		case t.reads.abort(call.ID), t.dispatch.withdraw(call.ID):
		case call.Handle != "":
			t.dispatch.abort(call.Handle)
		default:
			t.result.Recall = append(t.result.Recall, call.ID)
		}
	}
	for _, call := range effects.Calls {
		if call.Handle == "" && t.dispatch.hints[call.ID] == "" {
			asked, err := outcomeCall(ctx, &t.machine.Job().Execution, call, t.luggage)
			if err != nil {
				return err
			}
			if t.worker.registry.Mode(asked) == outcome.Read {
				t.reads.start(call.ID, asked)
				continue
			}
		}
		t.dispatch.calls = append(t.dispatch.calls, call)
	}
	for _, child := range effects.Children {
		t.result.Children = append(t.result.Children, childOrder{Child: child.ID, launch: launchOf(child.Job, t.plan.Workflow, t.luggage)})
	}
	t.result.Cancel = append(t.result.Cancel, effects.Cancel...)
	t.result.Halt = append(t.result.Halt, effects.Halt...)
	return nil
}

// observe tells the log and the metrics of an event.
func (t *turn) observe(event *flow.Event) {
	switch execution := &t.machine.Job().Execution; {
	case event.Kind == flow.Finished:
		metrics.StepDuration.WithLabelValues(execution.Workflow, event.Type, string(event.Status)).Observe(event.Took.Seconds())
		if event.Error != nil {
			// The message may hold users' data, so it stays in the history.
			slog.Info("step failed", "execution", execution.ID, "flow", event.FlowID, "step", event.Step, "code", event.Error.Code)
		}
	case event.Kind == flow.FlowStarted && event.OriginID == t.machine.Job().Flow.Last().Origin():
		if t.opened = true; !t.isRoot() {
			return
		}
		metrics.ExecutionsStarted.WithLabelValues(execution.Workflow).Inc()
		slog.Info("execution started", "execution", execution.ID, "workflow", execution.Workflow, "version", execution.Version)
	}
}

// callsPerOrder keeps an order's tickets, and the outputs that one activity holds, in bounds.
const callsPerOrder = 250

// dispatch sorts a turn's calls into orders: new ones for any worker, and flights for the worker that has them.
type dispatch struct {
	calls  []interp.Call
	aborts []string
	// hints are the flights of calls whose worker seemed lost. If it is not, and gets the new order, it goes on with them.
	hints map[int]string
}

func (d *dispatch) pending() bool { return len(d.calls)+len(d.aborts) > 0 }

func (d *dispatch) abort(flight string) {
	if flight != "" {
		d.aborts = append(d.aborts, flight)
	}
}

func (d *dispatch) hint(lost ticket) {
	if d.hints == nil {
		d.hints = map[int]string{}
	}
	d.hints[lost.Call] = lost.Flight
}

// withdraw drops a call that is no longer wanted, and reports whether it was here.
func (d *dispatch) withdraw(id int) bool {
	at := slices.IndexFunc(d.calls, func(call interp.Call) bool { return call.ID == id })
	if at >= 0 {
		d.abort(cmp.Or(d.calls[at].Handle, d.hints[id]))
		d.calls = slices.Delete(d.calls, at, at+1)
	}
	return at >= 0
}

func (d *dispatch) orders(execution *interp.Execution, definition *graph.Workflow, luggage *luggage) (orders []order) {
	calls, aborts := map[string][]interp.Call{}, map[string][]string{}
	for _, call := range d.calls {
		calls[queueOf(call.Handle)] = append(calls[queueOf(call.Handle)], call)
	}
	for _, queue := range sortedKeys(calls) {
		for some := range slices.Chunk(calls[queue], callsPerOrder) {
			o := order{Execution: execution.ID, Queue: queue, Summary: summaryOf(some, definition)}
			for _, call := range some {
				o.Tickets = append(o.Tickets, ticket{Call: call.ID, Flight: cmp.Or(call.Handle, d.hints[call.ID])})
			}
			if queue == "" {
				o.Workflow, o.Attempt, o.Calls = execution.Workflow, execution.Attempt, new(luggage.pack(some))
			}
			orders = append(orders, o)
		}
	}
	for _, flight := range d.aborts {
		aborts[queueOf(flight)] = append(aborts[queueOf(flight)], flight)
	}
	for _, queue := range sortedKeys(aborts) {
		orders = append(orders, order{Execution: execution.ID, Queue: queue, Summary: "abort calls", Abort: aborts[queue]})
	}
	return orders
}

// summaryOf names the steps of calls, as in "Tag the file ×12, Notify".
func summaryOf(calls []interp.Call, definition *graph.Workflow) string {
	counts := map[string]int{}
	for _, call := range calls {
		name := titleOr(definition.Steps[call.Step].Title, call.Step)
		if call.Phase != outcome.Run {
			name += " (" + string(call.Phase) + ")"
		}
		counts[name]++
	}
	names := sortedKeys(counts)
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%s ×%d", name, counts[name])
		}
	}
	return summary(strings.Join(names, ", "))
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

const (
	// chunkBytes is about what a path reads to find one flow's events.
	chunkBytes       = 128 << 10
	inlineChunkBytes = 32 << 10
)

// eventWriter cuts a turn's events into chunks.
type eventWriter struct {
	luggage *luggage
	lines   bytes.Buffer
	order   int64
	chunks  []history.Chunk
	urgent  bool // a step waits, or enough has happened to fill a batch
}

func (w *eventWriter) write(event *flow.Event) error {
	if w.lines.Len() == 0 {
		w.order = max(event.Time.UnixMicro(), w.order+1)
	}
	w.urgent = w.urgent || event.Kind == flow.Waits
	err := history.AppendLine(&w.lines, event)
	if w.lines.Len() >= chunkBytes {
		w.urgent = true
		w.close()
	}
	return err
}

// close ends the chunk being written, and returns all so far.
func (w *eventWriter) close() []history.Chunk {
	switch size := w.lines.Len(); {
	case size > inlineChunkBytes:
		w.chunks = append(w.chunks, history.Chunk{Order: w.order, Ref: w.luggage.Keep(bytes.Clone(w.lines.Bytes()))})
	case size > 0:
		w.chunks = append(w.chunks, history.Chunk{Order: w.order, Lines: w.lines.String()})
	}
	w.lines.Reset()
	return w.chunks
}
