// Package drawing turns workflows into BPMN 2.0. Where the token goes is drawn in BPMN's own terms, and all else
// travels in the settings of the element that it concerns. It must not know how a file is read.
package drawing

import (
	"strconv"

	"github.com/looptrail/looptrail/internal/bpmn/layout"
	"github.com/looptrail/looptrail/internal/bpmn/outline"
)

// Namespace is that of the settings.
const Namespace = "urn:looptrail:bpmn:1"

// Part is what follows a step's ID in the id of another of its elements. No step's id has a hyphen.
type Part string

// The parts by which a step's jumps and conditions can be found again.
const (
	Gate    Part = "-if"     // the gateway before a step with an if
	Frame   Part = "-frame"  // the sub-process around a wait or a Split
	Join    Part = "-join"   // the gateway at the end of a Split
	Failure Part = "-failed" // the flow that a gateway takes when it fails
)

// BranchFlow is the flow that holds a branch's condition.
func BranchFlow(index int) Part { return branchPart("branch", index) }

func branchPart(role string, index int) Part { return Part("-" + role + strconv.Itoa(index+1)) }

// ID is the id of a step's own element, or of one of its parts.
func ID(workflow, step string, part Part) string {
	return ProcessID(workflow) + "." + step + string(part)
}

// sheet is a process or a sub-process.
type sheet struct {
	layout.Graph
	shapes []*shape
	arrows []*arrow
}

// shape is an activity, an event or a gateway.
type shape struct {
	layout.Node
	Face
	id       string
	settings outline.Keys
	step     *outline.Step // if the settings are a step's
	inner    *sheet
	host     *shape
	in, out  []*arrow
}

// arrow is a sequence flow. It is loose until it has been led to a shape.
type arrow struct {
	layout.Edge
	id        string
	from, to  *shape
	condition string
	inWords   bool // the condition is no expression
	isDefault bool
	settings  outline.Keys
}

// add draws a shape, and leads arrows to it. It skips those that are nil, which come from nowhere.
func (s *sheet) add(id string, face Face, arrows ...*arrow) *shape {
	added := &shape{Face: face, id: id}
	switch added.Label = face.Name; face.Tag {
	case "startEvent", "endEvent", "intermediateCatchEvent", "boundaryEvent":
		added.Shape = layout.Event
	case "exclusiveGateway", "parallelGateway", "inclusiveGateway":
		added.Shape = layout.Gateway
	default:
		added.Shape = layout.Activity
	}
	s.shapes, s.Nodes = append(s.shapes, added), append(s.Nodes, &added.Node)
	for _, a := range arrows {
		if a != nil {
			a.lead(added)
		}
	}
	return added
}

// leave starts an arrow.
func (s *sheet) leave(from *shape, label string) *arrow {
	a := &arrow{from: from, Edge: layout.Edge{From: &from.Node, Label: Label(label)}}
	s.arrows, s.Edges, from.out = append(s.arrows, a), append(s.Edges, &a.Edge), append(from.out, a)
	return a
}

func (s *sheet) leaveIf(from *shape, label, condition string) *arrow {
	a := s.leave(from, label)
	a.condition = condition
	return a
}

func (s *sheet) leaveOtherwise(from *shape, label string) *arrow {
	a := s.leave(from, label)
	a.isDefault = true
	return a
}

func (a *arrow) lead(to *shape) { a.to, a.To, to.in = to, &to.Node, append(to.in, a) }

// gather makes one arrow of several, through a gateway. It gives nil for none.
func (s *sheet) gather(id, gateway string, arrows []*arrow) *arrow {
	switch len(arrows) {
	case 0:
		return nil
	case 1:
		return arrows[0]
	}
	return s.leave(s.add(id, Face{Tag: gateway}, arrows...), "")
}

// open makes a shape a sub-process, and returns the arrow from its start.
func (s *shape) open() *arrow {
	s.inner = &sheet{}
	s.Inner = &s.inner.Graph
	return s.inner.leave(s.inner.add(s.id+"-start", Face{Tag: "startEvent"}), "")
}

// finish leads the main line to its end, if anything gets there.
func (s *sheet) finish(id string, last *arrow) {
	if last != nil {
		s.End = &s.add(id, Face{Tag: "endEvent"}, last).Node
	}
}

func (s *sheet) countFlows() int {
	count := len(s.arrows)
	for _, drawn := range s.shapes {
		if drawn.inner != nil {
			count += drawn.inner.countFlows()
		}
	}
	return count
}
