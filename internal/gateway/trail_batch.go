package gateway

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/metrics"
)

const (
	flushEvery = 250 * time.Millisecond
	batchSize  = 2000
)

// Run stores what is waiting, again and again, and once more when ctx is done.
func (t *Trail) Run(ctx context.Context) {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			t.closeWindows(0)
			if err := t.flush(context.WithoutCancel(ctx)); err != nil {
				t.Log.Error("gateway: audit events are lost at shutdown", "events", t.backlog(), "cause", err)
			}
			return
		}
		t.closeWindows(refusalWindowLength)
		err := t.flush(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			t.Log.Error("gateway: cannot store audit events; keeping them to try again", "error", err)
		}
		failing = err != nil
		metrics.AuditBacklog.Set(float64(t.backlog()))
	}
}

func (t *Trail) flush(ctx context.Context) error {
	for {
		records, events := t.take()
		if len(records) == 0 {
			return nil
		}
		if err := t.store(ctx, events); err != nil {
			t.mu.Lock()
			for _, r := range records {
				t.queue(r)
			}
			t.mu.Unlock()
			return err
		}
		if len(records) < batchSize {
			return nil
		}
	}
}

// take copies the events, because a request that is still open goes on to change its own.
func (t *Trail) take() ([]*record, []audit.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	records := slices.Clone(t.waiting[:min(len(t.waiting), batchSize)])
	t.waiting = slices.Delete(t.waiting, 0, len(records))
	events := make([]audit.Event, len(records))
	for i, r := range records {
		events[i], r.queued = r.event, false
	}
	return records, events
}

func (t *Trail) store(ctx context.Context, events []audit.Event) error {
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	if err := audit.Store(ctx, t.DB, events...); err != nil {
		return err
	}
	used := map[uuid.UUID]bool{}
	for _, e := range events {
		if e.TokenID != nil && e.Status != http.StatusUnauthorized {
			used[*e.TokenID] = true
		}
	}
	return credential.TouchTokens(ctx, t.DB, events[len(events)-1].At, slices.Collect(maps.Keys(used))...)
}
