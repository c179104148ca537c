package gateway

import (
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
)

// An account's first refusals in each window are stored one by one. The rest are counted into one event.
const (
	refusalsStored      = 50
	refusalWindowLength = 10 * time.Second
)

type refusalWindow struct {
	opened time.Time
	count  int
	last   audit.Event // the latest of those that were only counted
}

// refused records a request that was not forwarded, and reports whether it has an event of its own.
func (t *Trail) refused(event audit.Event, refusal *Refusal) bool {
	event.Status, event.Reason = refusal.Status(), string(refusal.Reason)
	t.mu.Lock()
	defer t.mu.Unlock()
	window := t.refusals[*event.ActorID]
	if window == nil {
		window = &refusalWindow{opened: time.Now()}
		if t.refusals == nil {
			t.refusals = map[uuid.UUID]*refusalWindow{}
		}
		t.refusals[*event.ActorID] = window
	}
	window.count++
	if window.count > refusalsStored {
		window.last = event
		return false
	}
	if len(t.waiting) < maxBacklog {
		t.queue(&record{event: event})
	}
	return true
}

// closeWindows queues the counts of the windows that have been open for at least so long.
func (t *Trail) closeWindows(openFor time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for accountID, window := range t.refusals {
		if time.Since(window.opened) < openFor {
			continue
		}
		delete(t.refusals, accountID)
		window.last.Count = window.count - refusalsStored
		if window.last.Count > 0 && len(t.waiting) < maxBacklog {
			t.queue(&record{event: window.last})
		}
	}
}
