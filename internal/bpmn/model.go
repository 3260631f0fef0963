package bpmn

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// definitions is a file.
type definitions struct {
	el        *etree.Element
	byID      map[string]*etree.Element
	repeated  map[string]bool                     // the ids that several elements have
	members   map[*etree.Element][]*etree.Element // of each process or sub-process: its elements and flows
	processes []*process
	importer  *importer // once it is being imported
}

// process is a process or a sub-process: elements, and the sequence flows among them.
type process struct {
	el       *etree.Element
	elements []*element
	flows    []*sequenceFlow
	// broken holds the flows and boundary events that name an element which is not here.
	broken []*etree.Element
	// loose holds the flows that were drawn with an end attached to nothing.
	loose []*etree.Element
}

// element is an activity, an event or a gateway. Its kind is el.Tag.
type element struct {
	el       *etree.Element
	file     *definitions
	id, name string
	in, out  []*sequenceFlow
	// events are an event's definitions, such as its timerEventDefinition.
	events     []*etree.Element
	boundaries []*element
	host       *element // of a boundary event
	inner      *process // of a sub-process
	link       *element // that catches the link which it throws
	linked     bool     // it catches a link that is thrown
}

type sequenceFlow struct {
	el        *etree.Element
	id, name  string
	from, to  *element
	condition *etree.Element // nil if it has none
	isDefault bool
}

var (
	taskTags       = []string{"task", "userTask", "manualTask", "serviceTask", "scriptTask", "businessRuleTask", "sendTask", "receiveTask"}
	subProcessTags = []string{"subProcess", "transaction", "adHocSubProcess"}
	eventTags      = []string{"startEvent", "endEvent", "intermediateCatchEvent", "intermediateThrowEvent", "boundaryEvent", "implicitThrowEvent"}
	gatewayTags    = []string{"exclusiveGateway", "parallelGateway", "inclusiveGateway", "eventBasedGateway", "complexGateway"}
	elementTags    = slices.Concat(taskTags, subProcessTags, eventTags, gatewayTags, []string{"callActivity"})
)

func (e *element) is(tags ...string) bool { return slices.Contains(tags, e.el.Tag) }

// event returns the kind of an event's first definition, as in "timer", or "".
func (e *element) event() string {
	if len(e.events) == 0 {
		return ""
	}
	return eventKind(e.events[0])
}

// everyElement yields the elements of a process, and those of its sub-processes.
func (p *process) everyElement() iter.Seq[*element] {
	return func(yield func(*element) bool) {
		for pending := slices.Clone(p.elements); len(pending) > 0 && yield(pending[0]); pending = pending[1:] {
			if inner := pending[0].inner; inner != nil {
				pending = append(pending, inner.elements...)
			}
		}
	}
}

func readDefinitions(root *etree.Element) *definitions {
	d := &definitions{el: root, byID: map[string]*etree.Element{}, repeated: map[string]bool{}, members: map[*etree.Element][]*etree.Element{}}
	for _, el := range d.index(root, nil) {
		home := d.homeOf(el)
		d.members[home] = append(d.members[home], el)
	}
	for _, el := range children(root, "process") {
		d.processes = append(d.processes, d.readProcess(el))
	}
	return d
}

// readProcess goes by the flows' own ends, since the incoming and outgoing children are optional.
func (d *definitions) readProcess(el *etree.Element) *process {
	p, byID := &process{el: el}, map[string]*element{}
	for _, c := range d.members[el] {
		if c.Tag == "sequenceFlow" {
			continue
		}
		e := d.readElement(c)
		p.elements = append(p.elements, e)
		if e.id != "" && byID[e.id] == nil {
			byID[e.id] = e
		}
	}
	for _, c := range d.flowsIn(el) {
		f := &sequenceFlow{
			el: c, id: attr(c, "id"), name: nameOf(c), condition: child(c, "conditionExpression"),
			from: resolve(byID, attr(c, "sourceRef")), to: resolve(byID, attr(c, "targetRef")),
		}
		if attr(c, "sourceRef") == "" || attr(c, "targetRef") == "" {
			p.loose = append(p.loose, c)
			continue
		}
		if f.from == nil || f.to == nil {
			p.broken = append(p.broken, c)
			continue
		}
		ref := attr(f.from.el, "default")
		f.isDefault = f.id != "" && (ref == f.id || localPart(ref) == f.id)
		p.flows, f.from.out, f.to.in = append(p.flows, f), append(f.from.out, f), append(f.to.in, f)
	}
	links := p.catchingLinks()
	for _, e := range p.elements {
		e.orderFlows()
		if e.throwsLink() {
			e.link = cmp.Or(links[linkKey{"id", localPart(content(child(e.events[0], "target")))}], links[linkKey{"source", attr(e.events[0], "id")}],
				links[linkKey{"name", e.linkName()}], links[linkKey{"label", strings.ToLower(e.name)}])
		}
		if e.link != nil {
			e.link.linked = true
		}
		if !e.is("boundaryEvent") {
			continue
		}
		if e.host = resolve(byID, attr(e.el, "attachedToRef")); e.host == nil {
			p.broken = append(p.broken, e.el)
		} else {
			e.host.boundaries = append(e.host.boundaries, e)
		}
	}
	return p
}

// linkKey is one of the ways in which tools pair link events.
type linkKey struct{ by, value string }

// catchingLinks returns the link events that catch.
func (p *process) catchingLinks() map[linkKey]*element {
	links := map[linkKey]*element{}
	for _, e := range slices.Backward(p.elements) {
		if e.is("intermediateCatchEvent") && e.event() == "link" {
			links[linkKey{"id", cmp.Or(attr(e.events[0], "id"), e.id)}] = e
			links[linkKey{"name", e.linkName()}], links[linkKey{"label", strings.ToLower(e.name)}] = e, e
			for _, source := range children(e.events[0], "source") {
				links[linkKey{"source", localPart(content(source))}] = e
			}
		}
	}
	for _, by := range []string{"id", "source", "label"} {
		delete(links, linkKey{by, ""})
	}
	return links
}

func (e *element) throwsLink() bool { return e.is("intermediateThrowEvent") && e.event() == "link" }

func (e *element) linkName() string { return cmp.Or(nameOf(e.events[0]), e.name) }

func (d *definitions) readElement(el *etree.Element) *element {
	e := &element{el: el, file: d, id: attr(el, "id"), name: nameOf(el), events: d.eventDefinitions(el)}
	if e.is(subProcessTags...) || e.is("callActivity") && len(d.members[el]) > 0 { // ARIS writes an expanded call so
		e.inner = d.readProcess(el)
	}
	return e
}

func (d *definitions) eventDefinitions(el *etree.Element) (found []*etree.Element) {
	for _, c := range el.ChildElements() {
		if c.Tag == "eventDefinitionRef" {
			c = resolve(d.byID, content(c))
		}
		if c != nil && isEventDefinition(c) {
			found = append(found, c)
		}
	}
	return found
}

func isEventDefinition(el *etree.Element) bool { return strings.HasSuffix(el.Tag, "EventDefinition") }

// orderFlows puts the outgoing flows in the order in which conditions are tried: that of the outgoing children.
func (e *element) orderFlows() {
	listed := children(e.el, "outgoing")
	early := map[string]int{} // below zero, so that the flows which are not listed come last
	for i, ref := range listed {
		early[localPart(content(ref))] = i - len(listed)
	}
	slices.SortStableFunc(e.out, func(a, b *sequenceFlow) int { return early[localPart(a.id)] - early[localPart(b.id)] })
}
