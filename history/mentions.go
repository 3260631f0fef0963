package history

import (
	"bytes"
	"context"
	"errors"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/store"
)

// ErrTooLong means that a search of a log gave up before its end.
var ErrTooLong = errors.New("the history is too long to search")

// readCost is the least that a batch or a value counts for, in bytes, so that many small ones are bounded too.
const readCost = 4 << 10

// batchesAtOnce is few, since a search usually ends early.
const batchesAtOnce = 16

// Mentions reports whether an execution's log, or an input or output that it refers to, holds a text that needs no
// escapes in JSON. It fails with ErrTooLong once it has read about budget bytes.
func (s *Store) Mentions(ctx context.Context, execution, text string, budget int) (found bool, _ error) {
	search := func(data []byte, err error) error {
		found, budget = bytes.Contains(data, []byte(text)), budget-max(len(data), readCost)
		if err == nil && !found && budget < 0 {
			return ErrTooLong
		}
		return err
	}
	searched := map[string]bool{}
	for batch, err := range s.batches.All(ctx, store.Query{Index: byExecution, Equal: []string{execution}, Limit: batchesAtOnce}) {
		if err != nil {
			return false, err
		}
		if batch.Dead != "" {
			continue
		}
		lines, err := s.lines(ctx, batch)
		if err := search(lines, err); found || err != nil {
			return found, err
		}
		for line := range bytes.Lines(lines) {
			event, err := decodeEvent(line)
			if err != nil {
				return false, err
			}
			for _, value := range []*flow.Value{event.Input, event.Output} {
				if value == nil || value.Ref == "" || searched[value.Ref] {
					continue
				}
				searched[value.Ref] = true
				if err := search(s.Resolve(ctx, value)); found || err != nil {
					return found, err
				}
			}
		}
	}
	return false, nil
}
