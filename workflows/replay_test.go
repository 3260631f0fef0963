package workflows_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/workflows"
)

func replay(t *testing.T, text string) error {
	recorded, err := client.HistoryFromJSON(strings.NewReader(text), client.HistoryJSONOptions{})
	require.NoError(t, err)
	replayer := worker.NewWorkflowReplayer()
	workflows.RegisterWorkflows(replayer)
	replayer.RegisterWorkflowWithOptions(history.Workflow, workflow.RegisterOptions{Name: history.WorkflowName})
	started := recorded.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
	return replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), recorded,
		worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: started.GetWorkflowId()}})
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/histories/*/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(file, func(t *testing.T) { assert.NoError(t, replay(t, read(t, file))) })
	}
}

func TestAHistoryOfOtherCodeDoesNotReplay(t *testing.T) {
	other := strings.Replace(read(t, "testdata/histories/1/failed-Execution-1.json"), `"Perform"`, `"Other"`, 1)
	assert.ErrorContains(t, replay(t, other), "nondeterministic")
}
