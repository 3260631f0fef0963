package interp

import (
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/outcome"
)

const (
	// The most iterations that one machine keeps open, itself or as children. A wider range is cut into shares.
	localWidth  = 1000
	remoteWidth = 250
	// rangeFanOut is the most shares of one range. Each may be cut again.
	rangeFanOut = 100
	// movesInARow keeps an iteration's events together in the log, without letting it starve the others.
	movesInARow = 32
)

// rangeState is how far a range has come.
type rangeState struct {
	Counts
	Next      int  `json:"next"` // the first item not yet given to an iteration or a share
	Halted    bool `json:"halted,omitempty"`
	Cancelled bool `json:"cancelled,omitempty"`
	ledgerState
}

// Halt has a range start no further iteration, because enough have failed elsewhere.
func (m *Machine) Halt() {
	if m.Range != nil {
		m.Range.Halted = true
	}
}

func (m *Machine) width() int {
	if m.plan.scopes[scopeName{step: m.job.Range.Step}].remote() {
		return remoteWidth
	}
	return localWidth
}

// stopped reports whether the range starts no further iteration.
func (m *Machine) stopped() bool {
	state, stopAfter := m.Range, m.plan.Workflow.Steps[m.job.Range.Step].Loop.StopAfter
	return state.Halted || state.Cancelled || stopAfter > 0 && state.Failed >= stopAfter || m.exhausted()
}

func (m *Machine) tickRange() (moved bool) {
	open := m.tops[:0]
	for _, s := range m.tops {
		moved = m.advance(s) || moved
		if !s.Status.Ended() {
			open = append(open, s)
		}
	}
	clear(m.tops[len(open):])
	m.tops = open

	if m.stopped() {
		return m.haltChildren() || moved
	}
	if m.job.Range.Concurrency > m.width() {
		return m.cutIntoShares() || moved
	}
	// Every free slot is filled before any of these iterations takes a step, as if they began together.
	for m.Range.Next < m.job.Range.To && len(m.tops) < m.job.Range.Concurrency {
		if moved = true; m.budget <= 0 {
			break
		}
		m.tops = append(m.tops, m.openIteration())
	}
	return moved
}

// advance moves an iteration or a share on and, if it has ended, counts it and lets it go.
func (m *Machine) advance(s *scope) (moved bool) {
	for moves := 0; moves < movesInARow && (moves == 0 || m.budget > 0) && m.tick(s); moves++ {
		moved = true
	}
	if !s.Status.Ended() {
		return moved
	}
	m.dropScope(s)
	switch {
	case s.Share != nil:
	case s.Status == flow.Succeeded:
		m.Range.Succeeded++
		if output := s.value(outputKey); output != nil {
			// Past the limit the loop fails, so further results are only measured.
			if m.Range.Bytes += output.Len(); m.Range.Bytes <= outcome.MaxOutput {
				m.enterResult(s.index(), output)
			}
		}
	case s.Status == flow.Failed:
		m.Range.Failed++
		m.enterError(s.index(), s.Label, s.Error)
	}
	return true
}

func (m *Machine) openIteration() *scope {
	index := m.Range.Next
	m.Range.Next++
	s := m.newScope(m.job.Flow.Iteration(m.job.Range.Step, index), nil)
	item := &Binding{Value: m.itemAt(index)}
	s.bind(itemKey, item)
	if alias := s.plan.gateway.Loop.As; alias != "" {
		s.bind(alias, item)
	}
	if s.plan.remote() {
		s.Status, s.Child = flow.Running, &child{}
	}
	return s
}

// cutIntoShares gives children even shares of the items and of the concurrency.
func (m *Machine) cutIntoShares() bool {
	whole := m.job.Range
	if m.Range.Next == whole.To {
		return false
	}
	m.Range.Next = whole.To
	count := min((whole.Concurrency-1)/m.width()+1, rangeFanOut)
	part := func(total, i int) int { return total * i / count }
	for i := range count {
		s := m.newScope(m.job.Flow, nil)
		s.Status, s.Child = flow.Running, &child{}
		s.Share = &Range{
			Step: whole.Step,
			From: whole.From + part(whole.To-whole.From, i),
			To:   whole.From + part(whole.To-whole.From, i+1),
		}
		s.Share.Concurrency = min(part(whole.Concurrency, i+1)-part(whole.Concurrency, i), s.Share.To-s.Share.From)
		m.tops = append(m.tops, s)
	}
	return true
}

// haltChildren passes a stop on: children that have not been sent never are, and shares start nothing further.
func (m *Machine) haltChildren() (moved bool) {
	for _, s := range m.tops {
		switch {
		case s.Child == nil || s.Open != nil:
		case !s.Child.Sent:
			moved = m.stopChild(s) || moved
		case s.Share != nil && s.Child.Halt == unasked && !m.Range.Cancelled:
			s.Child.Halt = due
		}
	}
	return moved
}

func (m *Machine) addShare(share *Range, report *Report) {
	counts, ledger := m.account(share, report)
	m.Range.Succeeded += counts.Succeeded
	m.Range.Failed += counts.Failed
	m.Range.Bytes += counts.Bytes
	m.ledger.bindAll(ledger)
}

func (m *Machine) rangeReport() *Report {
	if len(m.tops) > 0 || m.Range.Next < m.job.Range.To && !m.stopped() {
		return nil
	}
	m.seal(resultsBook)
	m.seal(errorsBook)
	counts := m.Range.Counts
	report := &Report{Status: flow.Succeeded, Steps: m.Steps, Counts: &counts, Bindings: m.ledger.entries}
	if m.Range.Cancelled {
		report.Status = flow.Cancelled
	}
	return report
}

// account returns a range's counts and ledger. If an operator ended the range, all its items count as failed.
func (m *Machine) account(items *Range, report *Report) (Counts, map[string]*Binding) {
	switch {
	case report.Status == flow.Failed:
		return Counts{Failed: items.To - items.From}, m.lostLedger(items, report.Error)
	case report.Counts == nil:
		return Counts{}, nil
	default:
		return *report.Counts, report.Bindings
	}
}
