package history

import (
	"context"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
)

// RealExecutions returns the newest executions that match, up to the filter's Limit, leaving out test runs.
func (s *Store) RealExecutions(ctx context.Context, filter Filter) (found []*Execution, _ error) {
	for wanted := filter.Limit; ; filter.Limit = 100 {
		page, next, err := s.Executions(ctx, filter)
		found = append(found, slices.DeleteFunc(page, func(e *Execution) bool { return flow.IsTest(e.WorkflowVersion) })...)
		if filter.Cursor = next; err != nil || next == "" || len(found) >= wanted {
			return found[:min(len(found), wanted)], err
		}
	}
}
