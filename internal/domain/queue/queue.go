// Package queue keeps the executions that wait to start, because their workflow is paused or limits how many run at
// once, and decides which are next. It knows nothing of Temporal: it says which are to start, and is told when they have,
// and when they have ended.
package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/store"
)

// Stage is how far an entry has come.
type Stage string

// The stages, in the order in which an entry may pass through them.
const (
	New       Stage = "new"       // no decision has looked at it yet
	Paused    Stage = "paused"    // it waits for a resume
	Waiting   Stage = "waiting"   // it waits for a place in its lane
	Admitted  Stage = "admitted"  // it has a place, and is to be started
	Cancelled Stage = "cancelled" // it has none, and is to be started only to record its cancel
	Running   Stage = "running"
	Ended     Stage = "ended" // its lane is to be looked at again
)

// Entry is one attempt of an execution, from its acceptance until it needs no place any more.
type Entry struct {
	store.Meta      `bson:",inline"`
	Workflow        string `json:"workflow"`
	WorkflowVersion int    `json:"version"`
	Execution       string `json:"execution"`
	Attempt         int    `json:"attempt"`
	Order           int64  `json:"order"` // the lowest goes first
	Stage           Stage  `json:"stage"`
	Lane            `bson:",inline"`
	// Triggered says that the workflow's trigger made its input, which may mean nothing to another trigger.
	Triggered bool `json:"triggered,omitempty"`
	// Job is what starts it, which this package does not read. Sent is its input before the trigger's fields filled it in.
	Job  json.RawMessage `json:"job,omitempty"`
	Sent *flow.Value     `json:"sent,omitempty"`

	// The indexes need these, which follow from the rest.
	WaitsIn string `json:"waitsIn,omitempty"`
	Holds   string `json:"holds,omitempty"`
	Due     string `json:"due,omitempty"`
}

// Lane is the executions of one workflow that have one key. With the zero Lane, an entry needs no place.
type Lane struct {
	LaneID string `json:"lane,omitempty"`
	Key    string `json:"key,omitempty"`
}

// LaneOf returns the lane of a key.
func LaneOf(workflow, key string) Lane {
	sum := sha256.Sum256([]byte(workflow + "\n" + key))
	return Lane{LaneID: hex.EncodeToString(sum[:16]), Key: key}
}

// IsRetry reports whether the entry is for a later attempt. That goes ahead of all first attempts, and is not paused.
func (e *Entry) IsRetry() bool { return e.Attempt > 1 }

// retryLead puts a retry's Order below every time.
const retryLead = 1 << 60

func (e *Entry) setStage(stage Stage) {
	e.Stage, e.WaitsIn, e.Holds, e.Due = stage, "", "", ""
	switch stage {
	case Waiting:
		e.WaitsIn = e.LaneID
	case Admitted:
		e.Holds, e.Due = e.LaneID, mark
	case Running:
		e.Holds, e.Job, e.Sent = e.LaneID, nil, nil
	case Ended:
		e.Due, e.Job, e.Sent = mark, nil, nil
	case New, Cancelled:
		e.Due = mark
	case Paused:
	}
}

const mark = "y"

var (
	byStage   = store.Index{Name: "by_stage", Fields: []string{"workflow", "stage", "order"}}
	byWaitsIn = store.Index{Name: "by_waits_in", Fields: []string{"waitsIn", "order"}}
	byHolds   = store.Index{Name: "by_holds", Fields: []string{"holds", "order"}}
	byDue     = store.Index{Name: "by_due", Fields: []string{"due", "order"}}
)

// Store holds the queues of all workflows. It is safe for concurrent use, by any number of processes.
type Store struct {
	entries *store.Collection[Entry]
	heads   *store.Collection[head]
}

// Open prepares the collections.
func Open(ctx context.Context, db *store.DB) (*Store, error) {
	s := &Store{}
	var errs [2]error
	s.entries, errs[0] = store.Open[Entry](ctx, db, "queue_entries", byStage, byWaitsIn, byHolds, byDue)
	s.heads, errs[1] = store.Open[head](ctx, db, "queues")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("open the queues: %w", err)
	}
	return s, nil
}

func entryID(execution string, attempt int) string { return fmt.Sprintf("%s.%d", execution, attempt) }

// Add stores an entry, unless its attempt has one, and reports whether it did.
func (s *Store) Add(ctx context.Context, e Entry) (added bool, _ error) {
	if e.ID = entryID(e.Execution, e.Attempt); e.IsRetry() {
		e.Order -= retryLead
	}
	e.setStage(New)
	err := s.entries.Insert(ctx, &e)
	return e.Version > 0, err
}

