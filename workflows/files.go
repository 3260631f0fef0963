package workflows

import "context"

// tendFiles works in each worker's background until ctx ends.
func (e *Engine) tendFiles(context.Context) {}
