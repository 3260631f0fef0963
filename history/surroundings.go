package history

import (
	"context"

	"github.com/looptrail/looptrail/history/flow"
)

// Surroundings tells which items lie around the flows of one execution. It reads each document at most once,
// and knows nothing yet of an item whose events are not folded.
type Surroundings struct {
	reader *reader
}

// Surroundings returns those of an execution.
func (s *Store) Surroundings(execution string) Surroundings {
	return Surroundings{s.readerOf(execution)}
}

// Label gives the label of the item whose iteration id is, or "".
func (s Surroundings) Label(ctx context.Context, id flow.ID) (string, error) {
	r, err := s.reader.row(ctx, id)
	if r == nil {
		return "", err
	}
	return r.Label, nil
}

// Fingerprint is the same for iterations whose items are equal, or "" if id's is not known. It costs more than Label.
func (s Surroundings) Fingerprint(ctx context.Context, id flow.ID) (string, error) {
	events, err := s.reader.events(ctx, id.InPass(1))
	if len(events) == 0 || events[0].Kind != flow.FlowStarted || events[0].Input == nil {
		return "", err
	}
	return string(events[0].Input.JSON) + events[0].Input.Ref, nil
}
