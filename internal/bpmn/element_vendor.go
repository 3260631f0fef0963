package bpmn

import (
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
	return strings.Join(kinds, " and ")
}

// isExpression reports whether text, in a place that takes either, is JUEL or FEEL rather than a literal.
func isExpression(text string) bool {
	return strings.HasPrefix(text, "=") || strings.Contains(text, "${") || strings.Contains(text, "#{")
}
