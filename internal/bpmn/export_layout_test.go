package bpmn_test

import (
	"image"
	"strconv"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/require"
)

func pointOf(el *etree.Element, x, y string) image.Point {
	across, _ := strconv.Atoi(el.SelectAttrValue(x, ""))
	down, _ := strconv.Atoi(el.SelectAttrValue(y, ""))
	return image.Pt(across, down)
}

func boundsOf(el *etree.Element) image.Rectangle {
	bounds := el.SelectElement("Bounds")
	corner := pointOf(bounds, "x", "y")
	return image.Rectangle{Min: corner, Max: corner.Add(pointOf(bounds, "width", "height"))}
}

// requireTidy requires unique ids, and a diagram in which everything lies inside its sub-process, nothing overlaps,
// and flows run at right angles from border to border, through no shape or label, nor along a flow of other elements.
func requireTidy(t require.TestingT, file []byte) {
	document := etree.NewDocument()
	require.NoError(t, document.ReadFromBytes(file))
	byID := map[string]*etree.Element{}
	for _, el := range document.FindElements("//*[@id]") {
		require.Nil(t, byID[el.SelectAttrValue("id", "")], "the id %s is repeated", el.SelectAttrValue("id", ""))
		byID[el.SelectAttrValue("id", "")] = el
	}
	type area struct {
		image.Rectangle
		id, from, to, host string
		isLine             bool
	}
	areas, shapes := map[*etree.Element][]area{}, map[string]image.Rectangle{}
	for _, shape := range document.FindElements("//BPMNShape") {
		shapes[shape.SelectAttrValue("bpmnElement", "")] = boundsOf(shape)
	}
	for _, drawn := range document.FindElements("//BPMNPlane/*") {
		id := drawn.SelectAttrValue("bpmnElement", "")
		el := byID[id]
		add := func(a area) { areas[el.Parent()] = append(areas[el.Parent()], a) }
		if label := drawn.SelectElement("BPMNLabel"); label != nil {
			add(area{Rectangle: boundsOf(label), id: "the label of " + id})
		}
		if drawn.Tag == "BPMNShape" {
			add(area{Rectangle: shapes[id], id: id, host: el.SelectAttrValue("attachedToRef", "")})
			continue
		}
		from, to, points := el.SelectAttrValue("sourceRef", ""), el.SelectAttrValue("targetRef", ""), drawn.SelectElements("waypoint")
		for end, point := range map[string]*etree.Element{from: points[0], to: points[len(points)-1]} {
			p := pointOf(point, "x", "y")
			require.True(t, p.In(shapes[end].Inset(-1)) && !p.In(shapes[end].Inset(1)), "%s does not meet %s", id, end)
		}
		for i := range points[1:] {
			line := image.Rectangle{Min: pointOf(points[i], "x", "y"), Max: pointOf(points[i+1], "x", "y")}.Canon()
			require.True(t, (line.Dx() == 0) != (line.Dy() == 0), "%s has a slanted or empty stretch", id)
			if line.Dx() == 0 {
				line.Max.X++
			} else {
				line.Max.Y++
			}
			add(area{Rectangle: line, id: id, from: from, to: to, isLine: true})
		}
	}
	for parent, inside := range areas {
		for i, a := range inside {
			if frame, framed := shapes[parent.SelectAttrValue("id", "")]; framed {
				require.True(t, a.In(frame), "%s is outside its sub-process", a.id)
			}
			for _, b := range inside[:i] {
				shared := a.Intersect(b.Rectangle)
				allowed := a.host == b.id || a.isLine && b.isLine && (shared.Dx()*shared.Dy() == 1 || a.from == b.from || a.to == b.to)
				if !shared.Empty() && !allowed {
					require.Failf(t, "overlap", "%s %v overlaps %s %v", a.id, a.Rectangle, b.id, b.Rectangle)
				}
			}
		}
	}
}
