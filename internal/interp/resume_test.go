package interp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/interp/interptest"
)

func TestACancelAndARetryChangeNoResult(t *testing.T) {
	interptest.Check(t, 200, func(t *rapid.T) {
		source := interptest.Workflows(false).Draw(t, "workflow")
		calm := interptest.Simulation{Source: source}.Run(t)
		retried := interptest.Simulation{
			Source: source, Seed: rapid.Uint64().Draw(t, "seed"), Forgetful: true,
			CancelAfter: rapid.IntRange(0, 60).Draw(t, "cancel after"), Retries: 2,
		}.Run(t)

		require.Equal(t, calm.Report.Status, retried.Report.Status)
		require.Equal(t, calm.Report.Error, retried.Report.Error)
		require.Equal(t, calm.Output, retried.Output)
		checkAttempts(t, retried.Events)
	})
}

func TestARetryRepeatsNothingThatSucceeded(t *testing.T) {
	interptest.Check(t, 200, func(t *rapid.T) {
		run := interptest.Simulation{
			Source: interptest.Workflows(true).Draw(t, "workflow"), Seed: rapid.Uint64().Draw(t, "seed"), Forgetful: true,
			CancelAfter: rapid.IntRange(0, 60).Draw(t, "cancel after"), Retries: 2,
		}.Run(t)

		checkAttempts(t, run.Events)
		require.Zero(t, run.OpenTasks)
	})
}

// checkAttempts takes events in the order in which they happened.
func checkAttempts(t require.TestingT, events []flow.Event) {
	seqs, done, open := map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, e := range events {
		id, _ := flow.Parse(e.FlowID)
		scope, step := id.Segment(), e.FlowID+" "+e.Step
		seqs[scope]++
		require.Equal(t, seqs[scope], e.Seq, "a seq in %s", scope)
		require.False(t, done[scope], "%s goes on after it succeeded", scope)
		require.False(t, done[step], "%s runs again", step)
		switch open[fmt.Sprint(e.Attempt, scope)] = true; e.Kind {
		case flow.FlowStarted:
			require.False(t, done[scope+" started"], "%s starts twice", scope)
			done[scope+" started"] = true
		case flow.Finished:
			done[step] = e.Status == flow.Succeeded || e.Status == flow.Skipped
		case flow.FlowFinished:
			done[scope] = e.Status == flow.Succeeded
			delete(open, fmt.Sprint(e.Attempt, scope))
		}
	}
	require.Empty(t, open, "scopes that an attempt left open")
}
