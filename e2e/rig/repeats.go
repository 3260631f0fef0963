package rig

import (
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/looptrail/looptrail/workflows"
)

// CheckCalls fails the test unless the calls of an execution that has ended went to just these paths, each with one
// key. A starved worker counts as lost, so a call may be repeated once for each activity that Temporal timed out.
func (s *Server) CheckCalls(temporal client.Client, id string, calls []Call, paths ...string) {
	s.t.Helper()
	keys := map[string][]string{}
	for _, call := range calls {
		keys[call.Path] = append(keys[call.Path], call.Key)
	}
	timeouts := s.timeouts(temporal, workflows.RootID(id, s.Await(id).Workflow))
	assert.Len(s.t, keys, len(paths))
	for _, path := range paths {
		assert.LessOrEqual(s.t, len(keys[path]), 1+timeouts, "the calls of %s", path)
		assert.Len(s.t, slices.Compact(keys[path]), 1, "the keys of %s", path)
	}
}

// timeouts counts the activities that timed out in a workflow and its children.
func (s *Server) timeouts(temporal client.Client, workflowID string) (count int) {
	events := temporal.GetWorkflowHistory(s.t.Context(), workflowID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		require.NoError(s.t, err)
		if child := event.GetChildWorkflowExecutionStartedEventAttributes(); child != nil {
			count += s.timeouts(temporal, child.GetWorkflowExecution().GetWorkflowId())
		} else if event.GetActivityTaskTimedOutEventAttributes() != nil {
			count++
		}
	}
	return count
}
