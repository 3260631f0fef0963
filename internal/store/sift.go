package store

import (
	"cmp"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const (
	// SiftBudget is how many documents one call of Sift looks at, unless its page is larger.
	SiftBudget = 4000
	// siftBatch is how many it reads at a time, once a page's worth has not been enough.
	siftBatch = 500
)

// Sift is Range over the documents that keep accepts. It gives up after SiftBudget, so a page may be short, or
// empty, and yet have a next.
//
// Each of others is a further Equal of the same length, whose stretch of the index is merged in. A document that
// is in several comes once.
func (c *Collection[T]) Sift(ctx context.Context, q Query, keep func(*T) bool, others ...[]string) (docs []*T, next string, err error) {
	s, err := c.span(q)
	if err != nil {
		return nil, "", err
	}
	page, equals := s.limit-1, append([][]string{q.Equal}, others...)
	var last, lastKept bson.Raw
	for seen := 0; ; s.after, s.limit = s.position(last), siftBatch {
		raws, err := c.merge(ctx, s, equals)
		if err != nil {
			return nil, "", err
		}
		for _, raw := range raws {
			if seen++; seen > max(SiftBudget, page) {
				return docs, c.sealed(cursorAt(last, s)), nil
			}
			switch doc, err := c.decode(raw); {
			case err != nil:
				return nil, "", err
			case !keep(doc):
			case len(docs) == page: // A cursor can be decoded, so it does not tell of what was passed over.
				return docs, cursorAt(lastKept, s), nil
			default:
				docs, lastKept = append(docs, doc), raw
			}
			last = raw
		}
		if len(raws) < s.limit {
			return docs, "", nil
		}
	}
}

// merge reads the span with each of equals, and returns the first of all their documents.
func (c *Collection[T]) merge(ctx context.Context, s span, equals [][]string) ([]bson.Raw, error) {
	type found struct {
		at  []key
		doc bson.Raw
	}
	compare := func(a, b found) int {
		if s.descending {
			a, b = b, a
		}
		return slices.CompareFunc(a.at, b.at, func(a, b key) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text)) })
	}
	var first []found
	for _, s.equal = range equals {
		raws, err := c.scan(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, raw := range raws {
			first = append(first, found{s.position(raw), raw})
		}
		slices.SortFunc(first, compare)
		first = slices.CompactFunc(first, func(a, b found) bool { return compare(a, b) == 0 })
		first = first[:min(len(first), s.limit)]
	}
	raws := make([]bson.Raw, len(first))
	for i, f := range first {
		raws[i] = f.doc
	}
	return raws, nil
}
