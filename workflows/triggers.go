package workflows

import (
	"context"

	"go.temporal.io/sdk/worker"

	"github.com/looptrail/looptrail/history"
)

// Triggers accepts deliveries and events, and starts the executions that they call for.
type Triggers struct{ engine *Engine }

func openTriggers(_ context.Context, e *Engine) (*Triggers, error) { return &Triggers{engine: e}, nil }

func (t *Triggers) register(worker.Worker) {}

// run works in each worker's background until ctx ends.
func (t *Triggers) run(context.Context) {}

func (t *Triggers) ended(context.Context, *history.Execution) error { return nil }
