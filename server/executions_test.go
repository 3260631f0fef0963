package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
	"github.com/looptrail/looptrail/server"
)

func TestAnExecutionKeepsEveryDigit(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		s := working(t, db)
		s.publish("run_title: Run of ${{ execution.workflow }}\n" + echo)
		const trigger = `{"a":9007199254740993,"b":123456789012345678901234567890}`
		started := s.call("POST", "/workflows/w/executions", "\uFEFF"+trigger)
		require.Equal(t, http.StatusAccepted, started.status, started.body)
		var accepted api.Accepted
		require.NoError(t, json.Unmarshal([]byte(started.body), &accepted))

		got, err := s.Await(t.Context(), accepted.ID)
		require.NoError(t, err)
		require.NotNil(t, got.FinishedAt)
		assert.Equal(t, api.Execution{
			ID: accepted.ID, Workflow: "w", Version: 1, Status: flow.Succeeded, Title: "Run of w",
			StartedAt: got.StartedAt.UTC(), StartedBy: "admin", FinishedAt: got.FinishedAt, Output: json.RawMessage(trigger),
		}, got)
		assert.Equal(t, "{}", string(s.result(s.start("")).Output))
		s.conforms("/executions/"+accepted.ID, "Execution")
	})
}

func TestOneKeyGivesOneExecution(t *testing.T) {
	s := working(t, storetest.SQLite(t))
	s.publish(oneStep + `output: "${{ execution.url }}"`)
	first, err := s.Start(t.Context(), "w", nil, "key")
	require.NoError(t, err)
	second, err := s.Start(t.Context(), "w", nil, "key")
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.Equal(t, `"`+s.config.PublicURL+"/api/v1/executions/"+first+`"`, string(s.result(first).Output))
}

func TestTheListFiltersAndLeavesOutALargeOutput(t *testing.T) {
	s, ctx := working(t, storetest.SQLite(t)), t.Context()
	s.publish(echo)
	large := `"` + strings.Repeat("x", 100_000) + `"`
	succeeded := s.result(s.start(large))
	assert.Len(t, succeeded.Output, len(large))
	s.publish("steps: [{id: a, type: fail, with: {code: nope, message: It broke}}]")
	failed := s.result(s.start(""))
	assert.Equal(t, &flow.Error{Code: "nope", Message: "It broke"}, failed.Error)
	assert.Equal(t, "null", string(failed.Output))

	all, err := s.Executions(ctx, api.ExecutionFilter{Workflow: "w"})
	require.NoError(t, err)
	require.Len(t, all.Items, 2)
	assert.Equal(t, failed, all.Items[0])
	assert.Nil(t, all.Items[1].Output)
	s.previews(all.Items[1].OutputPreview, large)
	s.conforms("/executions", "ListExecution")

	some, err := s.Executions(ctx, api.ExecutionFilter{Status: flow.Failed})
	require.NoError(t, err)
	assert.Equal(t, []api.Execution{failed}, some.Items)
	none, err := s.Executions(ctx, api.ExecutionFilter{Workflow: "other"})
	require.NoError(t, err)
	assert.Empty(t, none.Items)
}

func TestACancelIsAcceptedEvenAfterTheEnd(t *testing.T) {
	s := working(t, storetest.SQLite(t))
	s.publish(oneTask)
	id := s.start("")
	task := s.openTask(id)
	require.NoError(t, s.Cancel(t.Context(), id))
	assert.Equal(t, flow.Cancelled, s.result(id).Status)
	assert.Equal(t, http.StatusAccepted, s.call("POST", "/executions/"+id+"/cancel", "{}").status)
	s.call("POST", "/tasks/"+task.ID+"/complete", "").refused(t, http.StatusConflict, "cancelled")
}

func TestAWaitEndsWithItsTimeOrWithTheServer(t *testing.T) {
	s := storeOnly(t)
	s.record("e")
	began := time.Now()
	execution, err := s.Execution(t.Context(), "e", 200*time.Millisecond)
	require.NoError(t, err)
	assert.Equal(t, flow.Running, execution.Status)
	assert.GreaterOrEqual(t, time.Since(began), 200*time.Millisecond)
	s.conforms("/executions/e", "Execution")

	handler, err := server.New(s.config)
	require.NoError(t, err)
	stopping, stop := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer stop()
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, s.request("GET", "/api/v1/executions/e?wait=7d", "").WithContext(stopping))
	read(t, recorder.Result()).refused(t, http.StatusServiceUnavailable, "stopping")
	assert.Less(t, time.Since(began), patience)
}
