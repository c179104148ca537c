package review_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/configfile"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/review"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type scene struct {
	*world.World
	reviews *review.Service
}

func newScene(t testing.TB) scene {
	w := world.New(t)
	seals := &seal.Service{DB: w.DB, Keys: w.Keys, Now: func() time.Time { return w.Now }, Tally: receipt.Tally}
	return scene{w, &review.Service{
		DB: w.DB, Grants: w.Grants, Groups: w.Groups, Roles: &role.Service{DB: w.DB}, Rules: &rule.Service{DB: w.DB},
		Seals: seals, Mail: &mail.Service{},
	}}
}

func (s scene) start(unanswered string) review.Review {
	started := world.Must(s.reviews.Start(s.Ctx, s.Admin, s.Now,
		review.Terms{Name: "Q1", DueAt: s.Now.Add(input.Day), Unanswered: unanswered}))
	s.Do(s.reviews.Prepare(s.Ctx, s.Now, review.PrepareJob{TenantID: s.Admin.TenantID, ReviewID: started.ID}))
	return started
}

func (s scene) mine(by actor.Actor) []review.Item { return world.Must(s.reviews.Mine(s.Ctx, by, 100)) }

func (s scene) decide(by actor.Actor, item review.Item, decision string) (review.Item, error) {
	return s.reviews.Decide(s.Ctx, by, s.Now, item.ReviewID, item.ID, review.Answer{Decision: decision})
}

// sweep runs the job once, and gives the review's status.
func (s scene) sweep(r review.Review) string {
	s.Do(s.reviews.Sweep(s.Ctx, s.Now))
	return world.Must(s.reviews.Get(s.Ctx, s.Admin, r.ID)).Status
}

const fileWithAGrant = `grants:
  - {name: a, account: ana@acme.example, cluster: prod, role: viewer, namespace: b, permanent: true}`

func (s scene) apply(text string) {
	files := &configfile.Service{
		DB: s.DB, Accounts: s.Accounts, Grants: s.Grants, Groups: s.Groups, Roles: s.reviews.Roles, Rules: s.reviews.Rules,
		Clusters: &cluster.Service{DB: s.DB}, Trusts: &trust.Service{DB: s.DB},
		Tenants: &tenant.Service{DB: s.DB, Keys: s.Keys},
	}
	world.Must(files.Apply(s.Ctx, s.Admin, s.Now, []byte(text), configfile.Options{Prune: true}))
}

func TestOwnersDecideOnceAndNeverTheirOwnAccess(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, lead := s.Person("ana", actor.Member), s.Person("lead", actor.Member)
	team := s.Group("team", ana, lead)
	s.Do(s.Groups.SetOwners(s.Ctx, s.Admin, s.Now, team, []uuid.UUID{lead.ID}))
	s.GrantGroup(team, "40d")
	s.Grant(ana, "8h")
	started := s.start("keep")
	world.Equal(t, "items", started.Total, 3)
	world.Equal(t, "the admin's, which are the owner's own", len(s.mine(s.Admin)), 2)
	world.Equal(t, "the owner's", len(s.mine(lead)), 1)

	hers := s.mine(lead)[0]
	_, err := s.decide(ana, hers, "keep")
	s.Refused(err, fault.NotFound)
	world.Equal(t, "ended", world.Must(s.decide(lead, hers, "end")).Outcome, review.Ending)
	world.Must(s.decide(lead, hers, "end"))
	_, err = s.decide(lead, hers, "keep")
	s.Refused(err, fault.Conflict)
	world.Equal(t, "her end", s.Held(ana)[1].EndsAt.Sub(s.Now), review.Grace)
	world.Equal(t, "decisions in the audit", len(s.Events(audit.ReviewDecide)), 1)

	s.Pass(input.Day)
	s.Do(s.reviews.Sweep(s.Ctx, s.Now))
	world.Equal(t, "at its due date", world.Must(s.reviews.Get(s.Ctx, s.Admin, started.ID)).Status, review.Closed)
	world.Equal(t, "what nobody answered", s.Held(lead)[0].EndsAt.Sub(s.Now), 39*input.Day)
}

func TestWhatNobodyAnswersEndsUnlessItIsKeptElsewhere(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, team := s.Person("ana", actor.Member), s.Group("team")
	s.Grant(ana, "40d")
	change := func(do func(context.Context, pgx.Tx, actor.Actor, time.Time, group.Source, uuid.UUID, uuid.UUID) error) {
		s.Do(s.DB.Tx(s.Ctx, func(tx pgx.Tx) error { return do(s.Ctx, tx, s.Admin, s.Now, group.BySCIM, team, ana.ID) }))
	}
	world.Must((&scim.Service{DB: s.DB}).NewToken(s.Ctx, s.Admin, s.Now))
	change(group.AddInTx)
	started := s.start("end")
	s.Pass(input.Day)
	world.Equal(t, "while SCIM keeps her", s.sweep(started), review.Open)
	world.Equal(t, "her grant", s.Held(ana)[0].EndsAt.Sub(s.Now), review.Grace)
	change(group.RemoveInTx)
	world.Equal(t, "once it has let go", s.sweep(started), review.Closed)
}

