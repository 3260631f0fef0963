package history

import "github.com/looptrail/looptrail/history/flow"

// Tally counts the scopes of one visit to a gateway by status.
type Tally struct {
	Count     int `json:"count"`
	Running   int `json:"running,omitempty"`
	Waiting   int `json:"waiting,omitempty"`
	Succeeded int `json:"succeeded,omitempty"`
	Failed    int `json:"failed,omitempty"`
	Cancelled int `json:"cancelled,omitempty"`

	// Indexes of items. Each counts only if there is such an item.
	FirstFailed  int `json:"firstFailed,omitempty"`
	FirstWaiting int `json:"firstWaiting,omitempty"`
	Last         int `json:"last,omitempty"`
}

func tallyOf(index int, status flow.Status) Tally {
	t := Tally{Count: 1, Last: index}
	switch status {
	case flow.Running:
		t.Running = 1
	case flow.Waiting:
		t.Waiting, t.FirstWaiting = 1, index
	case flow.Succeeded:
		t.Succeeded = 1
	case flow.Failed:
		t.Failed, t.FirstFailed = 1, index
	case flow.Cancelled:
		t.Cancelled = 1
	case flow.Skipped:
	}
	return t
}

func (t *Tally) add(other Tally) {
	if other.Failed > 0 && (t.Failed == 0 || other.FirstFailed < t.FirstFailed) {
		t.FirstFailed = other.FirstFailed
	}
	if other.Waiting > 0 && (t.Waiting == 0 || other.FirstWaiting < t.FirstWaiting) {
		t.FirstWaiting = other.FirstWaiting
	}
	t.Last = max(t.Last, other.Last)
	t.Count += other.Count
	t.Running += other.Running
	t.Waiting += other.Waiting
	t.Succeeded += other.Succeeded
	t.Failed += other.Failed
	t.Cancelled += other.Cancelled
}

// waits reports whether some scope is open, and all that are open wait.
func (t *Tally) waits() bool { return t.Waiting > 0 && t.Running == 0 }

// mostTelling is the item that a path shows unless told otherwise.
func (t *Tally) mostTelling() int {
	switch {
	case t.Failed > 0:
		return t.FirstFailed
	case t.Waiting > 0:
		return t.FirstWaiting
	default:
		return t.Last
	}
}
