package grant_test

import (
	"path"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/noticemail"
	"github.com/curfew/curfew/internal/workflow/request"
)

func TestASelectorFollowsLabelsAndStaysOneGrant(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	clusters := &cluster.Service{DB: w.DB, Bindings: w.Grants.Bindings}
	eu, us := world.AddCluster(t, w.DB, w.Admin.TenantID, "eu"), world.AddCluster(t, w.DB, w.Admin.TenantID, "us")
	label := func(id uuid.UUID, env string) grant.Shift {
		_, shift, err := clusters.Mark(w.Ctx, w.Admin, w.Now, id, cluster.Marks{Labels: map[string]string{"env": env}})
		w.Do(err)
		return shift
	}
	label(eu, "prod")
	world.AddCluster(t, w.DB, w.Workspace("other").TenantID, "theirs")
	ana, names := w.Person("ana", actor.Member), []string{"payments-*"}
	for range 500 {
		names = append(names, uuid.NewString()) // too long for an index, however well it is compressed
	}
	made := world.Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, grant.Draft{
		AccountID: &ana.ID, ClusterSelector: "env == prod", Role: "viewer", Namespaces: names, End: grant.End{Duration: "1h"},
	}))
	reached := func() string { return strings.Join(w.Held(ana)[0].Clusters, " ") }
	world.Equal(t, "selector", made.Cluster, "env=prod")

	_, shift, err := clusters.PreviewMarks(w.Ctx, w.Admin, w.Now, us, cluster.Marks{
		Labels: map[string]string{"env": "prod"},
	})
	w.Do(err)
	world.Equal(t, "would gain", len(shift.Gained), 1)
	world.Equal(t, "after a rehearsal", reached(), "eu")
	label(us, "prod")
	world.Equal(t, "after a label", reached(), "eu us")
	world.Equal(t, "bell entries", len(grant.ApplyNoticeRule(w.Held(ana), w.Now, notice.Bell)), 1)
	due := world.Must((&noticemail.Service{DB: w.DB}).Due(w.Ctx, w.Now.Add(50*time.Minute)))
	world.Equal(t, "e-mails", len(due), 1)
	world.Equal(t, "the e-mail's key", due[0].Ending.ClusterID.String()+due[0].Ending.Namespace,
		made.PlaceID.String()+made.ScopeKey)

	world.Equal(t, "lost", len(label(eu, "dev").Lost), 1)
	w.Do(clusters.Delete(w.Ctx, w.Admin, w.Now, us, true))
	world.Equal(t, "after both left", reached(), "")
	world.Equal(t, "stays on record", len(world.Must(w.Grants.Stays(w.Ctx, made.ID))), 2)
}

func TestARuleGivesAtOnceOnlyWhatLiesWithinIt(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, bo := w.Person("ana", actor.Member), w.Person("bo", actor.Member)
	world.Must(w.DB.Exec(w.Ctx, `UPDATE clusters SET labels = '{"env": "prod"}'`))
	team, leads, rules := w.Group("team", ana), w.Group("leads", bo), &rule.Service{DB: w.DB}
	for _, access := range []grant.Access{
		grant.Typed("prod", "", "developer", "*"), grant.Typed("", "env=prod", "viewer", "pay-*, kube-*, !pay-pci"),
	} {
		world.Must(rules.Create(w.Ctx, w.Admin, w.Now,
			rule.Draft{GroupID: team, AtOnce: "1h", PerDay: "24h", ApproverGroupID: &leads}.For(access)))
	}
	requests := &request.Service{DB: w.DB, Grants: w.Grants, Mail: &mail.Service{DB: w.DB}}
	for _, c := range []struct {
		access           grant.Access
		atOnce, approver bool
	}{
		{grant.Typed("prod", "", "developer", "apps"), true, true},
		{grant.Typed("prod", "", "developer", "c*"), true, true},
		{grant.Typed("prod", "", "developer", "curfew-system"), false, false},
		{grant.Typed("prod", "", "developer", "apps, kube-system"), false, false},
		{grant.Typed("prod", "", "developer", "*"), true, true},
		{grant.Typed("", "env=prod,region=eu", "viewer", "pay-eu-*"), true, true},
		{grant.Typed("", "env=prod", "viewer", "pay-*"), false, false},
		{grant.Typed("", "env=prod", "viewer", "kube-system"), false, false},
		{grant.Typed("", "env", "viewer", "pay-eu"), false, false},
		{grant.Typed("prod", "", "viewer", "pay-eu"), true, true},
		{grant.Typed("prod", "", "admin", "apps"), false, false},
	} {
		r := world.Must(requests.Ask(w.Ctx, ana, w.Now, request.Draft{Duration: "1h", Reason: "x"}.For(c.access)))
		what := r.Cluster + "/" + r.Namespace
		world.Equal(t, what+" at once", r.Status == request.Approved, c.atOnce)
		world.Equal(t, what+" says why not", r.WaitsBecause != "", !c.atOnce)
		world.Equal(t, what+" is the approver's", requests.MayDecide(w.Ctx, bo, r) == nil, c.approver)
	}

	start := w.Now.Add(3 * time.Hour)
	later := world.Must(requests.Ask(w.Ctx, ana, w.Now,
		request.Draft{Duration: "1h", Reason: "x", StartsAt: &start}.For(grant.Typed("prod", "", "developer", "db"))))
	world.Equal(t, "a request that starts later", later.Status, request.Scheduled)
	world.Equal(t, "its end", later.Given.EndsAt, start.Add(time.Hour))
	moved := world.Must(w.Grants.Reschedule(w.Ctx, w.Admin, w.Now, later.Given.GrantID,
		grant.Times{StartsAt: new(start.Add(time.Hour))}))
	world.Equal(t, "a moved grant keeps its length", *moved.EndsAt, start.Add(2*time.Hour))
	w.Pass(4 * time.Hour)
	world.Equal(t, "at its start", w.Held(ana)[0].Status, grant.Active)
	_, err := w.Grants.Reschedule(w.Ctx, w.Admin, w.Now, moved.ID, grant.Times{StartsAt: new(w.Now.Add(time.Minute))})
	w.Refused(err, fault.Conflict)
}