func TestWhatIsEndedBeforeItsStartNeverBegins(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, team, start := s.Person("ana", actor.Member), s.Group("team"), s.Now.Add(time.Hour)
	booking := world.Draft("60d")
	booking.AccountID, booking.StartsAt = &ana.ID, &start
	world.Must(s.Grants.Create(s.Ctx, s.Admin, s.Now, booking))
	s.GrantGroup(team, "8h")
	s.Do(s.Groups.AddFor(s.Ctx, s.Admin, s.Now, team, ana.ID, group.Term{StartsAt: &start}))
	world.Equal(t, "items", s.start("keep").Total, 2)
	for _, item := range s.mine(s.Admin) {
		world.Equal(t, string(item.Kind), world.Must(s.decide(s.Admin, item, "end")).Outcome, review.Ended)
	}
	s.Pass(2 * time.Hour)
	world.Equal(t, "her grants", len(s.Held(ana)), 0)
}

func TestAnItemThatNobodyCanDecideSaysSo(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Grant(s.Admin, "40d")
	started := s.start("keep")
	noReviewer := func() bool { return world.Must(s.reviews.Items(s.Ctx, s.Admin, started.ID, 0, 1))[0].NoReviewer }
	world.Equal(t, "with one admin", noReviewer(), true)
	s.Person("bo", actor.Admin)
	world.Equal(t, "with two", noReviewer(), false)
}

func TestEndingARuleKeepsItsSafeguards(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	draft := rule.Draft{GroupID: s.Group("team"), Cluster: "prod", Role: "admin", Namespace: "apps", AtMost: "4h"}
	world.Must(s.reviews.Rules.Create(s.Ctx, s.Admin, s.Now, draft))
	draft.Role, draft.AtOnce, draft.PerDay = "developer", "1h", "2h"
	world.Must(s.reviews.Rules.Create(s.Ctx, s.Admin, s.Now, draft))
	world.Equal(t, "items", s.start("keep").Total, 1)
	world.Equal(t, "ended", world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end")).Outcome, review.Ended)
	left := world.Must(s.reviews.Rules.List(s.Ctx, s.Admin, paging.Request{})).Items
	world.Equal(t, "rules", len(left), 2)
	for _, r := range left {
		world.Equal(t, r.Role, r.AtOnce == 0 && time.Duration(r.AtMost) == 4*time.Hour, true)
	}
}

func TestAnItemWaitsForAsLongAsTheFileWouldPutItBack(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana := s.Person("ana", actor.Member)
	s.apply(fileWithAGrant)
	started := s.start("keep")
	world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end"))
	s.Do(s.Grants.Revoke(s.Ctx, s.Admin, s.Now, s.Held(ana)[0].ID))
	world.Equal(t, "once revoked on the page", s.sweep(started), review.Open)
	s.apply(fileWithAGrant)
	world.Equal(t, "once made again", s.sweep(started), review.Open)
	s.apply("{}")
	world.Equal(t, "once out of the file", s.sweep(started), review.Closed)
}

func BenchmarkStartingTenThousandItemsOverFiveMillionEvents(b *testing.B) {
	s := newScene(b)
	first := s.Grant(s.Person("ana", actor.Member), "40d")
	world.Must(s.DB.Exec(s.Ctx, `
		INSERT INTO grants (id, tenant_id, account_id, cluster_id, role_id, namespace, starts_at, reason)
		SELECT gen_random_uuid(), tenant_id, account_id, cluster_id, role_id, 'ns-' || n, starts_at, ''
		FROM grants, generate_series(2, 10000) n WHERE id = $1`, first.ID))
	world.Must(s.DB.Exec(s.Ctx, `WITH calls AS MATERIALIZED (
			SELECT gen_random_uuid() AS id, g.id AS grant_id, g.tenant_id, g.account_id, g.namespace,
			       $1::timestamptz - n * interval '1 hour' AS at FROM grants g, generate_series(1, 500) n
		), linked AS (
			INSERT INTO grant_events SELECT grant_id, at, id, account_id, '', false FROM calls
		)
		INSERT INTO audit_events (id, tenant_id, at, action, actor, address, cluster, status, details)
		SELECT id, tenant_id, at, 'kube.request', 'ana@acme.example', '', 'prod', 200,
		       jsonb_build_object('verb', 'list', 'resource', 'pods', 'namespace', namespace) FROM calls`, s.Now))
	world.Must(s.DB.Exec(s.Ctx, "VACUUM ANALYZE grants, grant_events, audit_events"))
	for b.Loop() {
		s.start("keep")
	}
}
