package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/internal/blob"
	"github.com/looptrail/looptrail/internal/jsonval"
)

const (
	// inlineBudget is how many bytes of parcels one trip through Temporal holds. A turn's are in its marker, and
	// again in the commands that it leads to.
	inlineBudget = 256 << 10
	// usualInline is the size past which a parcel costs less as a blob, which is compressed and written once.
	usualInline = 32 << 10
	// sparingInline is for a history that cannot be started anew.
	sparingInline = 2 << 10
)

// parcel is a structure that the workflow passes on unread: inline, or by reference to the store.
type parcel struct {
	JSON json.RawMessage `json:"json,omitempty"`
	Ref  string          `json:"ref,omitempty"`
}

// luggage gathers what one trip sends by reference, and stores it all at once, before any reference leaves.
// A blob that nothing comes to refer to does no harm, so a local activity may store it.
type luggage struct {
	ctx         context.Context //nolint:containedctx // the interpreter, which loads through it, takes none
	blobs       *blob.Store
	execution   string
	kept        map[string][]byte
	moved       int // bytes kept or loaded
	inline      int // bytes
	inlineLimit int // of one parcel
	err         error
}

func newLuggage(ctx context.Context, blobs *blob.Store, execution string) *luggage {
	return &luggage{ctx: ctx, blobs: blobs, execution: execution, kept: map[string][]byte{}, inlineLimit: usualInline}
}

// Keep implements interp.Blobs.
func (l *luggage) Keep(data []byte) string {
	ref := blob.Ref(l.execution, data)
	l.kept[ref] = data
	l.moved += len(data)
	return ref
}

// Load implements interp.Blobs.
func (l *luggage) Load(ref string) ([]byte, error) {
	if data, ok := l.kept[ref]; ok {
		return data, nil
	}
	data, err := l.blobs.Get(l.ctx, ref)
	l.moved += len(data)
	return data, err
}

// pack leaves its error for commit.
func (l *luggage) pack(structure any) parcel {
	encoded, err := jsonval.Marshal(structure)
	l.err = errors.Join(l.err, err)
	if len(encoded) > l.inlineLimit || l.inline+len(encoded) > inlineBudget {
		return parcel{Ref: l.Keep(encoded)}
	}
	l.inline += len(encoded)
	return parcel{JSON: encoded}
}

func unpack[T any](l *luggage, p parcel) (structure T, err error) {
	if p.Ref != "" {
		if p.JSON, err = l.Load(p.Ref); err != nil {
			return structure, err
		}
	}
	err = json.Unmarshal(p.JSON, &structure)
	return structure, err
}

func (l *luggage) commit() error {
	if l.err != nil || len(l.kept) == 0 {
		return l.err
	}
	err := l.blobs.Put(l.ctx, l.execution, slices.Collect(maps.Values(l.kept))...)
	if err == nil {
		clear(l.kept)
	}
	return err
}
