package files

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/looptrail/looptrail/internal/api"
)

// ErrKept means that a folder may be read, but not added to.
var ErrKept = errors.New("the folder belongs to a workflow, and adding to it needs the level run there")

// Keeper names the workflow that gets what a person adds to a folder, which need not exist, or "" if that is common
// to all. It is whichever used the folder first, of people and the workflows that the person may run, so nobody who
// comes later can open a folder up. If they may only view those that used it, it names one and fails with ErrKept.
func (s *Store) Keeper(ctx context.Context, typed string) (string, error) {
	clean, err := CleanFolder(typed)
	if err != nil {
		return "", err
	}
	paths := pathsUpFrom(clean)
	known, err := s.folders.GetMany(ctx, paths)
	if err != nil {
		return "", err
	}
	for _, at := range paths {
		if known[at] == nil {
			continue
		}
		users := known[at].Workflows
		runnable, err := s.among(ctx, api.LevelRun, users...)
		if err != nil {
			return "", err
		}
		if first := slices.IndexFunc(users, runnable.Has); first >= 0 {
			return users[first], nil
		}
		viewable, err := s.among(ctx, api.LevelView, users...)
		if err != nil {
			return "", err
		}
		if first := slices.IndexFunc(users, viewable.Has); first >= 0 {
			return users[first], ErrKept
		}
	}
	return "", nil
}

// pathsUpFrom lists a folder and those above it, nearest first, without the Root.
func pathsUpFrom(clean string) (paths []string) {
	for at := clean; at != Root; at = path.Dir(at) {
		paths = append(paths, at)
	}
	return paths
}
