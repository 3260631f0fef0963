package history

import (
	"context"
	"errors"
	"iter"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/store"
)

// TreePageFlows is the most passes that one page of a tree adds.
const TreePageFlows = 5000

// Tree returns an execution's Segment Tree. A large one comes in pages: each is a tree of its own, with the next
// flows in depth-first order and their ancestors.
func (s *Store) Tree(ctx context.Context, execution, cursor string) (tree flow.Segment, next string, err error) {
	walk := treeWalk{pageSet: s.pagesOf(execution)}
	var from flow.ID
	if cursor != "" {
		if from, err = flow.Parse(cursor); err != nil {
			return tree, "", store.ErrCursor
		}
	}
	switch err := walk.scope(ctx, flow.Root(), from); {
	case errors.Is(err, errPageFull):
		next = walk.next.String()
	case err != nil:
		return tree, "", err
	}
	if len(walk.flows) == 0 {
		return flow.Segment{ID: flow.Root().Segment(), Type: flow.Linear, Flows: []flow.Flow{}}, "", nil
	}
	return flow.Tree(walk.flows), next, nil
}

var errPageFull = errors.New("the page is full")

type treeWalk struct {
	*pageSet
	flows []flow.ID
	next  flow.ID
}

// scope collects the flows of id's scope and all inside it. If from is set, it lies in that scope, and is the
// first flow to collect.
func (w *treeWalk) scope(ctx context.Context, id, from flow.ID) error {
	r, err := w.row(ctx, id)
	if r == nil {
		return err
	}
	first := 1
	if from != nil {
		first = from[len(id)-1].Pass
	}
	for number := first; number <= r.LastPass; number, from = number+1, nil {
		if len(from) == len(id) {
			from = nil
		}
		if err := w.flow(ctx, id.InPass(number), from); err != nil {
			return err
		}
	}
	return nil
}

// flow collects one pass and all inside it. If from is set, it lies inside.
func (w *treeWalk) flow(ctx context.Context, id, from flow.ID) error {
	p, err := w.pass(ctx, id)
	if p == nil {
		return err
	}
	if from == nil {
		if len(w.flows) == TreePageFlows {
			w.next = id
			return errPageFull
		}
		w.flows = append(w.flows, id)
	}
	for _, origin := range p.Origins {
		start := flow.FrameAt(origin)
		if from != nil {
			if start = from[len(id)]; origin != start.Origin() {
				continue
			}
		}
		for member, err := range w.members(ctx, id, start) {
			if err != nil {
				return err
			}
			if err := w.scope(ctx, member, from); err != nil {
				return err
			}
			from = nil
		}
		from = nil
	}
	return nil
}

// members yields the first pass of each scope that id opened at start's gateway, in order, beginning with start's.
func (ps *pageSet) members(ctx context.Context, id flow.ID, start flow.Frame) iter.Seq2[flow.ID, error] {
	visit := id.Enter(start).Visit()
	return func(yield func(flow.ID, error) bool) {
		tally, err := ps.tally(ctx, visit)
		for number := start.Index / rowsPerPage; err == nil && number <= tally.Last/rowsPerPage; number++ {
			var p *page
			if p, err = ps.page(ctx, pageKey{visit, number}); err != nil {
				break
			}
			at, _ := p.findRow(start)
			for _, r := range p.Rows[at:] {
				frame := flow.Frame{Gateway: start.Gateway, Step: start.Step, Branch: r.Branch, Index: r.Index, Pass: 1}
				if !yield(id.Enter(frame), nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
