package layout

import (
	"cmp"
	"maps"
	"slices"
)

// span is the rows that a node and its upright lines touch.
func (n *Node) span() (top, bottom int) {
	top, bottom = n.row, n.row
	for _, e := range slices.Concat(n.in, n.out) {
		top, bottom = min(top, e.row), max(bottom, e.row)
	}
	return top, bottom
}

// placeAcross sets every X, and returns the width.
func placeAcross(nodes []*Node) (width int) {
	free := map[int]int{} // by row: where the next thing may start
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b *Node) int { return cmp.Compare(a.rank, b.rank) }) {
		// A label may reach into the gaps on either side.
		half := max(n.Box.Width/2, n.LabelBox.Width/2-gap/3)
		line := 0 // how far right of the centre its leftmost upright line is
		if len(n.boundaries) > 0 {
			line = n.Box.Width/2 - padding - (len(n.boundaries)-1)*boundaryStep
		}
		centre := max(free[n.row]+half, n.LabelBox.Width/2)
		top, bottom := n.span()
		for row := top; row <= bottom; row++ {
			centre = max(centre, free[row]-line)
		}
		for _, e := range n.out {
			if e.Back {
				centre = max(centre, free[e.row]+e.LabelBox.Width)
			}
		}

		n.Box.X, n.LabelBox.X = centre-n.Box.Width/2, centre-n.LabelBox.Width/2
		for i, b := range n.boundaries { // the first has the nearest row, so it is on the right
			b.Box = Box{X: n.Box.X + n.Box.Width - padding - i*boundaryStep - eventSize/2, Width: eventSize, Height: eventSize}
		}
		for row := top; row <= bottom; row++ {
			free[row] = centre + half + gap
		}
		width = max(width, centre+max(n.Box.Width, n.LabelBox.Width)/2)
		n.placeFlowLabels(free)
	}
	return width
}

// placeFlowLabels puts each label where its flow leaves the node. Those that go on start level, and so do their targets.
func (n *Node) placeFlowLabels(free map[int]int) {
	start, widest := n.Box.X+n.Box.Width, 0
	for _, e := range n.out {
		if e.row == n.row && e.LabelBox.Height > lineHeight { // it would reach the node's own label
			start = max(start, n.LabelBox.X+n.LabelBox.Width)
		}
		if !e.Back && e.From == n {
			widest = max(widest, e.LabelBox.Width)
		}
	}
	for _, e := range n.out {
		switch {
		case e.Back:
			e.LabelBox.X = n.Box.centre().X - labelGap - e.LabelBox.Width
		case e.From != n:
			e.LabelBox.X = e.From.Box.centre().X + labelGap
			free[e.row] = max(free[e.row], e.LabelBox.X+e.LabelBox.Width+3*labelGap)
		default:
			e.LabelBox.X = start + labelGap
			free[e.row] = max(free[e.row], start+widest+4*labelGap)
		}
	}
}

// labelAbove reports on which side of its shape a node's label is.
func (n *Node) labelAbove() bool {
	top, _ := n.span()
	return n.Shape == Gateway && top == n.row
}

// placeDown sets every Y, and returns the line along which each row runs, and the height.
func placeDown(g *Graph, nodes []*Node) (axes map[int]int, height int) {
	above, below := map[int]int{}, map[int]int{}
	for _, e := range g.Edges {
		above[e.row] = max(above[e.row], e.LabelBox.Height+labelGap)
	}
	for _, n := range nodes {
		up, down := n.axis, n.Box.Height-n.axis
		switch {
		case len(n.boundaries) > 0:
			down += eventSize / 2
		case n.LabelBox.Height == 0:
		case n.labelAbove():
			up += labelGap + n.LabelBox.Height
		default:
			down += labelGap + n.LabelBox.Height
		}
		above[n.row], below[n.row] = max(above[n.row], up), max(below[n.row], down)
	}
	axes, height = map[int]int{}, -rowGap
	for _, row := range slices.Sorted(maps.Keys(above)) {
		axes[row] = height + rowGap + above[row]
		height = axes[row] + below[row]
	}
	for _, n := range nodes {
		n.Box.Y = axes[n.row] - n.axis
		if n.LabelBox.Y = n.Box.Y + n.Box.Height + labelGap; n.labelAbove() {
			n.LabelBox.Y = n.Box.Y - labelGap - n.LabelBox.Height
		}
		for _, b := range n.boundaries {
			b.Box.Y = n.Box.Y + n.Box.Height - eventSize/2
		}
		if n.Inner != nil {
			n.Inner.shift(Point{n.Box.X, n.Box.Y})
		}
	}
	return axes, height
}

// route draws the edge along its row, which runs at y.
func (e *Edge) route(y int) {
	if from := e.From.Box; e.source().row == e.row {
		e.Points = []Point{{from.X + from.Width, y}}
	} else {
		e.Points = []Point{facing(from, y), {from.centre().X, y}}
	}
	if to := e.To.Box; e.To.row == e.row {
		e.Points = append(e.Points, Point{to.X, y})
	} else {
		e.Points = append(e.Points, Point{to.centre().X, y}, facing(to, y))
	}
	e.LabelBox.Y = y - labelGap - e.LabelBox.Height
}

// facing is the middle of a box's top or bottom, whichever is towards y.
func facing(b Box, y int) Point {
	if y < b.Y {
		return Point{b.centre().X, b.Y}
	}
	return Point{b.centre().X, b.Y + b.Height}
}
