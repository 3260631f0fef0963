package history

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
)

const (
	faultRunes = 200 // of a message that a row keeps
	maxGroups  = 100
)

// fault is as much of a failed event as a list of items needs.
type fault struct {
	Seq     int    `json:"seq"`
	Step    string `json:"step,omitempty"`
	Code    string `json:"code"`
	Answer  string `json:"answer,omitempty"` // the status of an http_status
	Message string `json:"message"`
}

// answerInMessage finds the status where the output cannot: that may be too large to be in the event.
var answerInMessage = regexp.MustCompile(` was answered with (\d{3})\b`)

func faultOf(e *entry) *fault {
	f := &fault{Seq: e.Seq, Step: e.Step, Code: cut(e.Error.Code, faultRunes), Message: cut(e.Error.Message, faultRunes)}
	if f.Code == flow.CodeHTTPStatus {
		if found := answerInMessage.FindStringSubmatch(e.Error.Message); found != nil {
			f.Answer = found[1]
		}
	}
	return f
}

func cut(text string, runes int) string {
	for at := range text {
		if runes--; runes < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// cause is why an item failed, with the step at fault if there is one. It is nil if the item did not fail.
func (r *row) cause() *fault {
	if end, step := r.Fault, r.StepFault; end != nil && step != nil && step.Seq == end.Seq-1 && step.Message == end.Message {
		return step
	}
	return r.Fault
}

func (f *fault) group() string { return f.Step + ":" + f.Answer + ":" + f.Code }

func (f *fault) error() *flow.Error { return &flow.Error{Code: f.Code, Message: f.Message} }

// FailureGroup is the items that failed at one step with one code and, for http_status, one status.
type FailureGroup struct {
	Key    string
	Step   string
	Error  flow.Error // of the first
	Varies bool       // their messages differ
	Count  int
	First  flow.ID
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
		cause := r.cause()
		group := byKey[cause.group()]
		if group == nil {
			group = &FailureGroup{Key: cause.group(), Step: cause.Step, Error: *cause.error(), First: loop.lastPassOf(r)}
			byKey[group.Key] = group
		}
		group.Count++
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
