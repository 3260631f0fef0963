package bpmn

import (
	"slices"
	"strconv"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/bpmn/drawing"
)

// insertAll finds a place for the steps that were added or pasted in a modeller, and reports whether it could.
func (r *restorer) insertAll(added []*keptStep) bool {
	for _, s := range added {
		if len(s.element.in) == 0 || len(s.element.out) > 1 {
			return false
		}
	}
	// A step is placed by its neighbours, which may be new as well.
	for _, find := range []func(*element) (stepList, int, bool){r.besideNeighbour, r.onPath} {
		for left := 0; left != len(added); {
			left = len(added)
			added = slices.DeleteFunc(added, func(s *keptStep) bool {
				list, at, found := r.besideNeighbour(s.element)
				if !found {
					list, at, found = find(s.element)
				}
				if found {
					s.list = list
					s.SetText("id", r.freeID(s.Text("id")))
					r.keep(s, at)
				}
				return found
			})
		}
	}
	return len(added) == 0
}

func (r *restorer) freeID(wanted string) string {
	id := wanted
	for n := 2; r.steps[id] != nil; n++ {
		id = wanted[:min(len(wanted), 58)] + "_" + strconv.Itoa(n)
	}
	return id
}

func (r *restorer) at(s *keptStep, offset int) (stepList, int, bool) {
	return s.list, slices.Index(r.lists[s.list], s) + offset, true
}

// besideNeighbour places an element next to the step that it directly follows or leads to.
func (r *restorer) besideNeighbour(e *element) (list stepList, at int, found bool) {
	in := e.in[0]
	before := r.stepAt[in.from]
	if before != nil && in.from == r.exit(before) && !in.from.is("exclusiveGateway") {
		return r.at(before, 1)
	}
	if len(e.out) > 0 {
		if after := r.entered(e.out[0].to); after != nil {
			return r.at(after, 0)
		}
	}
	if before != nil {
		for i := range before.List("branches") {
			if in.id == drawing.ID(r.name, before.Text("id"), drawing.BranchFlow(i)) {
				return stepList{before.Text("id"), i + 1}, 0, true
			}
		}
	}
	return stepList{}, 0, false
}

// onPath places an element between merging gateways: before the step that it leads to, or else last in its scope.
func (r *restorer) onPath(e *element) (list stepList, at int, found bool) {
	if len(e.out) > 0 {
		if after := r.entered(pastMerges(e.out[0].to)); after != nil {
			return r.at(after, 0)
		}
	}
	for range maxMerges {
		if e.host != nil {
			e = e.host
		} else if len(e.in) > 0 {
			e = e.in[0].from
		}
		if s := r.stepAt[e]; s != nil {
			list = s.list
			for range len(r.steps) {
				if holder := r.steps[list.holder]; holder != nil && holder.Text("type") == flow.TypeConditionalSplit {
					list = holder.list
				}
			}
			return list, len(r.lists[list]), true
		}
	}
	return stepList{}, 0, false
}
