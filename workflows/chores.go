package workflows

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// choreRest lets work gather between rounds, so that a stream of it is done in batches.
	choreRest    = 20 * time.Millisecond
	choreBackoff = time.Second
)

// chores does one kind of background work when asked: for each name in a goroutine of its own, until none is left.
// It is only a way to be prompt. The work itself is in the store, so an ask may be lost or repeated.
type chores struct {
	what string
	do   func(ctx context.Context, name string) (more bool, err error)

	mu      sync.Mutex
	begin   func(name string) // nil unless open
	running map[string]bool   // whether it was asked for again
}

// open takes asks until the returned function is called, which waits for ctx to end the work under way.
func (c *chores) open(ctx context.Context) (wait func()) {
	var working sync.WaitGroup
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = map[string]bool{}
	c.begin = func(name string) { working.Go(func() { c.work(ctx, name) }) }
	return func() {
		c.mu.Lock()
		c.begin = nil
		c.mu.Unlock()
		working.Wait()
	}
}

func (c *chores) ask(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.begin == nil {
		return
	}
	_, running := c.running[name]
	if c.running[name] = running; !running {
		c.begin(name)
	}
}

func (c *chores) work(ctx context.Context, name string) {
	log := slog.Default()
	if name != "" {
		log = log.With("workflow", name)
	}
	for failing := false; ; {
		more, err := c.do(ctx, name)
		rest := choreRest
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			if rest = choreBackoff; !failing {
				log.Warn("a worker failed to "+c.what+", and keeps trying", "error", err)
			}
		case more:
			rest = 0
		}
		failing = err != nil
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
		if !more && !failing && c.retire(name) {
			return
		}
	}
}

// retire ends the work for a name, unless it has been asked for again.
func (c *chores) retire(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[name] {
		c.running[name] = false
		return false
	}
	delete(c.running, name)
	return true
}
