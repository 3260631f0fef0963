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
func (s Segment) Add(id ID) Segment { return insertion{id: id, shared: true}.intoScope(s, 1) }

// Tree is what adding each of ids to the empty tree gives, without the copying.
func Tree(ids []ID) Segment {
	var tree Segment
	for _, id := range ids {
		tree = insertion{id: id}.intoScope(tree, 1)
	}
	return tree
}

type insertion struct {
	id     ID
	shared bool // others hold the tree, so its lists are copied before they change
}

// intoScope treats s as the LINEAR segment of the id's first depth frames.
func (in insertion) intoScope(s Segment, depth int) Segment {
	here := in.id[:depth]
	s.ID, s.Type = here.Segment(), Linear
	s.Flows = upsert(s.Flows, in.shared, here.Last().Pass, passOf, func(pass Flow) Flow {
		if pass.ID == "" {
			pass = Flow{ID: here.String(), Type: Initial, OriginID: here.Last().Origin(), Children: []Segment{}}
			if here.Last().Pass > 1 {
				pass.Type = LoopBack
			}
		}
		if depth < len(in.id) {
			pass.Children = upsert(pass.Children, in.shared, in.id[:depth+1].Visit(), idOf, func(visit Segment) Segment {
				return in.intoVisit(visit, depth+1)
			})
		}
		return pass
	})
	return s
}

// intoVisit treats s as the gateway's segment that holds the id's first depth frames.
func (in insertion) intoVisit(s Segment, depth int) Segment {
	here := in.id[:depth]
	only := Flow{ID: here.Visit(), Type: Initial, OriginID: here.Last().Origin()}
	if len(s.Flows) > 0 {
		only = s.Flows[0]
	}
	descend := func(scope Segment) Segment { return in.intoScope(scope, depth) }
	if here.Last().Gateway == ForEach {
		only.Children = upsert(only.Children, in.shared, here.Last().Index, indexOf, descend)
		return Segment{ID: only.ID, Type: ForEachSegment, Flows: []Flow{only}}
	}
	only.Children = upsert(only.Children, in.shared, here.Segment(), idOf, descend)
	return Segment{ID: only.ID, Type: ParallelSegment, Flows: []Flow{only}}
}

// upsert applies change to the element of a sorted list that has key, or to a new zero element in its place.
func upsert[T any, K cmp.Ordered](list []T, shared bool, key K, keyOf func(T) K, change func(T) T) []T {
	if shared {
		list = slices.Clone(list)
	}
	at, found := slices.BinarySearchFunc(list, key, func(element T, key K) int { return cmp.Compare(keyOf(element), key) })
	if !found {
		var zero T
		list = slices.Insert(list, at, zero)
	}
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
