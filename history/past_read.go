package history

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/looptrail/looptrail/history/flow"
)

// A retry goes through a loop's items in order, so a Past reads pages ahead, and drops what it has left behind.
const (
	pagesAhead = 32
	pastBytes  = 16 << 20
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
	for i, id := range ids {
		if stored[id] == nil {
			return fmt.Errorf("the store has lost the batch %s", id)
		}
		lines, err := store.lines(p.ctx, stored[id])
		if err != nil {
			return err
		}
		p.batches[names[i]], p.held = sortByFlow(lines), p.held+len(lines)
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
