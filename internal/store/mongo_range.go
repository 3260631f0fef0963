package store

import (
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// indexRange is a span as MongoDB takes it.
type indexRange struct {
	hint, sort, filter bson.D
	// min and max, inclusive and exclusive, bound whole index keys, which no filter can express: the server
	// seeks to the page and leaves the planner no choice.
	min, max bson.D
}

func indexRangeOf(s span) indexRange {
	direction := 1
	if s.descending {
		direction = -1
	}
	r := indexRange{hint: indexKeys(s.index, 1), sort: indexKeys(s.index, direction), filter: bson.D{}}
	equal := bson.D{}
	for i, value := range s.equal {
		equal = append(equal, bson.E{Key: s.index.Fields[i], Value: value})
	}
	if s.index.listed {
		// The order of a multikey index serves a sort only if a filter fixes the list's value.
		r.sort, r.filter = r.sort[len(equal):], slices.Concat(equal, lastFieldFilter(s))
		return r
	}
	r.min, r.max = equal, slices.Clone(equal)
	for i, field := range s.order() {
		low, high := keyBounds(s, i)
		r.min, r.max = append(r.min, bson.E{Key: field, Value: low}), append(r.max, bson.E{Key: field, Value: high})
	}
	return r
}

// keyBounds gives what min and max hold for the i-th field of the span's order.
func keyBounds(s span, i int) (low, high any) {
	low, high = bson.MinKey{}, bson.MaxKey{}
	if s.from != nil && i == 0 {
		low = *s.from
	}
	if s.before != nil {
		if high = (bson.MinKey{}); i == 0 {
			high = *s.before
		}
	}
	switch {
	case s.after == nil:
	case s.descending:
		high = s.after[i].value()
	case i == len(s.after)-1:
		low = s.after[i].text + "\x00" // the least id after it
	default:
		low = s.after[i].value()
	}
	return low, high
}

// lastFieldFilter selects the rest of a span that only one field and the id order.
func lastFieldFilter(s span) bson.D {
	field := s.order()[0]
	var all bson.A
	compare := func(field, operator string, value any) bson.M { return bson.M{field: bson.M{operator: value}} }
	if s.from != nil {
		all = append(all, compare(field, "$gte", *s.from))
	}
	if s.before != nil {
		all = append(all, compare(field, "$lt", *s.before))
	}
	if s.after != nil {
		onward, passed := "$gte", "$lte"
		if s.descending {
			onward, passed = passed, onward
		}
		// $nor, because the planner would split an $or and sort the halves.
		at := s.after[0].value()
		tied := bson.M{field: at, idField: bson.M{passed: s.after[1].text}}
		all = append(all, compare(field, onward, at), bson.M{"$nor": bson.A{tied}})
	}
	if all == nil {
		return nil
	}
	return bson.D{{Key: "$and", Value: all}}
}
