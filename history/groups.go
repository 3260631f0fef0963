package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
)

const (
	maxGroups   = 100
	maxReasons  = 5
	maxMessages = 1000 // different ones that are counted in a group
)

// FailureGroup is the items that failed at one step with one code and, for http_status, one status.
type FailureGroup struct {
	Key    string
	Step   string
	Error  flow.Error // of the first
	Varies bool       // their messages differ
	Count  int
	First  flow.ID

	messages map[string]int
}

// Reason is a message that several items of a group share.
type Reason struct {
	Message string
	Count   int
}

// Reasons lists the most frequent messages of a group whose messages differ.
func (g *FailureGroup) Reasons() (reasons []Reason) {
	for message, count := range g.messages {
		if count > 1 && g.Varies {
			reasons = append(reasons, Reason{message, count})
		}
	}
	slices.SortFunc(reasons, func(a, b Reason) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Message, b.Message)) })
	return reasons[:min(len(reasons), maxReasons)]
}

// FailureGroups sorts the failed items of one visit to a loop, the largest group first. others counts those in
// the groups past the hundredth. It reads only the pages that hold a failed item, and those above them.
func (s *Store) FailureGroups(ctx context.Context, execution, visit string) (groups []*FailureGroup, others int, err error) {
	loop, err := s.readerOf(execution).loopAt(ctx, visit)
	if err != nil {
		return nil, 0, err
	}
	byKey := map[string]*FailureGroup{}
	for r, err := range loop.rows(ctx, 0, hasStatus(flow.Failed)) {
		if err != nil {
			return nil, 0, err
		}
		cause, err := loop.cause(ctx, loop.lastPassOf(r), r)
		if err != nil {
			return nil, 0, err
		}
		group := byKey[cause.group()]
		if group == nil {
			group = &FailureGroup{Key: cause.group(), Step: cause.Step, Error: *cause.error(), First: loop.lastPassOf(r), messages: map[string]int{}}
			byKey[group.Key] = group
		}
		group.Count++
		if len(group.messages) < maxMessages || group.messages[cause.Message] > 0 {
			group.messages[cause.Message]++
		}
		group.Varies = group.Varies || cause.Message != group.Error.Message
	}
	groups = slices.SortedFunc(maps.Values(byKey), func(a, b *FailureGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.First.Last().Index, b.First.Last().Index))
	})
	shown := min(len(groups), maxGroups)
	for _, group := range groups[shown:] {
		others += group.Count
	}
	return groups[:shown], others, nil
}
