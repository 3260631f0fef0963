package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// SegmentType is what a segment stands for.
type SegmentType string

// A Linear segment is one scope; the others are one visit to a gateway.
const (
	Linear          SegmentType = "LINEAR"
	ForEachSegment  SegmentType = "FOREACH"
	ParallelSegment SegmentType = "PARALLEL_GATEWAY"
)

// Type tells a scope's first pass from its later ones.
type Type string

// The types of flow.
const (
	Initial  Type = "INITIAL"
	LoopBack Type = "LOOPBACK"
)

// Segment is a node of the Segment Tree. The zero Segment is the empty tree.
type Segment struct {
	ID    string      `json:"id"`
	Type  SegmentType `json:"segmentType"`
	Flows []Flow      `json:"flows"`
}

// Flow is one pass of a scope, or the single flow of a gateway's segment.
type Flow struct {
	ID       string    `json:"id"`
	Type     Type      `json:"flowType"`
	OriginID string    `json:"originID"`
	Children []Segment `json:"childSegments"`
}

// Add returns the tree that also holds id and its ancestors. It leaves s as it is, and shares what did not change.
func (s Segment) Add(id ID) Segment { return s.add(id, 1) }

// add treats s as the LINEAR segment of id's first depth frames.
func (s Segment) add(id ID, depth int) Segment {
	here := id[:depth]
	s.ID, s.Type = here.Segment(), Linear
	s.Flows = upsert(s.Flows, here.Last().Pass, passOf, func(pass Flow) Flow {
		if pass.ID == "" {
			pass = Flow{ID: here.String(), Type: Initial, OriginID: here.Last().Origin(), Children: []Segment{}}
			if here.Last().Pass > 1 {
				pass.Type = LoopBack
			}
		}
		if depth < len(id) {
			pass.Children = upsert(pass.Children, id[:depth+1].Visit(), idOf, func(visit Segment) Segment {
				return visit.addScope(id, depth+1)
			})
		}
		return pass
	})
	return s
}

// addScope treats s as the gateway's segment that holds id's first depth frames.
func (s Segment) addScope(id ID, depth int) Segment {
	here := id[:depth]
	only := Flow{ID: here.Visit(), Type: Initial, OriginID: here.Last().Origin()}
	if len(s.Flows) > 0 {
		only = s.Flows[0]
	}
	descend := func(scope Segment) Segment { return scope.add(id, depth) }
	if here.Last().Gateway == ForEach {
		only.Children = upsert(only.Children, here.Last().Index, indexOf, descend)
		return Segment{ID: only.ID, Type: ForEachSegment, Flows: []Flow{only}}
	}
	only.Children = upsert(only.Children, here.Segment(), idOf, descend)
	return Segment{ID: only.ID, Type: ParallelSegment, Flows: []Flow{only}}
}

// upsert copies a sorted list, with change applied to the element that has key, or to a new zero element in its place.
func upsert[T any, K cmp.Ordered](list []T, key K, keyOf func(T) K, change func(T) T) []T {
	at, found := slices.BinarySearchFunc(list, key, func(element T, key K) int { return cmp.Compare(keyOf(element), key) })
	if !found {
		var zero T
		return slices.Concat(list[:at], []T{change(zero)}, list[at:])
	}
	list = slices.Clone(list)
	list[at] = change(list[at])
	return list
}

func idOf(s Segment) string { return s.ID }

func passOf(f Flow) int {
	pass, _ := strconv.Atoi(f.ID[strings.LastIndexByte(f.ID, '(')+1 : len(f.ID)-1])
	return pass
}

func indexOf(s Segment) int {
	index, _ := strconv.Atoi(s.ID[strings.LastIndexByte(s.ID, '_')+1:])
	return index
}
