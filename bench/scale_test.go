package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/e2e/rig"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

// onBothStores runs a load on a fresh server, and reports that server's peak memory too.
func onBothStores(b *testing.B, name string, load func(b *testing.B, s *rig.Server)) {
	for _, store := range []string{"sqlite", "mongodb"} {
		b.Run(name+"/"+store, func(b *testing.B) {
			var flags []string
			if store == "mongodb" {
				flags = []string{"--mongo-uri", storetest.MongoURI(b)}
			}
			s := rig.Serve(b, flags...)
			load(b, s)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(s.PeakMiB()), "peak-MiB")
		})
	}
}

// tenfold reports how the time grows from count to ten times that, as medians of so many runs.
func tenfold(source func(count int) string, count, runs int) func(*testing.B, *rig.Server) {
	return func(b *testing.B, s *rig.Server) {
		runner(s, source(10))()
		var small, large []time.Duration
		for range runs {
			small, large = append(small, timed(runner(s, source(count)))), append(large, timed(runner(s, source(10*count))))
		}
		b.ReportMetric(median(large).Seconds(), "s")
		b.ReportMetric(float64(median(large))/float64(median(small)), "x-a-tenth")
	}
}

func BenchmarkScale(b *testing.B) {
	onBothStores(b, "100000 pure items", tenfold(func(n int) string { return items(pureStep, n) }, 10_000, 3))
	onBothStores(b, "20000 items with a POST", tenfold(func(n int) string { return items(httpStep("a", http.MethodPost, "a"), n) }, 2000, 3))
	onBothStores(b, "200000 pure passes", tenfold(func(n int) string { return passes(pureStep, n) }, 20_000, 3))
	onBothStores(b, "300x300 items", nested)
	onBothStores(b, "10000 tasks", waitingItems)
	onBothStores(b, "3000 stored executions", storedExecutions)
}

func BenchmarkMillion(b *testing.B) {
	onBothStores(b, "pure items", tenfold(func(n int) string { return items(pureStep, n) }, 100_000, 1))
}

func nested(b *testing.B, s *rig.Server) {
	began := time.Now()
	id := s.Run(`output: ${{ sum(steps.rows.output.results) }}
steps:
  - id: rows
    type: loop_over
    items: 1..300
    as: row
    output: ${{ sum(steps.cells.output.results) }}
    steps: [{id: cells, type: loop_over, items: 1..300, output: "${{ row * item }}", steps: [` + pureStep + `]}]`)
	require.Equal(b, fmt.Sprint(45150*45150), s.Output(id))
	b.ReportMetric(time.Since(began).Seconds(), "s")
}

const taskStep = `{id: a, type: task, with: {title: Check, decisions: [ok]}}`

func waitingItems(b *testing.B, s *rig.Server) {
	began := time.Now()
	id := s.Run(items(taskStep, 10_000))
	rig.Until(b, "every item to wait", func() bool {
		selectors := s.Path(id).Selectors
		return len(selectors) > 0 && selectors[0].Items.Waiting == 10_000
	})
	b.ReportMetric(time.Since(began).Seconds(), "open-s")

	open := make(chan api.Task, 10_000)
	for _, task := range s.AwaitTasks(id, 10_000) {
		open <- task
	}
	began = time.Now()
	repeat(10_000, func() { s.Answer(<-open, "ok") })
	s.Output(id)
	b.ReportMetric(time.Since(began).Seconds(), "answer-s")
	require.Equal(b, 10_000, s.Path(id).Selectors[0].Items.Succeeded)
}

// cancelled cancels a loop of 100,000 once it is well under way, or once all its items wait.
func cancelled(step string, when flow.Status) func(*testing.B, *rig.Server) {
	return func(b *testing.B, s *rig.Server) {
		id := s.Run(items(step, 100_000))
		rig.Until(b, "the loop to be under way", func() bool {
			selectors := s.Path(id).Selectors
			return len(selectors) > 0 && (when == flow.Running && selectors[0].Count > 5000 || selectors[0].Items.Waiting == 100_000)
		})
		began := time.Now()
		require.NoError(b, s.API.Cancel(b.Context(), id))
		require.Equal(b, flow.Cancelled, s.Await(id).Status)
		b.ReportMetric(time.Since(began).Seconds(), "s")
		require.Empty(b, s.OpenTasks(id))
	}
}

func BenchmarkCancel(b *testing.B) {
	onBothStores(b, "100000 pure items", cancelled(pureStep, flow.Running))
	onBothStores(b, "100000 calls", cancelled(httpStep("a", http.MethodPost, "a?ms=20"), flow.Running))
	onBothStores(b, "100000 waits", cancelled(`{id: a, type: wait, with: {for: 1d}}`, flow.Waiting))
	onBothStores(b, "100000 tasks", cancelled(taskStep, flow.Waiting))
}

// storedExecutions runs and lists executions, until there are 300 and until there are 3,000.
func storedExecutions(b *testing.B, s *rig.Server) {
	name := s.Publish("steps: [" + pureStep + "]")
	runAndList := func() {
		s.Output(s.Begin(name, ""))
		_, err := s.API.Executions(b.Context(), api.ExecutionFilter{Workflow: name, Status: flow.Succeeded, Page: api.Page{Limit: 20}})
		require.NoError(b, err)
	}
	small := timed(func() { repeat(300, runAndList) })
	large := small + timed(func() { repeat(2700, runAndList) })
	b.ReportMetric(large.Seconds(), "s")
	b.ReportMetric(float64(large)/float64(small), "x-a-tenth")
}
