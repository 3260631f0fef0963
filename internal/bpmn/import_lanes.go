package bpmn

import (
	"cmp"
	"strconv"

	"github.com/beevik/etree"
)

// bounds is where an element is drawn.
type bounds struct {
	plane               *etree.Element
	x, y, width, height float64
}

func (b bounds) holdsCentreOf(other bounds) bool {
	x, y := other.x+other.width/2, other.y+other.height/2
	return b.plane == other.plane && b.x <= x && x < b.x+b.width && b.y <= y && y < b.y+b.height
}

// laneOf returns the name of the innermost lane around an element that has one.
func (t *translator) laneOf(e *element) string {
	for el := e.el; el != nil && el != t.root.el; el = el.Parent() {
		if lane := cmp.Or(t.lanes[el], t.laneDrawnAround(el)); lane != "" {
			return lane
		}
	}
	return ""
}

// laneDrawnAround goes by the picture, for the tools whose lanes do not list their elements.
func (t *translator) laneDrawnAround(el *etree.Element) (name string) {
	shape, drawn := t.shapes[el]
	if !drawn {
		return ""
	}
	for _, lane := range t.unlisted[el.Parent()] { // outer ones first
		if t.shapes[lane].holdsCentreOf(shape) {
			name = cmp.Or(nameOf(lane), name)
		}
	}
	return name
}

// gatherLane notes the elements of a lane with that name.
func (im *importer) gatherLane(lane *etree.Element, name string) {
	refs := children(lane, "flowNodeRef")
	for _, ref := range refs {
		im.lanes[resolve(im.byID, content(ref))] = name
	}
	owner := lane.Parent()
	for owner != nil && (owner.Tag == "lane" || owner.Tag == "laneSet" || owner.Tag == "childLaneSet") {
		owner = owner.Parent()
	}
	if len(refs) == 0 {
		im.unlisted[owner] = append(im.unlisted[owner], lane)
	}
}

func (im *importer) gatherShapes() {
	for _, shape := range im.el.FindElements("BPMNDiagram/BPMNPlane/BPMNShape") {
		at := func(key string) float64 {
			value, _ := strconv.ParseFloat(attr(shape.SelectElement("Bounds"), key), 64) // what is no number is in no lane
			return value
		}
		im.shapes[resolve(im.byID, attr(shape, "bpmnElement"))] = bounds{shape.Parent(), at("x"), at("y"), at("width"), at("height")}
	}
}
