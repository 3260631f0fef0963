package history

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/looptrail/looptrail/history/flow"
)

// A retry goes through a loop's items in order, so a Past reads ahead, and drops what it has left behind.
const (
	pagesAhead   = 32
	batchesAhead = 16
	readsAtOnce  = 4
	pastBytes    = 16 << 20
)

type linesByFlow map[string][][]byte

func (p *Past) row(id flow.ID) (*row, error) {
	key := rowPage(id)
	if p.pages.loaded[key] == nil && p.pages.loaded[pageKey{key.segment, key.number - 1}] != nil {
		if err := p.pages.load(p.ctx, key, pagesAhead); err != nil {
			return nil, err
		}
	}
	return p.pages.row(p.ctx, id)
}

// readAhead reads the batch that ends a scope, if it is not at hand, along with those that end the next ones.
func (p *Past) readAhead(id flow.ID, r *row) error {
	if name := r.lastBatch(); name == "" || p.batches[name] != nil {
		return nil
	}
	var names []string
	for key := rowPage(id); p.pages.loaded[key] != nil; key.number++ {
		for _, next := range p.pages.loaded[key].Rows {
			if name := next.lastBatch(); name != "" && next.Index >= r.Index && len(names) < batchesAhead && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return p.read(names)
}

// lastBatch is "" unless the row itself lists the scope's last pass.
func (r *row) lastBatch() string {
	if at, found := findPass(r.Passes, r.LastPass); found && len(r.Passes[at].Batches) > 0 {
		return slices.Max(r.Passes[at].Batches)
	}
	return ""
}

// read has all these batches at hand when it returns.
func (p *Past) read(names []string) error {
	isHeld := func(name string) bool { return p.batches[name] != nil }
	if !slices.ContainsFunc(names, func(name string) bool { return !isHeld(name) }) {
		return nil
	}
	store, execution := p.pages.store, p.pages.execution
	if p.held > pastBytes {
		p.pages, p.batches, p.held = store.pagesOf(execution), map[string]linesByFlow{}, 0
	}
	names = slices.DeleteFunc(slices.Clone(names), isHeld)
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = batchID(execution, name)
	}
	stored, err := store.batches.GetMany(p.ctx, ids)
	if err != nil {
		return err
	}
	sorted, sizes := make([]linesByFlow, len(names)), make([]int, len(names))
	var reads errgroup.Group
	reads.SetLimit(readsAtOnce)
	for i, id := range ids {
		reads.Go(func() error {
			if stored[id] == nil {
				return fmt.Errorf("the store has lost the batch %s", id)
			}
			lines, err := store.lines(p.ctx, stored[id])
			sorted[i], sizes[i] = sortByFlow(lines), len(lines)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	for i, name := range names {
		p.batches[name], p.held = sorted[i], p.held+sizes[i]
	}
	return nil
}

func sortByFlow(lines []byte) linesByFlow {
	byFlow := make(linesByFlow, bytes.Count(lines, []byte("\n"))/4)
	for line := range bytes.Lines(lines) {
		flowID := textAfter(line, `"flowID":"`)
		byFlow[flowID] = append(byFlow[flowID], line)
	}
	return byFlow
}
