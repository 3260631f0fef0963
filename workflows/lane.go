package workflows

import "sync"

// lane runs work in the order given, on at most width goroutines. What waits its turn has no goroutine, and so
// costs little memory.
type lane struct {
	width int

	mu      sync.Mutex
	waiting []func()
	running int
}

func (l *lane) run(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting = append(l.waiting, work); l.running < l.width {
		l.running++
		go func() {
			for work := l.next(); work != nil; work = l.next() {
				work()
			}
		}()
	}
}

// next gives nil to a goroutine that is to end.
func (l *lane) next() (work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.running--
		return nil
	}
	work, l.waiting[0], l.waiting = l.waiting[0], nil, l.waiting[1:]
	return work
}
