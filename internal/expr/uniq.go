package expr

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

func uniq(m *machine, args []any) any {
	kept, seen := m.newList(0), map[uint64][]any{}
	for _, item := range args[0].([]any) {
		m.spend(memberWork)
		sum := m.hash(item, 0)
		if !slices.ContainsFunc(seen[sum], func(other any) bool { return m.equal(item, other, 0) }) {
			seen[sum] = m.push(seen[sum], item)
			kept = m.push(kept, item)
		}
	}
	return kept
}

// hash is the same for equal values. It has no random seed, since collisions spend the budget.
func (m *machine) hash(v any, depth int) (sum uint64) {
	m.spend(nodeWork)
	switch v := v.(type) {
	case int:
		return uint64(v)
	case float64:
		if v == math.Trunc(v) && v >= -(1<<63) && v < 1<<63 {
			return uint64(int(v))
		}
		return hashDigits(m.digits(v))
	case json.Number:
		return hashDigits(m.digits(v))
	case string:
		m.spend(len(v) / 2)
		h := fnv.New64a()
		_, _ = h.Write([]byte(v))
		return h.Sum64()
	case bool:
		if v {
			return 1
		}
	case time.Time:
		return uint64(v.UnixNano())
	case time.Duration:
		return uint64(v)
	case []any:
		for _, item := range v {
			sum = mix(sum, m.hash(item, deeper(depth)))
		}
	case map[string]any:
		for _, key := range m.keys(v) {
			sum = mix(mix(sum, m.hash(key, depth)), m.hash(v[key], deeper(depth)))
		}
	}
	return sum
}

// hashDigits is the same however a number is written, and for an int's value it is that int's hash.
func hashDigits(number json.Number) uint64 {
	text, negative := strings.CutPrefix(strings.ToLower(string(number)), "-")
	text, written, _ := strings.Cut(text, "e")
	exponent, _ := strconv.ParseInt(written, 10, 32) // absent gives 0, and out of range a bound
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	var sum uint64
	for _, digit := range []byte(digits) {
		sum = sum*10 + uint64(digit-'0')
	}
	for range min(int(exponent)+len(whole)-len(digits), 20) {
		sum *= 10
	}
	if negative {
		return -sum
	}
	return sum
}

func mix(sum, next uint64) uint64 {
	sum = (sum ^ next ^ next>>32) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29 + 1
}
