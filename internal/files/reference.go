package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/jsonval"
)

// Resolve finds the files that a jsonval value names: a file, its id, or a list of those. Null names none.
// Only the id is believed. It fails with an *UnfitError or ErrMissing.
func (s *Store) Resolve(ctx context.Context, value any) ([]*File, error) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	ids := make([]string, len(list))
	for i, item := range list {
		if ids[i] = field.FileID(item); ids[i] == "" {
			return nil, unfit("%s is not a file; give one from a file field, an event or a file step such as file_list, or its id", jsonval.Describe(item))
		}
	}
	stored, err := s.docs.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	distinct := slices.Collect(maps.Values(stored))
	readable, err := s.readable(ctx, distinct...)
	if err != nil {
		return nil, err
	}
	found := make([]*File, len(ids))
	for i, id := range ids {
		if found[i] = stored[id]; !readable(found[i]) {
			return nil, fmt.Errorf("%w with the id %q; it may have been deleted, or belong to a workflow that is not shared", ErrMissing, id)
		}
	}
	if s.user == "" {
		return found, nil
	}
	return found, s.addUser(ctx, s.user, distinct)
}

// Text reads a whole file of at most limit bytes as text. A byte-order mark decides its encoding, or else the one that
// is named, or else it is UTF-8. It fails with ErrTooLarge, or with an *UnfitError if the file is not such text.
func (s *Store) Text(ctx context.Context, f *File, encoding string, limit int64) (string, error) {
	if f.Size > limit {
		return "", tooLarge(f.Name, limit)
	}
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return "", unfit("%.40q is not an encoding; give one such as windows-1252, shift_jis or utf-16le", encoding)
		}
		if named != unicode.UTF8 { // whose decoder would hide the bytes that are not
			decoder = named.NewDecoder()
		}
	}
	text, err := io.ReadAll(transform.NewReader(s.Reader(ctx, f), unicode.BOMOverride(decoder)))
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(text, 0) >= 0:
		return "", unfit("%q (%s) is not text, or is UTF-16 without a byte-order mark; save it as UTF-8 text, or a sheet as CSV UTF-8", f.Name, f.Type)
	case !utf8.Valid(text):
		return "", unfit("%q (%s) is not UTF-8 text, from line %d; save it as UTF-8, or read it with file_read and an encoding such as windows-1252",
			f.Name, f.Type, firstInvalidLine(string(text)))
	}
	return string(text), nil
}

func firstInvalidLine(text string) (number int) {
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			break
		}
	}
	return number
}
