package postgres

import (
	"context"
	"sync"
	"time"
)

// Outage says whether this process has lost its database. The gateway's poll, which asks ten times a second, keeps it.
type Outage struct {
	mu      sync.Mutex    // guards the fields below
	over    chan struct{} // nil between outages
	endedAt time.Time
}

// Begin does nothing during an outage.
func (o *Outage) Begin() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.over == nil {
		o.over = make(chan struct{})
	}
}

// End does nothing between outages.
func (o *Outage) End() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.over != nil {
		close(o.over)
		o.over, o.endedAt = nil, time.Now()
	}
}

// Ongoing reports whether the database is away now.
func (o *Outage) Ongoing() bool { return o.Within(0) }

// Within reports whether the database was away at any time in the last span. Until it has been back for as long as a
// heartbeat may take, an old heartbeat does not show that its replica has died.
func (o *Outage) Within(span time.Duration) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.over != nil || time.Since(o.endedAt) < span
}

// Wait returns when there is no outage, or with the error of ctx.
func (o *Outage) Wait(ctx context.Context) error {
	o.mu.Lock()
	over := o.over
	o.mu.Unlock()
	if over == nil {
		return nil
	}
	select {
	case <-over:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
