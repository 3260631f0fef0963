package history

import (
	"context"
	"errors"
	"time"

	"github.com/looptrail/looptrail/internal/store"
)

// DeadLetters lists the batches that could not be indexed: one execution's, or all if execution is empty.
func (s *Store) DeadLetters(ctx context.Context, execution, cursor string, limit int) (batches []*Batch, next string, err error) {
	query := store.Query{Index: deadByExecution, Equal: []string{deadMark}, Cursor: cursor, Limit: limit}
	if execution != "" {
		query.Equal = append(query.Equal, execution)
	}
	return s.batches.Range(ctx, query)
}

// Requeue marks a batch as unfolded, and returns it. The caller then wakes its partition.
func (s *Store) Requeue(ctx context.Context, id string) (*Batch, error) {
	for {
		batch, err := s.batches.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		batch.markUnfolded()
		if err := s.batches.Save(ctx, batch); !errors.Is(err, store.ErrConflict) {
			return batch, err
		}
	}
}

// Unfold throws an execution's tree away, and marks its whole log as unfolded. The caller then wakes its
// partition. If it is interrupted, calling it again finishes the job.
func (s *Store) Unfold(ctx context.Context, execution string) error {
	query := store.Query{Index: byExecution, Equal: []string{execution}, Limit: 256}
	for {
		pages, next, err := s.pages.Range(ctx, query)
		if err != nil {
			return err
		}
		ids := make([]string, len(pages))
		for i, p := range pages {
			ids[i] = p.ID
		}
		if err := s.pages.Delete(ctx, ids...); err != nil {
			return err
		}
		if query.Cursor = next; next == "" {
			break
		}
	}
	// Batches that are unfolded already are rewritten too, so that a fold under way cannot mark them as done.
	for batch, err := range s.batches.All(ctx, query) {
		if err != nil {
			return err
		}
		if _, err := s.Requeue(ctx, batch.ID); err != nil {
			return err
		}
	}
	return nil
}

// AwaitFolded returns once none of an execution's batches is unfolded.
func (s *Store) AwaitFolded(ctx context.Context, execution string) error {
	for {
		if unfolded, err := s.unfolded(ctx, execution, 1); err != nil || len(unfolded) == 0 {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
