package drawing

import (
	"strconv"

	"github.com/beevik/etree"

	"github.com/looptrail/looptrail/internal/bpmn/layout"
	"github.com/looptrail/looptrail/internal/bpmn/outline"
)

// The room around a diagram, and inside a pool.
const (
	margin   = 60
	poolHead = 30
	poolRoom = 40
)

func (f *file) diagram(workflows []*outline.Workflow, sheets []*sheet) {
	if len(workflows) == 1 {
		layout.Arrange(&sheets[0].Graph, layout.Point{X: margin, Y: margin})
		sheets[0].depict(f.plane(ProcessID(workflows[0].Name)))
		return
	}
	pools := create(f.root, "bpmn:collaboration", "id", "Collaboration")
	plane, top := f.plane("Collaboration"), margin
	for i, w := range workflows {
		id := "Pool_" + w.Name
		create(pools, "bpmn:participant", "id", id, "name", ProcessName(w.Keys), "processRef", ProcessID(w.Name))
		filled := layout.Arrange(&sheets[i].Graph, layout.Point{X: margin + poolHead + poolRoom, Y: top + poolRoom})
		pool := layout.Box{X: margin, Y: top, Width: poolHead + filled.Width + 2*poolRoom, Height: filled.Height + 2*poolRoom}
		bounds(depiction(plane, "BPMNShape", id, "isHorizontal", "true"), pool)
		sheets[i].depict(plane)
		top += pool.Height + poolRoom
	}
}

func (f *file) plane(of string) *etree.Element {
	return create(create(f.root, "bpmndi:BPMNDiagram", "id", "Diagram"), "bpmndi:BPMNPlane", "id", "Plane", "bpmnElement", of)
}

// depict writes where everything on a sheet is, once it has been arranged.
func (s *sheet) depict(plane *etree.Element) {
	for _, drawn := range s.shapes {
		el := depiction(plane, "BPMNShape", drawn.id)
		bounds(el, drawn.Box)
		label(el, drawn.LabelBox)
		if drawn.Tag == "exclusiveGateway" {
			fill(el, "isMarkerVisible", "true")
		}
		if drawn.inner != nil {
			fill(el, "isExpanded", "true")
			drawn.inner.depict(plane)
		}
	}
	for _, a := range s.arrows {
		el := depiction(plane, "BPMNEdge", a.id)
		for _, p := range a.Points {
			create(el, "di:waypoint", "x", strconv.Itoa(p.X), "y", strconv.Itoa(p.Y))
		}
		label(el, a.LabelBox)
	}
}

func depiction(plane *etree.Element, tag, of string, attributes ...string) *etree.Element {
	return fill(create(plane, "bpmndi:"+tag, "id", "DI_"+of, "bpmnElement", of), attributes...)
}

func label(el *etree.Element, b layout.Box) {
	if b.Width > 0 {
		bounds(create(el, "bpmndi:BPMNLabel"), b)
	}
}

func bounds(el *etree.Element, b layout.Box) {
	create(el, "dc:Bounds", "x", strconv.Itoa(b.X), "y", strconv.Itoa(b.Y), "width", strconv.Itoa(b.Width), "height", strconv.Itoa(b.Height))
}
