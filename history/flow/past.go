package flow

import "slices"

// Standing is how a scope stood when its last event was written.
type Standing struct {
	Status Status // empty if it has no event
	Seq    int
}

// Results returns the last finished event of each step among one flow's events. Both lists are by seq.
func Results(events []*Event) (results []*Event) {
	for _, e := range events {
		if e.Kind != Finished {
			continue
		}
		if e.Attempt > 1 {
			results = slices.DeleteFunc(results, func(earlier *Event) bool { return earlier.Step == e.Step })
		}
		results = append(results, e)
	}
	return results
}

// Stopped reports whether a result, which is one of a flow's events, is where its scope stopped: the step was
// cancelled, or its failure was not handled. A retry runs such a step again.
func Stopped(events []*Event, result *Event) bool {
	if result.Status != Failed {
		return result.Status == Cancelled
	}
	at := slices.Index(events, result) + 1
	if at == len(events) {
		return true
	}
	next := events[at]
	return next.Kind == FlowFinished && next.Status != Succeeded &&
		(next.Error == nil || *next.Error == *result.Error || next.Error.Code == CodeTerminated)
}

// LeadsTo reports whether inner is id's scope, in any pass, or lies inside it.
func (id ID) LeadsTo(inner ID) bool {
	return len(inner) >= len(id) && inner[:len(id)].Segment() == id.Segment()
}

// Beside reports whether id's scope branches off the way to inner.
func (id ID) Beside(inner ID) bool {
	return len(inner) >= len(id) && inner[:len(id)].Visit() == id.Visit() && !id.LeadsTo(inner)
}
