package bpmn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/beevik/etree"

	"github.com/looptrail/looptrail/history/flow"
)

// localCall is a step that calls a process of the same file.
type localCall struct {
	step   *step
	from   *element
	callee *translator
	late   bool
	passed int // of the variables that the callee reads
}

func (t *translator) call(e *element, late bool) *step {
	s, zeebe := t.stepOf(e, "call", "call"), extension(e.el, "calledElement")
	ref := cmp.Or(attr(e.el, "calledElement"), attr(zeebe, "processId"))
	callee := t.translators[resolve(t.byID, ref)]
	switch name := slugOfID(localPart(ref), "-"); {
	case callee != nil:
		s.param("workflow", scalar(callee.name))
	case ref == "":
		s.need("Name the workflow to call: the diagram does not.")
	case isExpression(ref) || name == "" || resolve(t.byID, ref) != nil:
		s.need(fmt.Sprintf("Name the workflow to call: the diagram calls `%s`, whose steps are not in the file.", excerpt(ref)))
	default:
		s.param("workflow", scalar(name))
	}
	input, whole := mapping(), zeebe != nil && attr(zeebe, "propagateAllParentVariables") != "false"
	whole = whole || isTrue(vendorAttr(e.el, "inheritVariables")) || copiesData(e, "dataInputAssociation")
	for _, in := range extensions(e.el, "in") {
		source, target := attr(in, "source"), attr(in, "target")
		if source != "" && target != "" {
			putKey(input, target, computed(t.variable(source, late)))
		} else if value, err := t.value(attr(in, "sourceExpression"), "", late); err == nil && target != "" {
			putKey(input, target, computed(value))
		} else if attr(in, "businessKey") == "" {
			whole = true
		}
	}
	if len(input.Content) > 0 {
		s.param("input", input)
	}
	if whole && callee == nil {
		s.need("List in input the variables that the called workflow needs.")
	}
	if extension(e.el, "out") != nil || copiesData(e, "dataOutputAssociation") {
		s.need(fmt.Sprintf("The diagram takes variables back from the call. Have that workflow give them as its output, and set them from steps.%s.output.", s.id))
	}
	if callee != nil {
		t.calls = append(t.calls, &localCall{step: s, from: e, callee: callee, late: late})
	}
	return s
}

// copiesData reports whether an activity has an association of that kind, other than the empty ones of some tools.
func copiesData(e *element, tag string) bool {
	return slices.ContainsFunc(children(e.el, tag), func(copied *etree.Element) bool { return child(copied, "targetRef") != nil })
}

// passVariables gives each called process of the file the variables that it reads. It reports whether there were new ones.
func (t *translator) passVariables() (found bool) {
	for _, c := range t.calls {
		for ; c.passed < len(c.callee.read); c.passed++ {
			name, input := c.callee.read[c.passed], cmp.Or(valueAt(valueAt(c.step.keys, "with"), "input"), mapping())
			if found = true; valueAt(input, name) == nil {
				putKey(input, name, computed(t.variable(name, c.late)))
				c.step.param("input", input)
			}
		}
	}
	return found
}

// warnOfHiddenCodes marks the calls that catch an error by its code, if the callee's gateways would replace that code.
func (t *translator) warnOfHiddenCodes() {
	for _, c := range t.calls {
		if !slices.ContainsFunc(c.from.boundaries, func(e *element) bool { return e.event() == "error" && t.errorCode(e.events[0], true) != "" }) {
			continue
		}
		for s := range everyStep(c.callee.steps) {
			if s.kind != flow.TypeConditionalSplit && holdsKind(s.inside(), "fail") {
				c.step.need(fmt.Sprintf("Check the codes that are tested next: an error inside %s of the called workflow arrives with that gateway's code.", s.id))
				break
			}
		}
	}
}
