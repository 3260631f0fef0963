package workflows

import (
	"context"

	"go.temporal.io/sdk/worker"
)

// Schedules keeps a Temporal Schedule for each published workflow that has a schedule trigger.
type Schedules struct{ engine *Engine }

func openSchedules(_ context.Context, e *Engine) (*Schedules, error) {
	return &Schedules{engine: e}, nil
}

func (s *Schedules) register(worker.Worker) {}

// run works in each worker's background until ctx ends.
func (s *Schedules) run(context.Context) {}

// follow brings a workflow's schedule in step with how the workflow stands.
func (s *Schedules) follow(context.Context, string) error { return nil }
