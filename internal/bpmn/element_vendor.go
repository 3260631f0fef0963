package bpmn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// engines are words in the namespaces whose extensions are understood. Zeebe's is under camunda.org.
var engines = []string{"camunda.org", "operaton.org", "cibseven.org", "activiti.org", "flowable.org", "jboss.org/drools"}

func isEngines(namespace string) bool {
	return slices.ContainsFunc(engines, func(engine string) bool { return strings.Contains(namespace, engine) })
}

// vendorAttr returns the first of some attributes that an engine has given an element.
func vendorAttr(el *etree.Element, keys ...string) string {
	for _, key := range keys {
		for _, a := range el.Attr {
			if value := strings.TrimSpace(a.Value); a.Key == key && value != "" && isEngines(a.NamespaceURI()) {
				return value
			}
		}
	}
	return ""
}

// extensions returns what an engine has put in an element, or in one of its own. A nil element has none.
func extensions(el *etree.Element, tag string) (found []*etree.Element) {
	if el != nil && inModel(el) {
		el = child(el, "extensionElements")
	}
	if el == nil {
		return nil
	}
	for _, c := range el.ChildElements() {
		if c.Tag == tag && isEngines(c.NamespaceURI()) {
			found = append(found, c)
		}
	}
	return found
}

// extension returns the first of extensions, or nil.
func extension(el *etree.Element, tag string) *etree.Element {
	if found := extensions(el, tag); len(found) > 0 {
		return found[0]
	}
	return nil
}

// engineCall returns the class, topic, decision or the like that an engine runs for a task, or "".
func engineCall(el *etree.Element) string {
	return cmp.Or(
		vendorAttr(el, "class", "delegateExpression", "expression", "topic", "decisionRef", "resource", "taskName", "type"),
		attr(extension(el, "taskDefinition"), "type"), attr(extension(el, "calledDecision"), "decisionId"),
		attr(extension(el, "script"), "expression"), content(extension(extension(el, "connector"), "connectorId")),
	)
}

// hiddenWork names what an engine does at an element beside what the diagram shows, or is "".
func hiddenWork(el *etree.Element) string {
	var kinds []string
	has := func(tags ...string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return extension(el, tag) != nil })
	}
	if has("executionListener", "executionListeners", "taskListener", "taskListeners", "onEntry-script", "onExit-script") {
		kinds = append(kinds, "listeners")
	}
	if has("inputOutput", "ioMapping") {
		kinds = append(kinds, "mappings of variables")
	}
	if vendorAttr(el, "skipExpression") != "" {
		kinds = append(kinds, "a skip expression")
	}
	if el.Tag == "dataObject" && content(extension(el, "value")) != "" {
		kinds = append(kinds, "a first value")
	}
	if stop := child(el, "terminateEventDefinition"); stop != nil && isTrue(vendorAttr(stop, "terminateAll", "terminateMultiInstance")) {
		kinds = append(kinds, "the end of the scopes around")
	}
	if el.Tag == "startEvent" && el.Parent().Tag != "process" && slices.ContainsFunc(el.ChildElements(), isEventDefinition) {
		kinds = append(kinds, "the event that starts a sub-process")
	}
	return strings.Join(kinds, " and ")
}

// secretName matches the settings whose values stay out of a draft.
var secretName = regexp.MustCompile(`(?i)auth|credential|header|key|passw|secret|token`)

// engineSettings quotes what an engine is told about an element, for the person who gives its step the same.
func engineSettings(el *etree.Element) (lines []string) {
	const most = 30
	add := func(kind, name, value string) {
		if secretName.MatchString(name) {
			value = "(left out)"
		}
		if value != "" && len(lines) < most {
			lines = append(lines, excerpt(strings.TrimSpace(kind+" "+name)+": "+value))
		}
	}
	for _, f := range extensions(el, "field") {
		add("Field", attr(f, "name"), cmp.Or(attr(f, "stringValue"), attr(f, "expression"), content(extension(f, "string")), content(extension(f, "expression"))))
	}
	for _, kind := range []string{"Input", "Output"} {
		tag := strings.ToLower(kind)
		for _, holder := range []*etree.Element{el, extension(el, "connector")} {
			for _, p := range extensions(extension(holder, "inputOutput"), tag+"Parameter") {
				add(kind, attr(p, "name"), cmp.Or(content(p), "(not plain text)"))
			}
		}
		for _, p := range extensions(extension(el, "ioMapping"), tag) {
			add(kind, attr(p, "target"), attr(p, "source"))
		}
	}
	add("Result variable", "", cmp.Or(vendorAttr(el, "resultVariable", "resultVariableName"),
		attr(extension(el, "calledDecision"), "resultVariable"), attr(extension(el, "script"), "resultVariable")))
	for _, l := range slices.Concat(extensions(el, "executionListener"), extensions(el, "taskListener")) {
		add("Listener on", attr(l, "event"), cmp.Or(attr(l, "class"), attr(l, "delegateExpression"), attr(l, "expression"), "a script"))
	}
	add("Skipped if", "", vendorAttr(el, "skipExpression"))
	add("Due", "", cmp.Or(vendorAttr(el, "dueDate"), attr(extension(el, "taskSchedule"), "dueDate")))
	return lines
}

// isExpression reports whether text, in a place that takes either, is JUEL or FEEL rather than a literal.
func isExpression(text string) bool {
	return strings.HasPrefix(text, "=") || strings.Contains(text, "${") || strings.Contains(text, "#{")
}
