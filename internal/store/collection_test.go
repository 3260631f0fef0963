package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

type status string

type task struct {
	store.Meta `bson:",inline"`
	Owner      string          `json:"owner,omitempty"`
	Status     status          `json:"status"`
	Rank       int             `json:"rank"`
	Tags       []string        `json:"tags,omitempty"`
	Input      json.RawMessage `json:"input,omitempty"`
	Data       []byte          `json:"data,omitempty"`
}

var taskIndexes = []store.Index{
	{Name: "owner", Fields: []string{"owner", "status", "rank"}},
	{Name: "rank", Fields: []string{"rank"}},
}

func openTasks(t testing.TB, db *store.DB) *store.Collection[task] {
	t.Helper()
	tasks, err := store.Open[task](t.Context(), db, "tasks", taskIndexes...)
	require.NoError(t, err)
	return tasks
}

func newTask(id string, rank int) *task { return &task{Meta: store.Meta{ID: id}, Rank: rank} }

func mustGet(t testing.TB, tasks *store.Collection[task], id string) *task {
	t.Helper()
	doc, err := tasks.Get(t.Context(), id)
	require.NoError(t, err)
	return doc
}

type Note struct {
	Text string          `json:"text"`
	JSON json.RawMessage `json:"json"`
}

type everything struct {
	store.Meta `bson:",inline"`
	Note
	Status  status                     `json:"status"`
	Big     int64                      `json:"big"`
	Flag    bool                       `json:"flag"`
	At      time.Time                  `json:"at"`
	Never   time.Time                  `json:"never"`
	Due     *time.Time                 `json:"due,omitempty"`
	Zero    *int                       `json:"zero,omitempty"`
	Absent  *Note                      `json:"absent"`
	Bytes   []byte                     `json:"bytes"`
	Notes   []*Note                    `json:"notes"`
	Empty   []string                   `json:"empty"`
	Values  map[string]json.RawMessage `json:"values"`
	Counts  map[status]int             `json:"counts"`
	Skipped string                     `json:"-"`
}

func TestDocumentsComeBackAsTheyWent(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		docs, err := store.Open[everything](t.Context(), db, "everything")
		require.NoError(t, err)
		at := time.Date(2026, 3, 4, 5, 6, 7, 8e6, time.FixedZone("east", 3600))
		odd := json.RawMessage("{ \"b\" : 12345678901234567890123,\n\"$a.b\": \"<\\u0000é>\", \"b\": 1.0 }")
		doc := &everything{
			Meta: store.Meta{ID: "a/b (c)\x00'\""}, Note: Note{Text: "nul\x00 and \xff", JSON: odd},
			Status: "open", Big: math.MinInt64, Flag: true, At: at, Due: &at, Zero: new(0),
			Bytes: []byte{0, 255}, Notes: []*Note{{JSON: json.RawMessage("null")}, nil, {}}, Empty: []string{},
			Values: map[string]json.RawMessage{"$x.y": odd, "": nil}, Counts: map[status]int{"open": 2}, Skipped: "lost",
		}
		for version := range int64(2) { // an insert, then a replacement
			require.NoError(t, docs.Save(t.Context(), doc))
			got, err := docs.Get(t.Context(), doc.ID)
			require.NoError(t, err)
			want := *doc
			want.Version, want.At, want.Due, want.Skipped = version+1, at.UTC(), new(at.UTC()), ""
			assert.Equal(t, &want, got)
		}
	})
}

func TestInsertKeepsTheFirst(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks := openTasks(t, db)
		require.NoError(t, tasks.Insert(t.Context()))
		require.NoError(t, tasks.Insert(t.Context(), newTask("a", 1)))
		late, fresh := newTask("a", 2), newTask("b", 3)
		require.NoError(t, tasks.Insert(t.Context(), late, fresh, newTask("b", 4)))

		assert.Equal(t, &task{Meta: store.Meta{ID: "a", Version: 1}, Rank: 1}, mustGet(t, tasks, "a"))
		assert.Equal(t, fresh, mustGet(t, tasks, "b"))
		assert.Zero(t, late.Version)
	})
}

func TestSaveHonoursVersions(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, tasks := t.Context(), openTasks(t, db)
		a, b := newTask("a", 1), newTask("b", 1)
		require.NoError(t, tasks.Save(ctx, a))
		stale := *a
		a.Rank = 2
		require.NoError(t, tasks.Save(ctx, a, b))
		assert.Equal(t, []int64{2, 1}, []int64{a.Version, b.Version})

		require.ErrorIs(t, tasks.Save(ctx, newTask("a", 9)), store.ErrConflict)
		require.ErrorIs(t, tasks.Save(ctx, b, &stale), store.ErrConflict)
		assert.Equal(t, []int64{1, 1}, []int64{stale.Version, b.Version})
		assert.Equal(t, a, mustGet(t, tasks, "a"))

		require.NoError(t, tasks.Delete(ctx, "a", "never there"))
		require.ErrorIs(t, tasks.Save(ctx, a), store.ErrConflict)
		_, err := tasks.Get(ctx, "a")
		require.ErrorIs(t, err, store.ErrNotFound)
	})
}

