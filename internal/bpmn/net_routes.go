package bpmn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/history/flow"
)

// leave returns the node that sends a token down an element's outgoing flows.
func (b *builder) leave(e *element) *node {
	flows := slices.Clone(e.out)
	switch {
	case len(flows) == 0:
		return newEnd()
	case len(flows) == 1 && (content(flows[0].condition) == "" || flows[0].isDefault || e.is("parallelGateway")):
		return b.follow(flows[0]).to
	}
	chooses := e.is("exclusiveGateway", "inclusiveGateway")
	if i := slices.IndexFunc(flows, func(f *sequenceFlow) bool { return f.isDefault }); i >= 0 {
		flows = slices.Delete(flows, i, i+1)
		// A default stands beside conditions, which some tools leave out.
		chooses = chooses || !slices.ContainsFunc(flows, func(f *sequenceFlow) bool { return f.condition != nil })
		flows = append(flows, e.out[i])
	}
	n := &node{kind: forkNode, from: e}
	if e.is("exclusiveGateway") {
		n.step = b.stepOf(e, flow.TypeConditionalSplit, "route")
	}
	for _, f := range flows {
		out := b.follow(f)
		if !f.isDefault && !e.is("parallelGateway") && (f.condition != nil || chooses) {
			out.when, out.doubt = b.condition(f.condition, e.mayWrite() || b.isLate(e))
		}
		n.out = append(n.out, out)
	}
	if e.is("inclusiveGateway") {
		markUnconditional(n.out, b.exportedAs(e) == flow.TypeSplit)
	}
	if last := n.out[len(n.out)-1]; b.exportedAs(e) == flow.TypeConditionalSplit && last.isDefault() && b.settings(last.flow.el) == nil {
		last.usual = true // it was no branch
	}
	if e.is("exclusiveGateway") || b.exportedAs(e) != flow.TypeSplit && atMostOne(n.out) {
		b.offerAsDecisions(n)
		b.makeChoice(n)
	} else {
		b.completeFork(n)
	}
	return n
}

// markUnconditional takes an inclusive gateway's flow with neither condition nor label to be always taken, as the
// standard does, unless the gateway says nothing of any flow. An export's labels are no conditions.
func markUnconditional(edges []*edge, exported bool) {
	if !exported && !slices.ContainsFunc(edges, func(e *edge) bool { return e.flow.condition != nil }) {
		return
	}
	for _, e := range edges {
		if e.flow.condition == nil && (e.label == "" || exported) {
			e.doubt = ""
		}
	}
}

func (e *edge) isDefault() bool { return e.flow != nil && e.flow.isDefault }

// makeChoice has a node take the first edge whose condition holds. As in BPMN, it is an error if there is none.
func (t *translator) makeChoice(n *node) {
	if n.kind = choiceNode; n.step == nil {
		n.step = t.router(n.from, flow.TypeConditionalSplit, "route")
	}
	last := n.out[len(n.out)-1]
	if !last.isDefault() && content(last.flow.condition) != "" && !opposites(n.out) {
		last = &edge{to: t.noMatch(n.step.id, n.from), label: "otherwise"}
		n.out = append(n.out, last)
	}
	last.fallback = true
	if i := len(n.out) - 2; last.doubt != "" && n.out[i].doubt != "" {
		n.out[i].doubt += fmt.Sprintf(". Otherwise the flow goes to %s", describeFlow(last.flow))
	}
}

func isLabelled(edges []*edge) bool {
	return !slices.ContainsFunc(edges, func(e *edge) bool { return e.label == "" })
}

// takeFirstOnly makes a choice of an activity's flows if all but one have a condition or a label, since those are
// often drawn as alternatives.
func (t *translator) takeFirstOnly(n *node) bool {
	if n.from.is(gatewayTags...) || n.out[0].flow == nil {
		return false
	}
	var marked, plain []*edge
	for _, e := range n.out {
		switch {
		case e.flow == nil:
		case e.isDefault() || !e.conditional() && e.label == "":
			plain = append(plain, e)
		default:
			marked = append(marked, e)
		}
	}
	if len(plain) > 1 {
		return false
	}
	for _, e := range marked {
		if !e.conditional() {
			e.when, e.doubt = t.condition(nil, false)
		}
	}
	n.out = slices.Concat(marked, plain)
	t.makeChoice(n)
	n.step.need(fmt.Sprintf("Check that these flows exclude each other. Only the first that holds is taken, where %s would take all.", describe(n.from.el)))
	return true
}

