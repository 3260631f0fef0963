package files

import (
	"context"
	"errors"
	"path"

	"github.com/looptrail/looptrail/internal/store"
)

// ErrNotEmpty means that a folder still holds a file or a folder.
var ErrNotEmpty = errors.New("the folder is not empty")

// folder has its path for its id. The Root has no document.
type folder struct {
	store.Meta `bson:",inline"`
	Parent     string `json:"parent"`
	Sort       string `json:"sort"`
}

// MakeFolder makes a folder and those above it, unless they exist, and returns its clean path.
func (s *Store) MakeFolder(ctx context.Context, typed string) (string, error) {
	clean, err := CleanFolder(typed)
	if err != nil {
		return "", err
	}
	return clean, s.ensure(ctx, clean)
}

func (s *Store) ensure(ctx context.Context, clean string) error {
	var paths []string
	for at := clean; len(at) > len(Root); at = path.Dir(at) {
		paths = append(paths, at)
	}
	known, err := s.folders.GetMany(ctx, paths)
	if err != nil {
		return err
	}
	var missing []*folder
	for _, at := range paths {
		if known[at] == nil {
			missing = append(missing, &folder{Meta: store.Meta{ID: at}, Parent: path.Dir(at), Sort: SortName(path.Base(at))})
		}
	}
	return s.folders.Insert(ctx, missing...)
}

// within makes a write that puts a file in a folder. It makes the folder first, in case of a crash, and again
// afterwards, in case DeleteFolder has just found it empty.
func (s *Store) within(ctx context.Context, clean string, write func() error) error {
	if err := s.ensure(ctx, clean); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	return s.ensure(ctx, clean)
}

// FindFolder returns a folder's clean path. It fails with store.ErrNotFound or an *UnfitError.
func (s *Store) FindFolder(ctx context.Context, typed string) (string, error) {
	clean, err := CleanFolder(typed)
	if err == nil && clean != Root {
		_, err = s.folders.Get(ctx, clean)
	}
	return clean, err
}

// Folders returns a page of the paths of the folders in one, by name.
func (s *Store) Folders(ctx context.Context, clean, cursor string, limit int) (paths []string, next string, err error) {
	found, next, err := s.folders.Range(ctx, store.Query{Index: byParent.Name, Equal: []string{clean}, Cursor: cursor, Limit: limit})
	for _, f := range found {
		paths = append(paths, f.ID)
	}
	return paths, next, err
}

// DeleteFolder removes a folder. It fails with ErrNotEmpty.
func (s *Store) DeleteFolder(ctx context.Context, clean string) error {
	if clean == Root {
		return unfit("the top folder cannot be deleted")
	}
	if err := s.checkEmpty(ctx, clean); err != nil {
		return err
	}
	if err := s.folders.Delete(ctx, clean); err != nil {
		return err
	}
	if err := s.checkEmpty(ctx, clean); err != nil { // something has just arrived
		return errors.Join(err, s.ensure(context.WithoutCancel(ctx), clean))
	}
	return nil
}

func (s *Store) checkEmpty(ctx context.Context, clean string) error {
	inner, _, err := s.Folders(ctx, clean, "", 1)
	if err != nil {
		return err
	}
	held, _, err := s.List(ctx, Filter{Folder: clean, Limit: 1})
	if len(inner)+len(held) > 0 {
		return ErrNotEmpty
	}
	return err
}

// The orders of a list of files.
const (
	ByName = "name"
	Newest = "newest"
	Oldest = "oldest"
)

// Filter selects a page of the files in one folder.
type Filter struct {
	Folder string           // a clean path
	Order  string           // "" is ByName
	Keep   func(*File) bool // nil keeps all
	Cursor string
	Limit  int
}

// List returns a page of files, and the next page's cursor. With Keep, a page may be short and yet have a next.
func (s *Store) List(ctx context.Context, f Filter) (page []*File, next string, err error) {
	q := store.Query{Index: byName.Name, Equal: []string{f.Folder}, Cursor: f.Cursor, Limit: f.Limit}
	if f.Order == Newest || f.Order == Oldest {
		q.Index, q.Descending = byAge.Name, f.Order == Newest
	}
	if f.Keep == nil {
		return s.docs.Range(ctx, q)
	}
	return s.docs.Sift(ctx, q, f.Keep)
}
