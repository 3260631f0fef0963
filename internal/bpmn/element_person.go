package bpmn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/looptrail/looptrail/internal/bpmn/dialect"
)

// personsTask returns the step of a user task or a manual task, and one that keeps what its form asks for.
func (t *translator) personsTask(e *element, model *etree.Element, late bool) []*step {
	s := t.stepOf(e, "task", "task")
	s.param("title", t.template(s, cmp.Or(e.name, nameOf(model), s.id), late))
	text := cmp.Or(documentation(e.el), documentation(model))
	s.notes = slices.DeleteFunc(s.notes, func(note string) bool { return note == text })
	if text = strings.TrimSpace(text + "\n\n" + shownBy(model)); text != "" {
		s.param("description", t.template(s, text, late))
	}
	t.assign(s, e, model, late)
	s.param("decisions", inlineList("done"))

	fields, variables, doubt := formOf(model)
	if s.need(doubt); len(variables) == 0 {
		return []*step{s}
	}
	s.param("fields", fields)
	t.prefill(s, variables, fields)
	t.provide(variables, fields)
	keep := t.ownStep("keep_"+s.id, "set", "Keep the answers")
	for _, name := range variables {
		keep.param(name, computed(dialect.Member("steps."+s.id+".output.values", name)))
	}
	return []*step{s, keep}
}

var (
	accountName = regexp.MustCompile(`^[a-z0-9][a-z0-9._+'@-]{0,63}$`)
	// roleWrapper is how Activiti and Flowable tell people from groups, which share one set of names here.
	roleWrapper = regexp.MustCompile(`\b(?:user|group)\(([^()]*)\)`)
)

// assign gives a task to those whom the diagram names for it, or else to its lane.
func (t *translator) assign(s *step, e *element, model *etree.Element, late bool) {
	lane, written := t.laneOf(e), performers(model)
	switch {
	case len(written) == 0 && lane == "":
		written = t.resources(model)
	case len(written) == 0:
		written = []string{strings.ReplaceAll(lane, ",", " ")}
	case lane != "":
		s.notes = append(s.notes, "Lane: "+lane)
	}
	var people, formulas []string
	for _, text := range written {
		if text == "$INITIATOR" { // of Activiti and Flowable
			formulas = append(formulas, starter)
		} else if !isExpression(text) {
			people = append(people, strings.Split(roleWrapper.ReplaceAllString(text, "$1"), ",")...)
		} else if value, err := t.value(text, "", late); err == nil {
			formulas = append(formulas, value)
		} else {
			s.need(fmt.Sprintf("Write the assignees: %s.", untranslated(text, err)))
		}
	}
	list := inlineList()
	for _, person := range people {
		name := strings.ToLower(strings.TrimSpace(person))
		if !accountName.MatchString(name) && slug(name, "-") != "" {
			name = slug(name, "-")
		} else if !accountName.MatchString(name) && name != "" {
			s.need(fmt.Sprintf("Write the name of the group for %q in assignees: a name has only Latin letters and digits.", excerpt(person)))
		}
		if name != "" {
			list.Content = append(list.Content, verbatim(name))
		}
	}
	switch {
	case len(formulas) == 1 && len(list.Content) == 0:
		s.param("assignees", computed(formulas[0]))
	case len(formulas) > 0: // any of which may yield a list
		for _, name := range list.Content {
			formulas = append(formulas, fmt.Sprintf("%q", name.Value))
		}
		s.param("assignees", computed("flatten(["+strings.Join(formulas, ", ")+"])"))
	case len(list.Content) > 0:
		s.param("assignees", list)
	}
}

// engineAssignees returns whom an engine gives a task to. An assignee leaves no choice to the candidates.
func engineAssignees(task *etree.Element) (written []string) {
	zeebe := extension(task, "assignmentDefinition")
	if assignee := cmp.Or(vendorAttr(task, "assignee"), attr(zeebe, "assignee")); assignee != "" {
		return []string{assignee}
	}
	for _, key := range []string{"candidateUsers", "candidateGroups"} {
		if text := cmp.Or(vendorAttr(task, key), attr(zeebe, key)); text != "" {
			written = append(written, text)
		}
	}
	return slices.Compact(written)
}

// performers returns whom a task names, as lists and expressions.
func performers(task *etree.Element) []string {
	written := engineAssignees(task)
	if len(written) > 0 {
		return written
	}
	add := func(text string) {
		if text != "" && !slices.Contains(written, text) {
			written = append(written, text)
		}
	}
	for _, role := range roles(task) {
		formula := child(role, "resourceAssignmentExpression")
		add(cmp.Or(content(child(formula, "formalExpression")), content(child(formula, "expression"))))
	}
	add(inputValue(task, "GroupId")) // of jBPM and Kogito
	return written
}

// inputValue returns the constant or the expression that is assigned to an activity's input of some name.
func inputValue(activity *etree.Element, name string) string {
	inputs := children(child(activity, "ioSpecification"), "dataInput")
	i := slices.IndexFunc(inputs, func(input *etree.Element) bool { return nameOf(input) == name })
	for _, given := range children(activity, "dataInputAssociation") {
		if i >= 0 && content(child(given, "targetRef")) == attr(inputs[i], "id") {
			return content(child(child(given, "assignment"), "from"))
		}
	}
	return ""
}

// resources returns the names of the resources that perform a task.
func (t *translator) resources(task *etree.Element) (written []string) {
	for _, role := range roles(task) {
		written = append(written, nameOf(resolve(t.byID, content(child(role, "resourceRef")))))
	}
	return written
}

func roles(task *etree.Element) []*etree.Element {
	return slices.Concat(children(task, "humanPerformer"), children(task, "potentialOwner"), children(task, "performer"))
}
