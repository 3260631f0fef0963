package bpmn

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/beevik/etree"
)

// gatherMessageFlow names a message after its receiver's, so that all who send to that receiver agree with it.
func (im *importer) gatherMessageFlow(link, source, target *etree.Element) {
	if target == nil {
		return
	}
	name := cmp.Or(im.ownMessage(target), im.ownMessage(source), im.ownMessage(link), nameOf(link))
	if target.Tag == "participant" {
		im.poolMessages[source] = cmp.Or(im.poolMessages[source], name)
		return
	}
	im.messageNames[target] = cmp.Or(im.messageNames[target], name)
	if len(im.receivers[source]) < maxReceivers {
		im.receivers[source] = append(im.receivers[source], target)
	}
}

// messageHolder returns the message definition of an event, or else the element itself.
func (im *importer) messageHolder(el *etree.Element) *etree.Element {
	if el != nil && im.holders[el] == nil {
		im.holders[el] = cmp.Or((&element{events: im.eventDefinitions(el)}).definition("message"), el)
	}
	return im.holders[el]
}

// ownMessage returns the name of the message that an element refers to, or "".
func (im *importer) ownMessage(el *etree.Element) string {
	return nameOf(resolve(im.byID, attr(im.messageHolder(el), "messageRef")))
}

// awaitedBy names the message that message flows bring to an element.
func (im *importer) awaitedBy(receiver *etree.Element) string {
	return cmp.Or(im.messageNames[receiver], nameOf(receiver), attr(receiver, "id"))
}

// emits reports whether an activity is a send task with a message flow to another process.
func (im *importer) emits(e *element) bool { return e.is("sendTask") && len(im.receivers[e.el]) > 0 }

// askForMessages lists the messages of an element that another process of the file waits for, but for the type sent.
func (t *translator) askForMessages(e *element, s *step, sent string) {
	for _, target := range t.receivers[e.el] {
		if name := asEventType(t.awaitedBy(target)); name != sent && (target.Tag == "receiveTask" || t.messageHolder(target) != target) {
			s.need(fmt.Sprintf("Add an emit of the type %q: the diagram has this step send the message that %s waits for.", name, describe(target)))
		}
	}
}

// eventType names the message or signal of an element, so that its sender and its receiver agree.
func (t *translator) eventType(e *element, definition *etree.Element) (name, doubt string) {
	ref := cmp.Or(attr(definition, "messageRef"), attr(definition, "signalRef"))
	name = nameOf(resolve(t.byID, ref))
	sends := e.is("sendTask", "intermediateThrowEvent", "endEvent")
	switch _, reached := t.messageNames[e.el]; {
	case eventKind(definition) == "signal":
		if ref == "" {
			doubt = "Check that those who send and wait for this signal use one type: the diagram names no signal."
		}
	case sends && len(t.receivers[e.el]) > 0:
		name = t.awaitedBy(t.receivers[e.el][0])
	case sends:
		name = cmp.Or(name, t.poolMessages[e.el])
	case reached:
		name = t.awaitedBy(e.el)
	}
	if isExpression(name) {
		doubt = fmt.Sprintf("Check the type of the event: the diagram computes it, as `%s`.", excerpt(name))
	}
	return asEventType(cmp.Or(name, localPart(ref), e.name, e.id)), doubt
}

func asEventType(name string) string {
	const most = 200 // bytes in an event's type
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r) || strings.ContainsRune("*{}", r)
	}), "_")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), most)], ""), "message")
}
