package workflows

import "context"

// mailAssignees works in each worker's background until ctx ends.
func (w *Worker) mailAssignees(context.Context) {}
