package store_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

// manyTasks has ties, negative and 64-bit ranks, strings that prefix each other,
// and documents that the owner index leaves out.
func manyTasks(n int) []*task {
	docs := make([]*task, n)
	for i := range docs {
		docs[i] = newTask(fmt.Sprint(i), []int{-3, 0, 9, 10, 1 << 40}[i%5])
		docs[i].Owner = []string{"", "ann", "anna", "Zoë"}[i%4]
		docs[i].Status = []status{"", "10", "9"}[i%3]
	}
	return docs
}

func bound(n int64) *int64 { return &n }

func allIDs(t *testing.T, tasks *store.Collection[task], q store.Query) (ids []string) {
	t.Helper()
	for doc, err := range tasks.All(t.Context(), q) {
		require.NoError(t, err)
		ids = append(ids, doc.ID)
	}
	return ids
}

// expectedIDs answers a query in memory.
func expectedIDs(docs []*task, q store.Query) (ids []string) {
	byID := func(a, b *task) int { return cmp.Compare(a.ID, b.ID) }
	byRank := func(a, b *task) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), byID(a, b)) }
	byOwner := func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Status, b.Status), byRank(a, b))
	}
	order := map[string]func(a, b *task) int{"": byID, "rank": byRank, "owner": byOwner}[q.Index]
	for _, doc := range slices.SortedFunc(slices.Values(docs), order) {
		leading := []string{doc.Owner, string(doc.Status)}[:len(q.Equal)]
		if q.From != nil && int64(doc.Rank) < *q.From || q.Before != nil && int64(doc.Rank) >= *q.Before {
			continue
		}
		if slices.Equal(leading, q.Equal) && (q.Index != "owner" || doc.Owner != "") {
			ids = append(ids, doc.ID)
		}
	}
	if q.Descending {
		slices.Reverse(ids)
	}
	return ids
}

func TestRangeAgreesWithSorting(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks, docs := openTasks(t, db), manyTasks(180)
		assert.Empty(t, allIDs(t, tasks, store.Query{Index: "rank"}))
		require.NoError(t, tasks.Insert(t.Context(), docs...))
		for _, q := range []store.Query{
			{}, {Index: "rank"}, {Index: "owner"},
			{Index: "owner", Equal: []string{"ann"}}, {Index: "owner", Equal: []string{"ann", ""}},
			{Index: "owner", Equal: []string{"Zoë", "9"}}, {Index: "owner", Equal: []string{"an"}}, {Index: "owner", Equal: []string{""}},
			{Index: "rank", From: bound(0)}, {Index: "rank", Before: bound(10)}, {Index: "rank", From: bound(-3), Before: bound(1)},
			{Index: "rank", From: bound(9), Before: bound(9)}, {Index: "rank", From: bound(10), Before: bound(0)},
			{Index: "owner", Equal: []string{"Zoë", "9"}, From: bound(1), Before: bound(11)},
		} {
			for _, q.Descending = range []bool{false, true} {
				for _, q.Limit = range []int{0, 1, 7, 1000} {
					require.Equal(t, expectedIDs(docs, q), allIDs(t, tasks, q), "%+v", q)
				}
			}
		}
	})
}

func TestTheLastPageHasNoCursor(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks, err := store.Open[task](t.Context(), db, "plain")
		require.NoError(t, err)
		assert.Empty(t, allIDs(t, tasks, store.Query{}))
		require.NoError(t, tasks.Insert(t.Context(), manyTasks(4)...))
		_, next, err := tasks.Range(t.Context(), store.Query{Limit: 2})
		require.NoError(t, err)
		docs, next, err := tasks.Range(t.Context(), store.Query{Limit: 2, Cursor: next})
		require.NoError(t, err)
		assert.Len(t, docs, 2)
		assert.Empty(t, next)
	})
}

