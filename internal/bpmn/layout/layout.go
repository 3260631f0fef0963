// Package layout places the shapes of a process from left to right, and routes its flows at right angles. Nothing
// overlaps, and no flow runs through a shape or a label, though flows may cross. It must not know about XML or workflows.
//
// The graph is cut into chains, each of which gets a stretch of one row. A flow leaves or joins its row only straight
// above or below a node. Nodes are then pushed right until they, and those upright lines, are clear of all before them.
package layout

// Shape is how a node is drawn.
type Shape int

// The shapes. An Activity holds its label; the others have theirs outside.
const (
	Event Shape = iota
	Gateway
	Activity
)

// Point is in pixels, with y downwards.
type Point struct{ X, Y int }

// Box is a rectangle, by its top left corner.
type Box struct{ X, Y, Width, Height int }

func (b Box) centre() Point { return Point{b.X + b.Width/2, b.Y + b.Height/2} }

// Graph is a process or a sub-process. Its edges, apart from those that go Back, must lead to later Nodes, and only a
// Gateway may have several that come in. The first node is the start.
type Graph struct {
	Nodes []*Node
	Edges []*Edge
	End   *Node // where the main line should lead; may be nil
}

// Node is an element. Arrange fills in its boxes.
type Node struct {
	Shape Shape
	Label string
	Inner *Graph // of a sub-process
	Host  *Node  // of a boundary event, which has no label

	Box, LabelBox Box

	out        []*Edge // with those of its boundary events
	in         []*Edge
	boundaries []*Node
	rank       int // the longest way here
	row        int
	placed     bool
	axis       int // how far below the top of its box flows meet it
}

// Edge is a sequence flow. Arrange fills in its points and its label's box.
type Edge struct {
	From, To *Node
	Label    string
	Back     bool // from a Gateway to an earlier one
	Aside    bool // it does not carry its row on, if another can

	Points   []Point
	LabelBox Box

	row    int
	placed bool
}

// source is the node whose row and rank the edge starts from.
func (e *Edge) source() *Node {
	if e.From.Host != nil {
		return e.From.Host
	}
	return e.From
}

// The sizes that modellers use, and the room between things.
const (
	eventSize    = 36
	gatewaySize  = 50
	taskWidth    = 120
	taskHeight   = 80
	gap          = 45
	rowGap       = 30
	labelGap     = 6
	padding      = 30
	boundaryStep = 46
)

// Arrange lays a graph out with its top left corner at a point, and returns the box that it fills.
func Arrange(g *Graph, at Point) Box {
	size, _ := arrange(g)
	g.shift(at)
	return Box{at.X, at.Y, size.X, size.Y}
}

// arrange works from the origin, and returns the graph's size and the height at which its main line runs.
// What is inside a sub-process stays relative to that.
func arrange(g *Graph) (size Point, axis int) {
	nodes := g.connect()
	assignRows(g, nodes)
	for _, n := range nodes {
		n.measure()
	}
	for _, e := range g.Edges {
		e.LabelBox = roomyLabelBox(e.Label)
	}
	width := placeAcross(nodes)
	axes, height := placeDown(g, nodes)
	for _, e := range g.Edges {
		e.route(axes[e.row])
	}
	return Point{width, height}, axes[0]
}

// connect ranks the nodes, and returns those that are not boundary events.
func (g *Graph) connect() (nodes []*Node) {
	for _, e := range g.Edges {
		e.source().out, e.To.in = append(e.source().out, e), append(e.To.in, e)
	}
	for _, n := range g.Nodes {
		if n.Host != nil {
			n.Host.boundaries = append(n.Host.boundaries, n)
			continue
		}
		nodes = append(nodes, n)
		for _, e := range n.out {
			if !e.Back {
				e.To.rank = max(e.To.rank, n.rank+1)
			}
		}
	}
	return nodes
}

func (n *Node) measure() {
	switch {
	case n.Inner != nil:
		inner, axis := arrange(n.Inner)
		width := max(inner.X+2*padding, 2*taskWidth)
		top := labelBox(n.Label, width-2*padding).Height + padding
		n.Inner.shift(Point{(width - inner.X) / 2, top})
		n.Box, n.axis = Box{Width: width, Height: top + inner.Y + padding + labelGap}, top+axis
		return
	case n.Shape == Activity:
		const iconRoom = 2 * 22
		n.Box = Box{Width: taskWidth, Height: max(taskHeight, labelBox(n.Label, taskWidth-2*labelGap-10).Height+iconRoom)}
	case n.Shape == Gateway:
		n.Box, n.LabelBox = Box{Width: gatewaySize, Height: gatewaySize}, roomyLabelBox(n.Label)
	default:
		n.Box, n.LabelBox = Box{Width: eventSize, Height: eventSize}, labelBox(n.Label, narrowLabel)
	}
	n.axis = n.Box.Height / 2
}

func (g *Graph) shift(by Point) {
	move := func(boxes ...*Box) {
		for _, b := range boxes {
			b.X, b.Y = b.X+by.X, b.Y+by.Y
		}
	}
	for _, n := range g.Nodes {
		if move(&n.Box, &n.LabelBox); n.Inner != nil {
			n.Inner.shift(by)
		}
	}
	for _, e := range g.Edges {
		move(&e.LabelBox)
		for i, p := range e.Points {
			e.Points[i] = Point{p.X + by.X, p.Y + by.Y}
		}
	}
}