// completeFork spells out when a fork's default flow is taken, or else fails where no flow is.
func (t *translator) completeFork(n *node) {
	var conditions []string
	always, known := false, true
	for _, e := range n.out {
		if e.conditional() {
			conditions, known = append(conditions, e.when), known && e.doubt == ""
		} else if !e.isDefault() {
			always = true
		}
	}
	switch last := n.out[len(n.out)-1]; {
	case last.isDefault() && len(conditions) == 0:
	case last.isDefault() && known:
		last.when = negated(anyOf(conditions))
	case last.isDefault():
		last.doubt = "it is the default, for when no other condition holds"
	case !always && known:
		n.out = append(n.out, &edge{to: t.noMatch(t.idFor(n.from, "split"), n.from), label: "otherwise", when: negated(anyOf(conditions))})
	}
}

func (t *translator) noMatch(id string, e *element) *node {
	s := t.ownStep(id+"_unmatched", "fail", "No condition holds")
	s.param("code", scalar("no_match"))
	s.param("message", verbatim(fmt.Sprintf("No condition holds at %s, which has no default flow", describe(e.el))))
	return &node{kind: stepNode, from: e, step: s}
}

// offerAsDecisions proposes that the person who did the task before a gateway chooses among its labels.
func (b *builder) offerAsDecisions(n *node) {
	if len(n.from.in) != 1 || !n.from.is("exclusiveGateway") {
		return
	}
	before := n.from.in[0].from
	task := b.tasks[before]
	var labels []string
	for _, e := range n.out {
		if e.label == "" || strings.Contains(e.label, "${{") || content(e.flow.condition) != "" || slices.Contains(labels, e.label) {
			return
		}
		labels = append(labels, e.label)
	}
	if task == nil || len(before.out) != 1 {
		return
	}
	task.param("decisions", inlineList(labels...))
	if n.from.name != "" && valueAt(valueAt(task.keys, "with"), "description") == nil {
		task.param("description", verbatim(n.from.name))
	}
	for _, e := range n.out {
		e.when = fmt.Sprintf("steps.%s.output.decision == %q", task.id, e.label)
		e.doubt = fmt.Sprintf("the diagram has only the label %q, which is offered as a decision of %s", e.label, describe(before.el))
	}
}

// todo words an edge's doubt about its condition.
func (e *edge) todo() string {
	switch {
	case e.doubt == "":
		return ""
	case e.when != "":
		return fmt.Sprintf("Check the condition: %s.", e.doubt)
	case e.flow == nil:
		return e.doubt
	}
	return fmt.Sprintf("Write the condition that leads to %s: %s.", describeFlow(e.flow), e.doubt)
}

func describeFlow(f *sequenceFlow) string {
	if f.name == "" {
		return describe(f.to.el)
	}
	return fmt.Sprintf("%q", excerpt(f.name))
}

var (
	pathPattern = `[A-Za-z_][\w.?]*`
	onlyPath    = regexp.MustCompile(`^` + pathPattern + `$`)
	comparison  = regexp.MustCompile(`^(` + pathPattern + `) (==|!=|<=|>=|<|>) ("[^"\\]*"|-?[\w.?]+)$`)
	contraries  = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
)

func negated(condition string) string {
	if m := comparison.FindStringSubmatch(condition); m != nil {
		return m[1] + " " + contraries[m[2]] + " " + m[3]
	}
	if path, isNegated := strings.CutPrefix(condition, "not "); isNegated && onlyPath.MatchString(path) {
		return path
	}
	if onlyPath.MatchString(condition) {
		return "not " + condition
	}
	return "not (" + condition + ")"
}

func anyOf(conditions []string) string { return joined(conditions, " or ") }

func allOf(conditions []string) string { return joined(conditions, " and ") }

func joined(conditions []string, operator string) string {
	parts := slices.Clone(conditions)
	for i, c := range parts {
		if len(parts) > 1 && !comparison.MatchString(c) && !onlyPath.MatchString(strings.TrimPrefix(c, "not ")) {
			parts[i] = "(" + c + ")"
		}
	}
	return strings.Join(parts, operator)
}

// opposites reports whether there are two edges, of which plainly one or the other is taken.
func opposites(edges []*edge) bool {
	if len(edges) != 2 || edges[0].when == "" || edges[1].when == "" {
		return false
	}
	return negated(edges[0].when) == edges[1].when || negated(edges[1].when) == edges[0].when
}

// atMostOne reports whether it is plain that no two of the edges are ever taken together.
func atMostOne(edges []*edge) bool {
	edges = slices.DeleteFunc(slices.Clone(edges), (*edge).isDefault)
	if len(edges) == 1 || opposites(edges) {
		return edges[0].conditional()
	}
	subjects, values := map[string]bool{}, map[string]bool{}
	for _, e := range edges {
		m := comparison.FindStringSubmatch(e.when)
		if m == nil || m[2] != "==" || strings.Contains(m[3], ".") && m[3][0] != '"' {
			return false
		}
		subjects[m[1]], values[m[3]] = true, true
	}
	return len(subjects) == 1 && len(values) == len(edges)
}
