package gateway

import (
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestWritersAtOnceShareACommitAndNoneGoesOnBeforeIt(t *testing.T) {
	w := world.New(t)
	trail := &Trail{DB: w.DB}
	const writers = 20
	var writing sync.WaitGroup
	trail.committing.Lock() // as while an earlier commit is on its way
	for range writers {
		writing.Go(func() {
			event := world.Call(w.Admin, w.Now, 0, audit.Details{Verb: "delete"})
			_, err := trail.storeFirst(w.Ctx, event)
			if stored, _ := audit.Rows(w.Ctx, w.DB, event.TenantID, []uuid.UUID{event.ID}); err != nil || len(stored) != 1 {
				t.Errorf("a write went on without its event: %v", err)
			}
		})
	}
	for gathered := 0; gathered < writers; runtime.Gosched() {
		if trail.mu.Lock(); trail.gathering != nil {
			gathered = len(trail.gathering.events)
		}
		trail.mu.Unlock()
	}
	trail.committing.Unlock()
	writing.Wait()
	var commits int
	w.Do(w.DB.QueryRow(w.Ctx, "SELECT count(DISTINCT xmin::text) FROM audit_events WHERE action = 'kube.request'").
		Scan(&commits))
	world.Equal(t, "commits", commits, 1)
}
