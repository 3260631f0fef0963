package workflows

import (
	"context"

	"github.com/looptrail/looptrail/history"
)

// links serves the outcomes that reach other executions.
type links struct{ engine *Engine }

func openLinks(_ context.Context, e *Engine) (*links, error) { return &links{engine: e}, nil }

// run works in each worker's background until ctx ends.
func (l *links) run(context.Context) {}

func (l *links) ended(context.Context, *history.Execution) error { return nil }