func TestAMembershipsTermBoundsTheGroupsGrantsAndGivesNotice(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, team := w.Person("ana", actor.Member), w.Group("team")
	w.GrantGroup(team, "30d")
	rules, mails := &rule.Service{DB: w.DB}, &noticemail.Service{DB: w.DB}
	world.Must(rules.Create(w.Ctx, w.Admin, w.Now,
		rule.Draft{GroupID: team, AtOnce: "1h", PerDay: "1h"}.For(grant.Typed("prod", "", "viewer", "apps"))))
	shift := group.Term{StartsAt: new(w.Now.Add(time.Hour)), EndsAt: new(w.Now.Add(9 * time.Hour))}
	stands := func(when string, status grant.Status, offers, emails int) {
		w.Do(w.Groups.Sweep(w.Ctx, w.Now))
		world.Equal(t, when, world.Must(w.Grants.HeldSince(w.Ctx, ana, w.Now, ana.ID, time.Time{}))[0].Status, status)
		world.Equal(t, "rules "+when, len(world.Must(rules.Allowances(w.Ctx, ana, w.Now))), offers)
		world.Equal(t, "e-mails "+when, len(world.Must(mails.Due(w.Ctx, w.Now))), emails)
	}
	w.Do(w.Groups.AddFor(w.Ctx, w.Admin, w.Now, team, ana.ID, shift))
	stands("before the shift", grant.Scheduled, 0, 0)
	w.Pass(7*time.Hour - time.Second)
	w.Do(w.Groups.AddFor(w.Ctx, w.Admin, w.Now, team, ana.ID, shift))
	stands("during it", grant.Active, 1, 0)
	w.Pass(time.Second)
	stands("with a quarter of it left", grant.Active, 1, 1)
	shift.EndsAt = new(w.Now.Add(3 * time.Hour))
	w.Do(w.Groups.AddFor(w.Ctx, w.Admin, w.Now, team, ana.ID, shift))
	stands("after an hour was added", grant.Active, 1, 0)
	w.Pass(3 * time.Hour)
	stands("after it", grant.Ended, 0, 0)
	world.Equal(t, "leaves on record", len(w.Events(audit.GroupLeave)), 1)
}

func TestANewcomerJoinsTheInvitationsGroups(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	team, invites := w.Group("team"), &invite.Service{DB: w.DB, Mail: &mail.Service{DB: w.DB}}
	w.GrantGroup(team, "1h")
	draft := invite.Draft{Email: "new@acme.example", Role: "member", GroupIDs: []uuid.UUID{team, team}}
	_, err := invites.Create(w.Ctx, w.Workspace("other"), w.Now, draft)
	w.Refused(err, fault.NotFound)
	sent := world.Must(invites.Create(w.Ctx, w.Admin, w.Now, draft))
	joined := world.Must(invites.Accept(w.Ctx, w.Now, "", path.Base(sent.URL),
		account.Newcomer{Name: "New", Password: world.Password}))
	world.Equal(t, "grants at the first sign-in", len(w.Held(joined.Actor("acme", ""))), 1)
}
