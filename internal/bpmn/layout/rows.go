package layout

import (
	"cmp"
	"slices"
)

// rows gives each chain the first row that is free along all its ranks. The main line is row 0, and a flow that
// goes back along it is above.
type rows struct {
	below, above []int         // by rank: how many rows are taken
	remaining    map[*Node]int // the longest way on; one that reaches the end beats any that does not
}

func assignRows(g *Graph, nodes []*Node) {
	r := rows{below: make([]int, len(nodes)), above: make([]int, len(nodes)), remaining: map[*Node]int{g.End: len(nodes)}}
	for _, n := range slices.Backward(nodes) {
		if e := r.onward(n); e != nil {
			r.remaining[n] = r.remaining[e.To] + 1
		}
	}
	for _, n := range nodes {
		if !n.placed {
			r.chain(nil, n)
		}
	}
	for _, e := range g.Edges {
		if !e.placed {
			r.back(e)
		}
	}
}

// onward is the edge along which a node's own row goes on, or nil.
func (r *rows) onward(n *Node) (best *Edge) {
	for _, e := range n.out {
		switch {
		case e.Back, e.From != n:
		case best == nil, best.Aside && !e.Aside, best.Aside == e.Aside && r.remaining[e.To] > r.remaining[best.To]:
			best = e
		}
	}
	return best
}

// chain places an edge, and all that follows it up to a node that has a row. Then it places what branches off, from
// the far end, so that inner blocks lie nearer than those around them.
func (r *rows) chain(e *Edge, n *Node) {
	var (
		edges       []*Edge
		nodes       []*Node
		first, last = n.rank, n.rank
	)
	if e != nil {
		edges, first = append(edges, e), e.source().rank
	}
	for !n.placed {
		nodes, n.placed = append(nodes, n), true
		if e = r.onward(n); e != nil {
			edges, n, last = append(edges, e), e.To, e.To.rank
		}
	}
	if len(nodes) == 1 && len(n.out) == 0 && len(n.in) == 1 && nodes[0] == n {
		n.rank, last = first, first // a lone end fits beside its source
	}
	row := take(r.below, first, last)
	for _, e := range edges {
		e.row, e.placed = row, true
	}
	for _, n := range nodes {
		n.row = row
	}
	for _, n := range slices.Backward(nodes) {
		// The longer the way on from a branch, the sooner it joins the others.
		if n.Shape == Gateway {
			slices.SortStableFunc(n.out, func(a, b *Edge) int { return cmp.Compare(r.remaining[b.To], r.remaining[a.To]) })
		}
		for _, e := range n.out {
			if !e.placed && !e.Back {
				r.chain(e, e.To)
			}
		}
		for _, e := range n.in {
			if e.Back && e.From.placed {
				r.back(e)
			}
		}
	}
}

func (r *rows) back(e *Edge) {
	// A gateway's label needs either its top or its bottom free.
	if e.placed = true; e.From.row == 0 && e.To.row == 0 && len(e.From.out) <= 2 {
		e.row = -1 - take(r.above, e.To.rank, e.From.rank)
	} else {
		e.row = take(r.below, min(e.To.rank, e.From.rank), max(e.To.rank, e.From.rank))
	}
}

func take(taken []int, first, last int) int {
	row := slices.Max(taken[first : last+1])
	for rank := first; rank <= last; rank++ {
		taken[rank] = row + 1
	}
	return row
}
