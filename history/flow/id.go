// Package flow says where in an execution something happened: flowIDs, events and the Segment Tree.
// It is a leaf, and knows nothing of stores, Temporal or definitions.
package flow

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Gateway is a kind of step that opens scopes.
type Gateway string

// The gateways that open scopes, as a flowID spells them.
const (
	ForEach  Gateway = "for_each"
	Parallel Gateway = "parallel_gateway"
)

// Frame is one scope and one pass of it. The root's frame has only a Pass.
type Frame struct {
	Gateway Gateway
	Step    string
	Branch  string // under Parallel
	Index   int    // under ForEach
	Pass    int
}

// FrameAt is the first pass of the first scope that the gateway with this originID could open.
func FrameAt(origin string) Frame {
	gateway, step, _ := strings.Cut(origin, ":")
	return Frame{Gateway: Gateway(gateway), Step: step, Pass: 1}
}

// Origin is the frame's originID.
func (f Frame) Origin() string {
	if f.Gateway == "" {
		return "trigger"
	}
	return string(f.Gateway) + ":" + f.Step
}

// Name tells the frame's scope from its siblings.
func (f Frame) Name() string {
	switch f.Gateway {
	case ForEach:
		return "iteration_" + strconv.Itoa(f.Index)
	case Parallel:
		return f.Branch
	default:
		return "root"
	}
}

// ID is a flowID: the frames from the root inwards. Its methods never change it.
type ID []Frame

// Root is the flow in which every execution starts.
func Root() ID { return ID{{Pass: 1}} }

// Iteration is the first pass of one iteration of the Loop Over step.
func (id ID) Iteration(step string, index int) ID {
	return id.Enter(Frame{Gateway: ForEach, Step: step, Index: index, Pass: 1})
}

// Branch is the first pass of one branch of the Split step.
func (id ID) Branch(step, branch string) ID {
	return id.Enter(Frame{Gateway: Parallel, Step: step, Branch: branch, Pass: 1})
}

// Enter is the flow one frame further in.
func (id ID) Enter(frame Frame) ID { return append(slices.Clip(id), frame) }

// InPass is another pass of the same scope.
func (id ID) InPass(pass int) ID {
	other := slices.Clone(id)
	other[len(other)-1].Pass = pass
	return other
}

// Last is the innermost frame.
func (id ID) Last() Frame { return id[len(id)-1] }

// Parent is the flow that holds this flow's gateway. It is empty for the root.
func (id ID) Parent() ID { return id[:len(id)-1] }

// Visit is the id of the FOREACH or PARALLEL_GATEWAY segment that holds this flow, or "" for the root.
func (id ID) Visit() string {
	if len(id) == 1 {
		return ""
	}
	return id.Parent().String() + ">" + id.Last().Origin()
}

// VisitBy is the id of the segment that a step of this flow opens, or "" if its type opens none.
func (id ID) VisitBy(stepType, step string) string {
	switch stepType {
	case TypeLoopOver:
		return id.Iteration(step, 0).Visit()
	case TypeSplit:
		return id.Branch(step, "").Visit()
	default:
		return ""
	}
}

// Segment is the id of this flow's LINEAR segment.
func (id ID) Segment() string {
	if len(id) == 1 {
		return id.Last().Name()
	}
	return id.Visit() + ">" + id.Last().Name()
}

func (id ID) String() string {
	if len(id) == 0 {
		return ""
	}
	return id.Segment() + "(" + strconv.Itoa(id.Last().Pass) + ")"
}

// MarshalText writes the flowID as String does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads the flowID as Parse does.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = Parse(string(text))
	return err
}

// identifier covers the ids of steps and of branches.
var identifier = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Parse reads a flowID. It accepts exactly what String writes.
func Parse(text string) (ID, error) {
	parts := strings.Split(text, ">")
	name, pass, ok := cutPass(parts[0])
	ok = ok && name == "root" && len(parts)%2 == 1
	id := append(make(ID, 0, len(parts)/2+1), Frame{Pass: pass})
	for at := 1; ok && at < len(parts); at += 2 {
		var frame Frame
		frame, ok = parseFrame(parts[at], parts[at+1])
		id = append(id, frame)
	}
	if !ok {
		return nil, fmt.Errorf("%.200q is not a flowID; one looks like root(2)>for_each:files>iteration_0(1)", text)
	}
	return id, nil
}

func parseFrame(origin, scope string) (Frame, bool) {
	name, pass, ok := cutPass(scope)
	frame := FrameAt(origin)
	if frame.Pass = pass; !ok || !identifier.MatchString(frame.Step) {
		return frame, false
	}
	switch frame.Gateway {
	case ForEach:
		digits, found := strings.CutPrefix(name, "iteration_")
		frame.Index, ok = parseCount(digits)
		return frame, found && ok
	case Parallel:
		frame.Branch = name
		return frame, identifier.MatchString(name)
	default:
		return frame, false
	}
}

func cutPass(scope string) (name string, pass int, ok bool) {
	name, rest, _ := strings.Cut(scope, "(")
	digits, closed := strings.CutSuffix(rest, ")")
	pass, ok = parseCount(digits)
	return name, pass, closed && ok && pass > 0
}

func parseCount(digits string) (int, bool) {
	n, err := strconv.Atoi(digits)
	return n, err == nil && n >= 0 && strconv.Itoa(n) == digits
}
