package gateway

import (
	"context"

	"github.com/curfew/curfew/internal/audit"
)

// commit is one write to the disk, shared by the requests that arrived while the last was on its way.
type commit struct {
	events []audit.Event
	done   chan struct{}
	err    error
}

// storeFirst returns once the event is committed. The first to wait for a commit makes it, for all who join it.
func (t *Trail) storeFirst(ctx context.Context, event audit.Event) (*record, error) {
	t.mu.Lock()
	c, first := t.gathering, t.gathering == nil
	if first {
		c = &commit{done: make(chan struct{})}
		t.gathering = c
	}
	c.events = append(c.events, event)
	t.mu.Unlock()
	if first {
		// The others must not depend on this caller staying.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeLimit)
		defer cancel()
		t.committing.Lock()
		defer t.committing.Unlock()
		t.mu.Lock()
		t.gathering = nil
		t.mu.Unlock()
		c.err = audit.Store(ctx, t.DB, c.events...)
		close(c.done)
	}
	<-c.done
	event.Details = audit.Details{} // only the answer is left to store
	return &record{event: event}, c.err
}
