package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/e2e/rig"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
)

func BenchmarkRetry(b *testing.B) {
	onBothStores(b, "3 of 100000 items", func(b *testing.B, s *rig.Server) {
		source := `output: ${{ sum(steps.each.output.results) }}
steps:
  - id: each
    type: loop_over
    items: 1..100000
    output: ${{ item }}
    steps: [{id: a, type: http, with: {url: "` + s.Mock.URL + `/a?status=${{ item % 30000 == 0 && execution.version == 1 ? 400 : 200 }}"}}]`
		name, began := s.Publish(source), time.Now()
		id := s.Begin(name, "")
		require.Equal(b, flow.Failed, s.Await(id).Status)
		first := time.Since(began)

		version, err := s.API.Publish(b.Context(), name)
		require.NoError(b, err)
		s.Mock.Reset()
		began = time.Now()
		_, err = s.API.Retry(b.Context(), id, api.Retry{Version: version})
		require.NoError(b, err)
		require.Equal(b, "5000050000", s.Output(id))
		require.Equal(b, 3, s.Mock.Count())
		b.ReportMetric(time.Since(began).Seconds(), "s")
		b.ReportMetric(float64(time.Since(began))/float64(first), "x-the-first-run")
	})
}
