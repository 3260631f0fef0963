package server

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/files"
	"github.com/looptrail/looptrail/internal/store"
)

type fileInput struct {
	ID        string `path:"id" maxLength:"128"`
	Task      string `query:"task" maxLength:"128" doc:"A task that the caller sees, which shows the file or has it in an answer."`
	Execution string `query:"execution" maxLength:"128" doc:"An execution that is shared with the caller, and has the file in its history."`
}

// readableFile does not tell a file that is someone else's from one that does not exist.
func (s *service) readableFile(ctx context.Context, in *fileInput) (*files.File, error) {
	f, err := s.engine.Files.Get(ctx, in.ID)
	if err != nil {
		return nil, about("file", in.ID, err)
	}
	may, err := s.engine.Files.MayUse(ctx, s.senderOf(ctx), f)
	if err == nil && !may && in.Task != "" {
		may, err = s.taskShows(ctx, in.Task, f)
	}
	if execution := cmp.Or(in.Execution, f.Execution); err == nil && !may && execution != "" {
		may, err = s.executionShows(ctx, execution, f)
	}
	if !may {
		return nil, about("file", in.ID, cmp.Or(err, store.ErrNotFound))
	}
	return f, nil
}

func (s *service) taskShows(ctx context.Context, id string, f *files.File) (bool, error) {
	task, err := s.engine.Tasks.Get(ctx, id)
	if err != nil || f.Folder == "" || !slices.Contains(task.FileIDs(), f.ID) {
		return false, err
	}
	return s.seesTask(ctx, task)
}

// executionShows reports whether an execution is shared with the caller, and wrote the file or has it in its history.
// Anyone who starts a workflow can put an id in its history, so the file must also be one for the workflow's viewers.
func (s *service) executionShows(ctx context.Context, id string, f *files.File) (bool, error) {
	if shared, err := s.engine.Sharing.Executions.Gives(ctx, id, callerOf(ctx), api.LevelView); !shared || f.Execution == id {
		return shared, err
	}
	execution, err := s.engine.History.Execution(ctx, id)
	if err != nil || !f.OpenTo(execution.Workflow) {
		return false, err
	}
	for cursor := ""; ; {
		events, next, err := s.engine.History.Events(ctx, id, cursor, api.MaxLimit)
		if err != nil {
			return false, err
		}
		for _, event := range events {
			for _, value := range []*flow.Value{event.Input, event.Output} {
				if text, err := s.engine.History.Resolve(ctx, value); err != nil || bytes.Contains(text, []byte(f.ID)) {
					return err == nil, err
				}
			}
		}
		if cursor = next; next == "" {
			return false, nil
		}
	}
}
