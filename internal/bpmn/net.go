package bpmn

import "slices"

// A net is a process on its way to a list of steps. Elements become nodes (net_build.go), each parallel part is folded
// into one node (net_parallel.go), cycles become Loop Backs (net_loops.go), and what is left is written in order
// (net_order.go). A net is held by the edge that enters it.

type nodeKind int

const (
	passNode      nodeKind = iota // does nothing
	stepNode                      // has one edge, or none if it fails or loops back
	choiceNode                    // takes one edge
	forkNode                      // takes every edge whose condition holds
	portNode                      // one way into a join
	joinNode                      // waits for its ports
	endNode                       // takes the token
	terminateNode                 // takes all tokens of the process
)

type node struct {
	kind nodeKind
	from *element // nil if it stands for nothing in the diagram
	step *step    // of a stepNode or a choiceNode
	out  []*edge

	// again makes another like it. Only end events have it, since each path may as well have its own.
	again func() *node
	// inclusive says that a join waits only for the tokens that can still come.
	inclusive bool
	ports     int // of a join
}

type edge struct {
	to    *node
	flow  *sequenceFlow // nil if it stands for nothing in the diagram
	label string
	when  string
	// doubt says why when is missing or needs a look, as the end of a todo. With neither when nor flow, it is the todo.
	doubt string
	// fallback marks the last edge of a choice, which is taken whatever its own condition says.
	fallback bool
	// usual marks the way on when nothing has interrupted a step.
	usual bool
	// through is a gateway on the way that was exported from a Loop Back.
	through *element
}

func (e *edge) conditional() bool { return e.when != "" || e.doubt != "" }

func leadTo(n *node) []*edge { return []*edge{{to: n}} }

func newEnd() *node { return &node{kind: endNode} }

// chain puts steps before a node.
func chain(from *element, steps []*step, then *node) *node {
	for _, s := range slices.Backward(steps) {
		then = &node{kind: stepNode, from: from, step: s, out: leadTo(then)}
	}
	return then
}

func (n *node) isEnd() bool { return n.kind == endNode || n.kind == terminateNode }

// sameAs reports whether it makes no difference which of two nodes a token comes to.
func (n *node) sameAs(other *node) bool { return n == other || n.isEnd() && n.kind == other.kind }

// become makes a node stand for another.
func (n *node) become(other *node) { *n = node{kind: passNode, from: n.from, out: leadTo(other)} }

// census is the nodes that an edge leads to, directly or not.
type census struct {
	// order has each node before those that it leads to, but for the edges in back.
	order []*node
	in    map[*node][]*edge
	// back holds the edges that close a cycle, with the node that each leaves.
	back map[*edge]*node
}

// survey leads every edge past the nodes that do nothing, and takes a census. Those nodes must form no cycle.
func survey(entry *edge) census {
	c := census{in: map[*node][]*edge{}, back: map[*edge]*node{}}
	open := map[*node]bool{}
	var follow func(from *node, e *edge)
	follow = func(from *node, e *edge) {
		for e.to.kind == passNode {
			onward := e.to.out[0]
			if e.to = onward.to; onward.through != nil {
				e.through = onward.through
			}
		}
		n := e.to
		if c.in[n] = append(c.in[n], e); open[n] {
			c.back[e] = from
		}
		if len(c.in[n]) > 1 {
			return
		}
		open[n] = true
		for _, out := range slices.Backward(n.out) {
			follow(n, out)
		}
		open[n] = false
		c.order = append(c.order, n)
	}
	follow(nil, entry)
	slices.Reverse(c.order)
	return c
}

// idleCycle returns a node from which the flow goes round for ever through nodes that only lead on, or nil.
func idleCycle(nodes []*node) *node {
	walk := map[*node]int{}
	for i, n := range nodes {
		for ; (n.kind == passNode || n.kind == portNode || n.kind == joinNode) && walk[n] == 0; n = n.out[0].to {
			walk[n] = i + 1
		}
		if walk[n] == i+1 {
			return n
		}
	}
	return nil
}
