package gateway

import (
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

	committing sync.Mutex // held while a commit is on its way

	mu        sync.Mutex // guards the fields below and every record
	waiting   []*record
	gathering *commit                      // the next one, if a request waits for it
	refusals  map[uuid.UUID]*refusalWindow // by account
}

type record struct {
	event  audit.Event
	queued bool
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
func (t *Trail) add(event audit.Event) *record {
	r := &record{event: event}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue(r)
	return r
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
