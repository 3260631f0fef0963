package activities

import (
	"context"
	"errors"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/files"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/outcome"
	"github.com/looptrail/looptrail/internal/store"
)

var fileOutcomes = []definition{}

const (
	codeFileMissing = "file_missing"
	// codeFileUnfit is for a name, a folder or metadata that no file can have, and for content that cannot be read as asked.
	codeFileUnfit = "file_unfit"
)

// fileFailure turns an error of the files' store about a parameter into what an outcome returns.
func fileFailure(param string, err error) (outcome.Result, error) {
	_, unfit := errors.AsType[*files.UnfitError](err)
	switch {
	case unfit:
		return failure(codeFileUnfit, "%s: %v", param, err), nil
	case errors.Is(err, files.ErrTooLarge):
		return failure(flow.CodeLimit, "%s: %v", param, err), nil
	case errors.Is(err, files.ErrMissing):
		return failure(codeFileMissing, "%s: %v", param, err), nil
	case errors.Is(err, store.ErrNotFound):
		return failure(codeFileMissing, "%s: the file has been deleted", param), nil
	}
	return outcome.Result{}, err
}

// oneFile finds the file that a parameter's value names.
func (r *Registry) oneFile(ctx context.Context, value any) (*files.File, error) {
	found, err := r.files.Resolve(ctx, value)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, &files.UnfitError{Reason: "it is " + jsonval.Describe(value) + "; give one file, or use a loop_over for several"}
	}
	return found[0], nil
}
