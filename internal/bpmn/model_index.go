package bpmn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// index notes the ids in an element, and appends the activities, events, gateways and flows in it.
func (d *definitions) index(el *etree.Element, found []*etree.Element) []*etree.Element {
	id := attr(el, "id")
	switch first := d.byID[id]; {
	case id == "":
	case first == nil:
		d.byID[id] = el
	case el.Tag == "process" && strings.HasPrefix(first.Tag, "global"): // Signavio's stand-in for a process that is called
		d.byID[id] = el
	default:
		d.repeated[id] = true
	}
	if el.Tag == "sequenceFlow" || slices.Contains(elementTags, el.Tag) {
		found = append(found, el)
	}
	for _, c := range el.ChildElements() {
		if c.Tag != "extensionElements" && inModel(c) {
			found = d.index(c, found)
		}
	}
	return found
}

// homeOf returns the process or sub-process that an element belongs to. Some tools file a flow or a boundary event
// elsewhere than with what it is attached to.
func (d *definitions) homeOf(el *etree.Element) *etree.Element {
	switch el.Tag {
	case "boundaryEvent":
		if host := d.soleElement(attr(el, "attachedToRef")); host != nil {
			return host.Parent()
		}
	case "sequenceFlow":
		from, to := d.soleElement(attr(el, "sourceRef")), d.soleElement(attr(el, "targetRef"))
		if from != nil && to != nil && d.homeOf(from) == d.homeOf(to) {
			return d.homeOf(from)
		}
	}
	return el.Parent()
}

// soleElement returns the activity, event or gateway that a reference names, or nil unless that is exactly one.
func (d *definitions) soleElement(ref string) *etree.Element {
	if el := resolve(d.byID, ref); el != nil && !d.repeated[attr(el, "id")] && slices.Contains(elementTags, el.Tag) {
		return el
	}
	return nil
}

// resolve follows a reference, which is an id or a QName. It returns nil if nothing has that id.
func resolve[T any](byID map[string]*T, ref string) *T {
	return cmp.Or(byID[ref], byID[localPart(ref)])
}

func localPart(ref string) string { return ref[strings.LastIndexAny(ref, ":#")+1:] }

// flowsIn returns each flow of a process or sub-process once. Yaoqiang repeats those of one pool in another.
func (d *definitions) flowsIn(el *etree.Element) (flows []*etree.Element) {
	seen := map[[3]string]bool{}
	for _, c := range d.members[el] {
		key := [3]string{attr(c, "id"), attr(c, "sourceRef"), attr(c, "targetRef")}
		if c.Tag == "sequenceFlow" && !seen[key] {
			flows, seen[key] = append(flows, c), key[0] != ""
		}
	}
	return flows
}