func TestRacingWritersLoseNoUpdate(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		const writers = 24
		tasks := openTasks(t, db)
		require.NoError(t, tasks.Insert(t.Context(), newTask("counter", 0)))
		var group errgroup.Group
		for range writers {
			group.Go(func() error {
				for {
					doc, err := tasks.Get(t.Context(), "counter")
					if err != nil {
						return err
					}
					doc.Rank++
					if err := tasks.Save(t.Context(), doc); !errors.Is(err, store.ErrConflict) {
						return err
					}
				}
			})
		}
		require.NoError(t, group.Wait())
		assert.Equal(t, writers, mustGet(t, tasks, "counter").Rank)
	})
}

func TestBulkCallsSpanBatches(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, tasks := t.Context(), openTasks(t, db)
		var docs []*task
		var ids []string
		for i := range 2345 {
			docs, ids = append(docs, newTask(fmt.Sprint(i), i)), append(ids, fmt.Sprint(i))
		}
		for _, doc := range docs[:7] { // more than one reply of MongoDB's holds
			doc.Data = make([]byte, 3<<20)
		}
		require.NoError(t, tasks.Insert(ctx, docs...))
		require.NoError(t, tasks.Save(ctx, docs...))

		got, err := tasks.GetMany(ctx, append(ids, "absent", "5"))
		require.NoError(t, err)
		require.Len(t, got, len(docs))
		for _, doc := range docs {
			require.Equal(t, doc, got[doc.ID])
		}

		require.NoError(t, tasks.Delete(ctx, ids[:len(ids)-1]...))
		got, err = tasks.GetMany(ctx, ids)
		require.NoError(t, err)
		assert.Equal(t, map[string]*task{"2344": docs[2344]}, got)
	})
}

func TestADocumentsFaultIsNotTheStores(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, tasks := t.Context(), openTasks(t, db)
		require.NoError(t, tasks.Insert(ctx, newTask("a", 1)))
		type misfit struct {
			store.Meta `bson:",inline"`
			Rank       []string `json:"rank"`
			First      string   `json:"first"`
			Second     string   `json:"second,omitempty"`
		}
		misfits, err := store.Open[misfit](ctx, db, "tasks", store.Index{Name: "pair", Fields: []string{"first", "second"}})
		require.NoError(t, err)
		_, undecodable := misfits.Get(ctx, "a")

		for text, err := range map[string]error{
			"cannot be decoded":   undecodable,
			"lacks a later field": misfits.Insert(ctx, &misfit{Meta: store.Meta{ID: "b"}}),
			"has no id":           tasks.Save(ctx, &task{}),
			"the most is":         tasks.Save(ctx, &task{Meta: store.Meta{ID: "c"}, Data: make([]byte, 16<<20)}),
		} {
			require.ErrorContains(t, err, text)
			assert.NotErrorIs(t, err, store.ErrUnavailable)
		}
	})
}

// everyCall makes one call of each kind.
func everyCall(ctx context.Context, db *store.DB, tasks *store.Collection[task]) map[string]func() error {
	return map[string]func() error{
		"Ping":    func() error { return db.Ping(ctx) },
		"Open":    func() error { _, err := store.Open[task](ctx, db, "tasks"); return err },
		"Get":     func() error { _, err := tasks.Get(ctx, "a"); return err },
		"GetMany": func() error { _, err := tasks.GetMany(ctx, []string{"a", "b"}); return err },
		"Insert":  func() error { return tasks.Insert(ctx, newTask("x", 1)) },
		"Save":    func() error { return tasks.Save(ctx, &task{Meta: store.Meta{ID: "y", Version: 1}}) },
		"Delete":  func() error { return tasks.Delete(ctx, "z") },
		"Range":   func() error { _, _, err := tasks.Range(ctx, store.Query{}); return err },
	}
}

func TestAClosedStoreIsUnavailable(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks := openTasks(t, db)
		require.NoError(t, db.Ping(t.Context()))
		require.NoError(t, db.Close())
		for name, call := range everyCall(t.Context(), db, tasks) {
			assert.ErrorIs(t, call(), store.ErrUnavailable, name)
		}
	})
}

func TestACancelledCallIsNotAnOutage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for name, call := range everyCall(ctx, db, openTasks(t, db)) {
			assert.Equal(t, context.Canceled, call(), name)
		}
	})
}

type hidden struct{ Text string }

func TestOpenRefusesWhatWouldNotBeKept(t *testing.T) {
	type nested struct{ store.Meta }
	type embedsHidden struct {
		store.Meta `bson:",inline"`
		hidden
	}
	ctx, db := t.Context(), storetest.SQLite(t)

	_, err := store.Open[nested](ctx, db, "docs")
	require.ErrorContains(t, err, "must embed store.Meta")
	_, err = store.Open[embedsHidden](ctx, db, "docs")
	require.ErrorContains(t, err, "would not be stored")
	_, err = store.Open[task](ctx, db, `do"cs`)
	require.ErrorContains(t, err, "a name is")
	_, err = store.Open[task](ctx, db, "docs", store.Index{Name: "data", Fields: []string{"data"}})
	require.ErrorContains(t, err, "not a string or integer field")
	_, err = store.Open[task](ctx, db, "docs", taskIndexes[0], taskIndexes[0])
	require.ErrorContains(t, err, "a name of its own")
}
