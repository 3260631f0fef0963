package expr

import (
	"cmp"
	"encoding/json"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/looptrail/looptrail/internal/jsonval"
)

// equal compares numbers by value, and lists and objects by what they hold. Different kinds are unequal.
func (m *machine) equal(a, b any, depth int) bool {
	m.spend(1)
	switch x := a.(type) {
	case nil, bool:
		return a == b
	case string:
		y, ok := b.(string)
		if !ok || len(x) != len(y) {
			return false
		}
		m.scan(x)
		return x == y
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, func(p, q any) bool { return m.equal(p, q, deeper(depth)) })
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && len(x) == len(y) && m.equalMembers(x, y, deeper(depth))
	case *time.Location:
		y, ok := b.(*time.Location)
		return ok && x.String() == y.String()
	case int:
		if y, ok := b.(int); ok {
			return x == y
		}
	}
	return kindOf(a) == kindOf(b) && m.compare(a, b) == 0
}

// equalMembers goes in key order, so that it spends the same budget every time.
func (m *machine) equalMembers(a, b map[string]any, depth int) bool {
	for _, key := range m.keys(a) {
		if other, ok := b[key]; !ok || !m.equal(a[key], other, depth) {
			return false
		}
	}
	return true
}

// compare orders two numbers, texts, times or durations.
func (m *machine) compare(a, b any) int {
	if k := kindOf(a); k == kindOf(b) {
		switch k {
		case aNumber:
			return m.compareNumbers(a, b)
		case aText:
			x, y := a.(string), b.(string)
			m.spend(min(len(x), len(y)) / bytesPerWork)
			return strings.Compare(x, y)
		case aTime:
			return a.(time.Time).Compare(b.(time.Time))
		case aDuration:
			return cmp.Compare(a.(time.Duration), b.(time.Duration))
		}
	}
	panic(mismatch("cannot compare "+describe(a)+" with "+describe(b), a, b))
}

// compareNumbers never rounds an integer.
func (m *machine) compareNumbers(a, b any) int {
	switch x := a.(type) {
	case int:
		switch y := b.(type) {
		case int:
			return cmp.Compare(x, y)
		case float64:
			return compareMixed(x, y)
		}
	case float64:
		switch y := b.(type) {
		case int:
			return -compareMixed(y, x)
		case float64:
			return cmp.Compare(x, y)
		}
	}
	x, y := m.digits(a), m.digits(b)
	return jsonval.CompareNumbers(x, y)
}

func (m *machine) digits(number any) json.Number {
	text, err := jsonval.Text(number)
	if err != nil {
		panic(fault(err.Error()))
	}
	m.spend(callWork + len(text))
	return json.Number(text)
}

func compareMixed(n int, f float64) int {
	switch {
	case f >= 1<<63:
		return -1
	case f < -(1 << 63):
		return 1
	}
	whole, fraction := math.Modf(f)
	return cmp.Or(cmp.Compare(n, int(whole)), cmp.Compare(0, fraction))
}

func sortWork(length int) int { return 2 * length * bits.Len(uint(length)) }

// sorted orders items by their keys. Items with equal keys keep their order.
func (m *machine) sorted(items, keys []any, order any) []any {
	sign := 1
	switch order {
	case "asc":
	case "desc":
		sign = -1
	default:
		panic(faultf(`%s is not an order; write "asc" or "desc"`, describe(order)))
	}
	m.spend(sortWork(len(items)))
	list := m.newList(len(items))
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int { return cmp.Or(sign*m.compare(keys[i], keys[j]), i-j) })
	for _, place := range places {
		list = append(list, items[place])
	}
	return list
}
