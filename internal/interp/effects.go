package interp

import "github.com/looptrail/looptrail/history/flow"

// Effects is what a machine has to tell and to ask.
type Effects struct {
	Events    []flow.Event
	Calls     []Call
	Abandoned []Call // sent or released, and no longer wanted; each has only its ID and Handle
	Children  []Child
	Cancel    []int // children to Cancel
	Halt      []int // children to Halt
}

// Child asks for another machine, whose end is told with Machine.ChildEnded.
type Child struct {
	ID  int
	Job *Job
}

// Hold keeps new work in the machine, for a later Take.
type Hold struct {
	Calls    bool `json:"calls,omitempty"`
	Children bool `json:"children,omitempty"`
}

// Take returns all that has not been taken before.
func (m *Machine) Take(hold Hold) Effects {
	effects := Effects{Events: m.events, Abandoned: m.abandoned}
	m.events, m.abandoned = nil, nil
	for _, s := range m.tops {
		m.takeFrom(s, hold, &effects)
	}
	return effects
}

func (m *Machine) takeFrom(s *scope, hold Hold, effects *Effects) {
	if s.Open != nil && s.Open.Call != nil && !s.Open.Call.Sent && !hold.Calls {
		effects.Calls = append(effects.Calls, m.sendCall(s))
	}
	switch c := s.Child; {
	case c == nil:
	case !c.Sent:
		if c.Sent = !hold.Children; c.Sent {
			effects.Children = append(effects.Children, Child{ID: s.id, Job: m.childJob(s)})
		}
	case c.Cancel == due:
		c.Cancel = sent
		effects.Cancel = append(effects.Cancel, s.id)
	case c.Halt == due:
		c.Halt = sent
		effects.Halt = append(effects.Halt, s.id)
	}
	for _, branch := range s.branches {
		m.takeFrom(branch, hold, effects)
	}
}
