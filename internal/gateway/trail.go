package gateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	storeLimit = 5 * time.Second
	maxBacklog = 100_000
)

var errBacklog = errors.New("too many audit events are waiting to be stored")

// Trail is the audit of cluster requests. It writes outside DB.Tx, whose commits make the gateway
// confirm its view.
type Trail struct {
	DB  *postgres.DB
	Log *slog.Logger

	mu       sync.Mutex // guards the fields below and every record
	waiting  []*record
	refusals map[uuid.UUID]*refusalWindow // by account
}

type record struct {
	event  audit.Event
	queued bool
}

// begin puts a request on record: at once if it is sensitive, else with the next batch.
func (t *Trail) begin(ctx context.Context, event audit.Event, sensitive bool) (*record, error) {
	r := &record{event: event}
	t.mu.Lock()
	full := len(t.waiting) >= maxBacklog
	if !full && !sensitive {
		t.queue(r)
	}
	t.mu.Unlock()
	if full {
		return nil, errBacklog
	}
	if sensitive {
		ctx, cancel := context.WithTimeout(ctx, storeLimit)
		defer cancel()
		if err := audit.Store(ctx, t.DB, event); err != nil {
			return nil, err
		}
		r.event.Details = audit.Details{} // only the answer is left to store
	}
	return r, nil
}

// finish adds the answer.
func (t *Trail) finish(r *record, status int, answer audit.Answer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.event.Status = status
	r.event.Add(answer)
	t.queue(r)
}

// add stores an event with the next batch.
func (t *Trail) add(event audit.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue(&record{event: event})
}

func (t *Trail) backlog() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.waiting)
}

// queue needs mu.
func (t *Trail) queue(r *record) {
	if !r.queued {
		r.queued, t.waiting = true, append(t.waiting, r)
	}
}
