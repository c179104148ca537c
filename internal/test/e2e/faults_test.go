package e2e

import (
	"context"
	"flag"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
)

var longFaults = flag.Bool("faults.long", false,
	"three rounds of longer faults, and the real waits between attempts at an e-mail")

type breakage struct {
	name       string
	begin, end func()
	// revokeLag is how long the second replica may take to follow a revoke.
	revokeLag time.Duration
}

func (f *fleet) breakages() []breakage {
	return []breakage{
		{"kill", func() { f.second.Kill(f.t) }, f.startSecond, time.Second},
		{"postgres", f.crashPostgres, func() {}, 5 * time.Second},
		{"stall", f.database.Stall, f.database.Restore, 5 * time.Second},
		{"cluster", f.cluster.Cut, f.cluster.Restore, time.Second},
		{"resend", func() {
			calls := 0
			f.resend.Decide(func(resendmock.Call) resendmock.Answer {
				calls++
				return []resendmock.Answer{{Drop: true}, {Status: http.StatusInternalServerError}}[calls%2]
			})
		}, func() { f.resend.Always(resendmock.Answer{}) }, time.Second},
	}
}

// loseAccessDuring has one person's grant end and another's revoked while something is broken.
func (f *fleet) loseAccessDuring(b breakage, name string, lasting, pause time.Duration) {
	ending, revoked := f.hire(name+"-ending"), f.hire(name+"-revoked")
	stop := load(f.ctx, pause, func(ctx context.Context) []func() bool {
		return slices.Concat(ending.calls(ctx, 0), ending.calls(ctx, 1), revoked.calls(ctx, 0), revoked.calls(ctx, 1))
	})
	defer stop()
	f.shift(&ending.grant, 2*time.Second)
	time.Sleep(500 * time.Millisecond)
	b.begin()
	if !*longFaults {
		time.Sleep(time.Second) // a revoke at the very start of a stall leaves a busy machine little room
	}
	harness.Eventually(f.t, "the revoke", func() bool {
		return f.admin.Do(http.MethodDelete, "/tenants/me/grants/"+revoked.grant.ID.String(),
			"").Status < http.StatusInternalServerError
	})
	revokedAt := time.Now()
	time.Sleep(max(lasting, b.revokeLag+time.Second))
	b.end()
	stop()
	f.wantStoppedWithin(ending, *ending.grant.EndsAt, time.Second)
	f.wantStoppedWithin(revoked, revokedAt, b.revokeLag)
}

// wantStoppedWithin goes by the cluster's own audit log.
func (f *fleet) wantStoppedWithin(w *worker, lostAt time.Time, bound time.Duration) {
	requests, err := sharedCluster(f.t).Requests("curfew:acme:" + w.Account.Email)
	must(f.t, err)
	var last, lastStream time.Time
	for _, r := range requests {
		if strings.Contains(r.RequestURI, f.namespace) && r.ReceivedAt.After(last) {
			last = r.ReceivedAt
		}
	}
	for _, closed := range w.closed {
		select {
		case at := <-closed:
			lastStream = slices.MaxFunc([]time.Time{lastStream, at}, time.Time.Compare)
		default:
			f.t.Errorf("a watch of %s is still open", w.Account.Email)
		}
	}
	f.t.Logf("%-34s last request %+.2f s, last stream %+.2f s", w.Account.Email,
		last.Sub(lostAt).Seconds(), lastStream.Sub(lostAt).Seconds())
	if last.IsZero() || last.Sub(lostAt) > bound || lastStream.Sub(lostAt) > bound {
		f.t.Errorf("%s was not stopped within %s", w.Account.Email, bound)
	}
}

func (f *fleet) wantOneEmailEach(addresses []string) {
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(500 * time.Millisecond) {
		var sent int
		must(f.t, f.curfew.DB.QueryRow(f.ctx, `SELECT count(*) FROM emails e JOIN accounts a ON a.id = e.account_id `+
			`WHERE e.state = 'sent' AND a.email = ANY ($1)`, addresses).Scan(&sent))
		if sent == len(addresses) || time.Now().After(deadline) {
			break
		}
		if !*longFaults {
			_, err := f.curfew.DB.Exec(f.ctx,
				`UPDATE emails SET due_at = now(), requeue_at = now() WHERE due_at > now() + '31 seconds'`)
			must(f.t, err)
		}
	}
	for _, address := range addresses {
		if got := len(f.resend.Inbox(address)); got != 1 {
			f.t.Errorf("%s got %d e-mails", address, got)
		}
	}
	f.t.Logf("%d e-mails were due, and took %d calls", len(addresses), len(f.resend.Calls()))
}

func (f *fleet) wantEveryWriteAudited() {
	requests, err := sharedCluster(f.t).Requests("/namespaces/" + f.namespace + "/configmaps")
	must(f.t, err)
	var writes []string
	for _, r := range requests {
		if r.Verb == "create" {
			writes = append(writes, r.AuditID)
		}
	}
	var audited int
	must(f.t, f.curfew.DB.QueryRow(f.ctx, `SELECT count(*) FROM audit_events WHERE details->>'audit_id' = ANY ($1)`,
		writes).Scan(&audited))
	if f.t.Logf("%d writes reached the cluster", len(writes)); audited != len(writes) || audited == 0 {
		f.t.Errorf("%d of them are in the audit", audited)
	}
}

func (f *fleet) wantEvidenceWhole() {
	rows, _ := f.curfew.DB.Query(f.ctx, "SELECT id FROM audit_events")
	missing, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	must(f.t, err)
	f.t.Logf("%d events are in the audit", len(missing))
	harness.Eventually(f.t, "the sink to have every event", func() bool {
		missing = slices.DeleteFunc(missing, func(id uuid.UUID) bool {
			_, sent := f.collected.Load(id)
			return sent
		})
		return len(missing) == 0
	})
	_, err = f.curfew.Seals().Verify(f.ctx, f.admin.Account.TenantID, "")
	must(f.t, err)
}
