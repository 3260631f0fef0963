package bench

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/e2e/rig"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
)

func BenchmarkLinks(b *testing.B) {
	onBothStores(b, "10000 items that wait for an event", func(b *testing.B, s *rig.Server) {
		const count = 10_000
		began := time.Now()
		id := s.Run(countedItems(count, `{id: a, type: wait_for_event, with: {event: go}}`))
		rig.Until(b, "every item to wait", func() bool {
			path := s.Path(id)
			return len(path.Selectors) > 0 && path.Selectors[0].Items.Waiting == count
		})
		s.AwaitStatus(id, flow.Waiting)
		b.ReportMetric(time.Since(began).Seconds(), "s-to-wait")

		began = time.Now()
		_, err := s.API.PostEvent(b.Context(), api.NewEvent{Type: "go"})
		require.NoError(b, err)
		require.Equal(b, strconv.Itoa(count), s.Output(id))
		b.ReportMetric(time.Since(began).Seconds(), "s-to-wake")
	})
	onBothStores(b, "2000 calls", func(b *testing.B, s *rig.Server) {
		const count = 2000
		inner := s.Publish("steps: [{id: a, type: set, with: {n: 1}}]")
		began := time.Now()
		require.Equal(b, strconv.Itoa(count), s.Output(s.Run(countedItems(count, `{id: a, type: call, with: {workflow: `+inner+`}}`))))
		b.ReportMetric(count/time.Since(began).Seconds(), "calls/s")
	})
}

// countedItems is a loop around a step, whose output is how many items succeeded.
func countedItems(count int, step string) string {
	return fmt.Sprintf("output: ${{ steps.each.output.succeeded }}\nsteps: [{id: each, type: loop_over, items: 1..%d, steps: [%s]}]", count, step)
}
