package store_test

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

const benchDocuments = 20_000

func BenchmarkStore(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkStore(b, storetest.SQLite(b)) })
	b.Run("mongodb", func(b *testing.B) { benchmarkStore(b, storetest.Mongo(b)) })
}

func benchmarkStore(b *testing.B, db *store.DB) {
	ctx, tasks := b.Context(), openTasks(b, db)
	input := bytes.Repeat([]byte("1"), 500)
	var serial atomic.Int64
	fresh := func(n int) []*task {
		docs := make([]*task, n)
		for i := range docs {
			rank := int(serial.Add(1))
			docs[i] = &task{Meta: store.Meta{ID: fmt.Sprint(rank)}, Owner: "ann", Rank: rank, Input: input}
		}
		return docs
	}
	docs := fresh(benchDocuments)
	require.NoError(b, tasks.Insert(ctx, docs...))
	ids := make([]string, 100)
	for i := range ids {
		ids[i] = docs[i*100].ID
	}
	page := store.Query{Index: "owner", Equal: []string{"ann"}, Limit: benchDocuments / 2}
	_, middle, err := tasks.Range(ctx, page)
	require.NoError(b, err)
	page.Cursor, page.Limit = middle, 50

	run := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, call())
			}
		})
	}
	run("get", func() error { _, err := tasks.Get(ctx, ids[50]); return err })
	run("get 100", func() error { _, err := tasks.GetMany(ctx, ids); return err })
	run("range 50", func() error { _, _, err := tasks.Range(ctx, page); return err })
	run("save", func() error { return tasks.Save(ctx, docs[0]) })
	run("save 100", func() error { return tasks.Save(ctx, docs[:100]...) })
	run("insert 100", func() error { return tasks.Insert(ctx, fresh(100)...) })
	b.Run("save from many goroutines", func(b *testing.B) {
		b.SetParallelism(100)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				assert.NoError(b, tasks.Save(ctx, fresh(1)...))
			}
		})
	})
}