func TestDocumentsLeaveAnIndexWhileItIsRead(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks, q := openTasks(t, db), store.Query{Index: "owner", Limit: 4}
		require.NoError(t, tasks.Insert(t.Context(), manyTasks(20)...))
		for doc, err := range tasks.All(t.Context(), q) {
			require.NoError(t, err)
			doc.Owner = ""
			require.NoError(t, tasks.Save(t.Context(), doc))
		}
		assert.Empty(t, allIDs(t, tasks, q))
		assert.Len(t, allIDs(t, tasks, store.Query{}), 20)
	})
}

func TestANewIndexTakesInEveryDocument(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		plain, err := store.Open[task](t.Context(), db, "tasks")
		require.NoError(t, err)
		docs := manyTasks(600)
		require.NoError(t, plain.Insert(t.Context(), docs[:500]...))
		indexed := openTasks(t, db)
		require.NoError(t, plain.Insert(t.Context(), docs[500:]...))
		q := store.Query{Index: "owner"}
		assert.Equal(t, expectedIDs(docs, q), allIDs(t, indexed, q))
	})
}

func TestBadQueriesAreRefused(t *testing.T) {
	ctx, tasks := t.Context(), openTasks(t, storetest.SQLite(t))
	require.NoError(t, tasks.Insert(ctx, manyTasks(10)...))
	_, foreign, err := tasks.Range(ctx, store.Query{Index: "owner", Equal: []string{"ann"}, Limit: 1})
	require.NoError(t, err)
	for _, cursor := range []string{"!", "abcd", "W10", foreign, foreign[:len(foreign)-3]} {
		_, _, err = tasks.Range(ctx, store.Query{Index: "rank", Cursor: cursor})
		require.ErrorIs(t, err, store.ErrCursor, cursor)
	}
	_, first, err := tasks.Range(ctx, store.Query{Index: "rank", Limit: 1})
	require.NoError(t, err)
	_, _, err = tasks.Range(ctx, store.Query{Index: "rank", From: bound(0), Cursor: first})
	require.ErrorIs(t, err, store.ErrCursor, "it lies outside the bounds")
	_, _, err = tasks.Range(ctx, store.Query{Index: "owner", From: bound(0)})
	require.ErrorContains(t, err, "no integer field")
	_, _, err = tasks.Range(ctx, store.Query{Index: "colour"})
	require.ErrorContains(t, err, "no index")
	_, _, err = tasks.Range(ctx, store.Query{Index: "rank", Equal: []string{"1"}})
	require.ErrorContains(t, err, "string fields")
}

func TestAPageCostsOnlyItself(t *testing.T) {
	const page = 10
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		tasks := openTasks(t, db)
		require.NoError(t, tasks.Insert(t.Context(), manyTasks(3000)...))
		for seek, q := range map[string]store.Query{
			`\(id[<>]\?\)`:        {},
			`\(key_rank,id\)[<>]`: {Index: "rank"},
			`\(\(key_rank,id\)>.*key_rank<|key_rank>.*\(key_rank,id\)<`: {Index: "rank", From: bound(0), Before: bound(11)},
			`key_status,key_rank,id\)[<>]`:                              {Index: "owner"},
			`\(key_owner=\? AND \(key_status,key_rank,id\)[<>]`:         {Index: "owner", Equal: []string{"ann"}},
			`\(key_owner=\? AND key_status=\? AND \(key_rank,id\)[<>]`:  {Index: "owner", Equal: []string{"ann", "9"}},
		} {
			for _, q.Descending = range []bool{false, true} {
				q.Limit, q.Cursor = 125, ""
				_, middle, err := tasks.Range(t.Context(), q)
				require.NoError(t, err)
				q.Limit = page
				for _, q.Cursor = range []string{"", middle} {
					plan, err := tasks.Explain(t.Context(), q)
					require.NoError(t, err)
					if plan.Steps == nil {
						assert.InDelta(t, page+1, plan.Keys, 1, "%+v", q)
						assert.InDelta(t, page+1, plan.Docs, 1, "%+v", q)
						continue
					}
					require.Len(t, plan.Steps, 1, "a sort would be a second step")
					assert.Contains(t, plan.Steps[0], "USING INDEX")
					if q.Cursor != "" {
						assert.Regexp(t, seek, plan.Steps[0])
					}
				}
			}
		}
	})
}
