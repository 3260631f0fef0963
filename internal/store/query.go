package store

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const defaultLimit = 100

// Query selects a stretch of an index. Strings are ordered by their bytes.
type Query struct {
	Index string   // an Index's Name; "" orders by id
	Equal []string // the values of the index's leading fields, which are strings
	// From and Before, unless nil, bound the next field, which is an integer: From <= it < Before.
	From, Before *int64
	Descending   bool
	Cursor       string // "" for the first page, then what Range returned
	Limit        int    // documents in a page; 0 means 100
}

// key is the value of an indexed field.
type key struct {
	typ    keyType
	text   string
	number int64
}

// value is the key as the databases' libraries take it: nil if the field is absent.
func (k key) value() any {
	switch k.typ {
	case stringKey:
		return k.text
	case integerKey:
		return k.number
	default:
		return nil
	}
}

func keyOf(doc bson.Raw, field string) key {
	v := doc.Lookup(field)
	if text, ok := v.StringValueOK(); ok {
		return key{typ: stringKey, text: text}
	}
	if number, ok := v.AsInt64OK(); ok {
		return key{typ: integerKey, number: number}
	}
	return key{}
}

// span is a Query, checked and resolved for a driver.
type span struct {
	index        Index // without fields for the order by id
	equal        []string
	from, before *int64
	after        []key // one for each of order(); nil on the first page
	descending   bool
	limit        int
}

// order lists the fields that order the span: those that equal leaves free, then the id.
func (s span) order() []string {
	return slices.Concat(s.index.Fields[len(s.equal):], []string{idField})
}

// position is a document's keys in the span's order.
func (s span) position(doc bson.Raw) []key {
	fields := s.order()
	keys := make([]key, len(fields))
	for i, field := range fields {
		keys[i] = keyOf(doc, field)
	}
	return keys
}

// within reports whether the bounds let a value of the first free field in.
func (s span) within(value int64) bool {
	return (s.from == nil || value >= *s.from) && (s.before == nil || value < *s.before)
}

func (c *Collection[T]) scan(ctx context.Context, s span) ([]bson.Raw, error) {
	if s.from != nil && !s.within(*s.from) {
		return nil, nil // MongoDB refuses bounds that cross
	}
	return c.driver.scan(ctx, c.name, s)
}

// Range returns one page, ordered by the index's remaining fields and then by
// id, and the cursor of the next page, which is "" at the end. A cursor is
// URL-safe. Its cost follows the page, not the collection.
func (c *Collection[T]) Range(ctx context.Context, q Query) (docs []*T, next string, err error) {
	s, err := c.span(q)
	if err != nil {
		return nil, "", err
	}
	raws, err := c.scan(ctx, s)
	if err != nil {
		return nil, "", err
	}
	if len(raws) == s.limit {
		raws = raws[:s.limit-1]
		next = cursorAt(raws[len(raws)-1], s)
	}
	docs = make([]*T, len(raws))
	for i, raw := range raws {
		if docs[i], err = c.decode(raw); err != nil {
			return nil, "", err
		}
	}
	return docs, next, nil
}

// Pages yields every page of the query, and none that is empty. It ends after an error. The loop's body may write to
// the collection.
func (c *Collection[T]) Pages(ctx context.Context, q Query) iter.Seq2[[]*T, error] {
	return func(yield func([]*T, error) bool) {
		for page := q; ; {
			docs, next, err := c.Range(ctx, page)
			if err == nil && len(docs) == 0 || !yield(docs, err) || next == "" {
				return
			}
			page.Cursor = next
		}
	}
}

// All yields every document of the query, reading Limit at a time. It ends
// after an error. The loop's body may write to the collection.
func (c *Collection[T]) All(ctx context.Context, q Query) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for docs, err := range c.Pages(ctx, q) {
			if err != nil {
				yield(nil, err)
			}
			for _, doc := range docs {
				if !yield(doc, nil) {
					return
				}
			}
		}
	}
}

func (c *Collection[T]) span(q Query) (span, error) {
	const maxLimit = 1 << 30
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}
	// One document more than the page tells whether there is a next page.
	s := span{equal: q.Equal, from: q.From, before: q.Before, descending: q.Descending, limit: min(q.Limit, maxLimit) + 1}
	if q.Index != "" {
		i := slices.IndexFunc(c.indexes, func(ix Index) bool { return ix.Name == q.Index })
		if i < 0 {
			return span{}, fmt.Errorf("%s has no index %q", c.name, q.Index)
		}
		s.index = c.indexes[i]
	}
	for i := range q.Equal {
		if i >= len(s.index.Fields) || c.types[s.index.Fields[i]] == integerKey {
			return span{}, fmt.Errorf("index %q of %s does not start with %d string fields", q.Index, c.name, len(q.Equal))
		}
	}
	if s.index.listed && len(q.Equal) != len(s.index.Fields)-1 {
		return span{}, fmt.Errorf("index %q of %s starts with a list, so a query must give all its fields but the last", q.Index, c.name)
	}
	if (q.From != nil || q.Before != nil) && c.types[s.order()[0]] != integerKey {
		return span{}, fmt.Errorf("index %q of %s has no integer field to bound after the first %d", q.Index, c.name, len(q.Equal))
	}
	if q.Cursor == "" {
		return s, nil
	}
	var err error
	s.after, err = c.parseCursor(c.unsealed(q.Cursor), s)
	return s, err
}

// cursorAt writes a position as a list: the index's name, then the keys. They
// are bytes, since JSON would mend a string that is not UTF-8.
func cursorAt(doc bson.Raw, s span) string {
	parts := [][]byte{[]byte(s.index.Name)}
	for _, k := range s.position(doc) {
		if k.typ == integerKey {
			k.text = strconv.FormatInt(k.number, 10)
		}
		parts = append(parts, []byte(k.text))
	}
	list, _ := json.Marshal(parts) // bytes always encode
	return base64.RawURLEncoding.EncodeToString(list)
}

func (c *Collection[T]) parseCursor(cursor string, s span) ([]key, error) {
	var parts [][]byte
	fields := s.order()
	list, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(list, &parts) != nil || len(parts) != 1+len(fields) || string(parts[0]) != s.index.Name {
		return nil, ErrCursor
	}
	keys := make([]key, len(fields))
	for i, field := range fields {
		keys[i] = key{typ: c.types[field], text: string(parts[1+i])}
		if keys[i].typ == integerKey {
			if keys[i].number, err = strconv.ParseInt(keys[i].text, 10, 64); err != nil {
				return nil, ErrCursor
			}
		}
	}
	if !s.within(keys[0].number) {
		return nil, ErrCursor
	}
	return keys, nil
}