// Get returns the entry of an attempt, or nil.
func (s *Store) Get(ctx context.Context, execution string, attempt int) (*Entry, error) {
	e, err := s.entries.Get(ctx, entryID(execution, attempt))
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return e, err
}

// shift moves an entry to a stage, if it is in one of some others. It returns the entry as it then stands, or nil.
func (s *Store) shift(ctx context.Context, execution string, attempt int, to Stage, from ...Stage) (*Entry, error) {
	return store.RetryValueOnConflict(func() (*Entry, error) {
		e, err := s.Get(ctx, execution, attempt)
		if e == nil || !slices.Contains(from, e.Stage) {
			return e, err
		}
		e.setStage(to)
		return e, s.entries.Save(ctx, e)
	})
}

// Cancel keeps an attempt from being admitted, unless it has been. It returns the entry as it then stands, or nil.
func (s *Store) Cancel(ctx context.Context, execution string, attempt int) (*Entry, error) {
	return s.shift(ctx, execution, attempt, Cancelled, New, Paused, Waiting)
}

// Started records that an admitted or cancelled entry's execution has started.
func (s *Store) Started(ctx context.Context, e *Entry) error {
	if e.Holds == "" {
		return s.entries.Delete(ctx, e.ID)
	}
	_, err := s.shift(ctx, e.Execution, e.Attempt, Running, Admitted)
	return err
}

// End frees the place of an attempt that has started, if it has one.
func (s *Store) End(ctx context.Context, execution string, attempt int) error {
	_, err := s.shift(ctx, execution, attempt, Ended, Admitted, Cancelled, Running)
	return err
}

func inStage(workflow string, stage Stage, limit int) store.Query {
	return store.Query{Index: byStage.Name, Equal: []string{workflow, string(stage)}, Limit: limit}
}

func (s *Store) read(ctx context.Context, query store.Query) ([]*Entry, error) {
	entries, _, err := s.entries.Range(ctx, query)
	return entries, err
}

// First returns, in order, the first of a workflow's entries that are in some stages. Give those in the order in which entries
// pass them, so that one which moves on meanwhile is not missed.
func (s *Store) First(ctx context.Context, workflow string, limit int, stages ...Stage) ([]*Entry, error) {
	latest := map[string]*Entry{}
	for _, stage := range stages {
		entries, err := s.read(ctx, inStage(workflow, stage, limit))
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			latest[e.ID] = e
		}
	}
	return firstOf(slices.Collect(maps.Values(latest)), limit), nil
}

// Count counts, up to a limit, those of a workflow's entries that have yet to be admitted.
func (s *Store) Count(ctx context.Context, workflow string, limit int) (int, error) {
	for try := 1; ; try++ {
		// Counting against their way takes none twice. If new ones have moved on meanwhile, it has missed those.
		var counts [4]int
		for i, stage := range []Stage{New, Waiting, Paused, New} {
			var err error
			if counts[i], err = s.entries.Count(ctx, inStage(workflow, stage, limit)); err != nil {
				return 0, err
			}
		}
		if counts[3] >= counts[0] || try == 2 {
			return min(counts[1]+counts[2]+counts[3], limit), nil
		}
	}
}

// Ahead counts, up to a limit, the entries that wait for the same thing as one, and go before it.
func (s *Store) Ahead(ctx context.Context, e *Entry, limit int) (int, error) {
	query := inStage(e.Workflow, Paused, limit)
	if e.Stage == Waiting {
		query.Index, query.Equal = byWaitsIn.Name, []string{e.LaneID}
	}
	query.Before = &e.Order
	return s.entries.Count(ctx, query)
}

func holdersOf(lane string, limit int) store.Query {
	return store.Query{Index: byHolds.Name, Equal: []string{lane}, Limit: limit}
}

// Holders returns the first of the entries that have a place in a lane.
func (s *Store) Holders(ctx context.Context, lane Lane, limit int) ([]*Entry, error) {
	return s.read(ctx, holdersOf(lane.LaneID, limit))
}

// SomeDue names some workflows whose entries call for work: those of the oldest and of the newest, so that one workflow's
// backlog does not hide another's entry.
func (s *Store) SomeDue(ctx context.Context) (workflows []string, _ error) {
	for _, descending := range []bool{false, true} {
		due, next, err := s.entries.Range(ctx, store.Query{Index: byDue.Name, Equal: []string{mark}, Descending: descending, Limit: batch})
		for _, e := range due {
			workflows = append(workflows, e.Workflow)
		}
		if err != nil || next == "" {
			return workflows, err
		}
	}
	return workflows, nil
}
