package bench

import (
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// BenchmarkFrozenReplica stops a replica while it is sealing, and times until another has sealed a new event of the
// same workspace and of a neighbour.
func BenchmarkFrozenReplica(b *testing.B) {
	l := newLab(b)
	frozen := l.install(b)
	other := l.neighbour(b, frozen)
	ask := func(query string, args ...any) (yes bool) {
		must(b, frozen.DB.QueryRow(b.Context(), query, args...).Scan(&yes))
		return yes
	}
	signal := func(signal syscall.Signal) { must(b, syscall.Kill(frozen.process.PID, signal)) }
	defer signal(syscall.SIGCONT)
	events := make([]audit.Event, 20_000)
	for n := range events {
		events[n] = audit.Stamp(actor.System(frozen.admin.Account.TenantID), time.Now(),
			audit.Event{Action: audit.KubeRequest})
	}
	must(b, audit.Store(b.Context(), frozen.DB, events...))
	harness.Eventually(b, "the replica to be stopped in a seal", func() bool {
		signal(syscall.SIGSTOP)
		time.Sleep(20 * time.Millisecond) // for its last statement to finish
		if ask(`SELECT EXISTS (SELECT 1 FROM pg_locks
			WHERE relation = 'audit_chains'::regclass AND mode = 'RowExclusiveLock')`) {
			return true
		}
		signal(syscall.SIGCONT)
		return false
	})
	began := time.Now()
	second, _ := harness.Spawn(b, frozen.Config.Storage)
	b.ReportMetric(time.Since(began).Seconds(), "second-started-s")
	for _, workspace := range []struct {
		name  string
		admin *harness.Client
	}{{"neighbour", other.admin}, {"own", frozen.admin}} {
		workspace.admin.On(second).Create("/tenants/me/groups", `{"name":"late"}`)
		harness.Eventually(b, "the seal", func() bool {
			return !ask("SELECT EXISTS (SELECT 1 FROM audit_unsealed WHERE tenant_id = $1)", workspace.admin.Account.TenantID)
		})
		b.ReportMetric(time.Since(began).Seconds(), workspace.name+"-sealed-s")
	}
}
