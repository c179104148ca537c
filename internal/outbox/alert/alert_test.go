package alert_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// scene is a workspace whose admin acts while bea, another admin, watches.
type scene struct {
	*world.World
	alerts   *alert.Service
	bea, ana actor.Actor
}

func newScene(t *testing.T) scene {
	t.Parallel()
	w := world.New(t)
	ledger := &mail.Service{DB: w.DB, Keys: w.Keys, Sender: mail.NewResend("key", "curfew@example.com", nil)}
	return scene{w, &alert.Service{DB: w.DB, Mail: ledger}, w.Person("bea", actor.Admin), w.Person("ana", actor.Member)}
}

// rang checks what bea's bell has gained, and that the admin's own has nothing of it.
func (s scene) rang(after, want string) {
	s.T.Helper()
	got := paging.Map(world.Must(alert.Bell(s.Ctx, s.DB, s.bea)), func(a alert.Alert) string {
		return fmt.Sprint(a.Count, " ", a.Kind, " ", a.Event.Action)
	})
	world.Equal(s.T, after, strings.Join(got, ", "), want)
	for _, a := range world.Must(alert.Bell(s.Ctx, s.DB, s.Admin)) {
		world.Equal(s.T, "told of their own act", a.Event.Actor == s.Admin.Handle, false)
	}
	s.Do(s.alerts.MarkSeen(s.Ctx, s.bea, s.Now))
}

func (s scene) mails() (count int) {
	s.Do(s.alerts.Tell(s.Ctx, s.Now))
	s.Do(s.DB.QueryRow(s.Ctx, "SELECT count(*) FROM emails WHERE kind = 'alert'").Scan(&count))
	return count
}

func TestEveryWayToGrantOneselfIsTold(t *testing.T) {
	s := newScene(t)
	s.Grant(s.ana, "1h")
	own := s.Group("own", s.Admin)
	s.rang("a grant to another, and joining a group that gives nothing", "")
	g := s.Grant(s.Admin, "2h")
	s.rang("a direct grant", "1 self_grant grant.create")
	world.Must(s.Grants.Move(s.Ctx, s.Admin, s.Now, g.ID, grant.End{Duration: "1h"}))
	s.rang("an earlier end", "")
	world.Must(s.Grants.Extend(s.Ctx, s.Admin, s.Now, g.ID, "1h"))
	s.rang("a later end", "1 self_grant grant.update")
	s.GrantGroup(own, "1h")
	s.rang("a grant to one's group", "1 self_grant grant.create")

	other := s.Group("other")
	s.GrantGroup(other, "8h")
	stay := func(hours time.Duration) {
		s.Do(s.Groups.AddFor(s.Ctx, s.Admin, s.Now, other, s.Admin.ID, group.Term{EndsAt: new(s.Now.Add(hours * time.Hour))}))
	}
	stay(2)
	s.rang("joining a group that holds a grant", "1 self_grant group.join")
	stay(1)
	s.rang("a shorter stay", "")
	stay(3)
	s.rang("a longer stay", "1 self_grant group.term")

	world.Must((&rule.Service{DB: s.DB}).Create(s.Ctx, s.Admin, s.Now, rule.Draft{
		GroupID: own, Cluster: "prod", Role: "admin", Namespace: "apps", AtOnce: "1h", PerDay: "1h",
	}))
	s.rang("a rule for one's group", "1 self_grant rule.create")

	later := world.Draft("1h").For(grant.Typed("", "env=prod", "viewer", "apps"))
	later.AccountID, later.StartsAt = &s.Admin.ID, new(s.Now.Add(input.Day))
	g = world.Must(s.Grants.Store(s.Ctx, s.bea, s.Now, later))
	world.Must(s.Grants.Reschedule(s.Ctx, s.Admin, s.Now, g.ID, grant.Times{StartsAt: &s.Now}))
	s.rang("an earlier start", "1 self_grant grant.reschedule")
	prod := world.Must(grant.LoadFleet(s.Ctx, s.DB, s.Admin.TenantID))[0].ID
	label := func(env string) {
		_, _, err := (&cluster.Service{DB: s.DB}).StoreMarks(s.Ctx, s.Admin, s.Now, prod,
			cluster.Marks{Labels: map[string]string{"env": env}})
		s.Do(err)
	}
	label("prod")
	s.rang("a label that one's selector matches", "1 self_grant grant.cluster_joined")
	world.Must((&rule.Service{DB: s.DB}).Create(s.Ctx, s.bea, s.Now, rule.Draft{
		GroupID: own, ClusterSelector: "env=dev", Role: "admin", Namespace: "*", AtOnce: "1h", PerDay: "1h",
	}))
	label("test")
	s.rang("a label that nothing matches", "")
	label("dev")
	s.rang("a label that one's rule matches", "1 self_grant cluster.labels")
}

func TestAPermanentClusterAdminIsToldWhateverItsRoleIsCalled(t *testing.T) {
	s := newScene(t)
	world.Must((&role.Service{DB: s.DB}).Create(s.Ctx, s.Admin, s.Now, role.Draft{
		Name: "helper", ClusterRole: "cluster-admin",
	}))
	team := s.Group("team")
	draft := grant.Draft{GroupID: &team, Cluster: "prod", Role: "helper", Namespace: "*", End: grant.End{Duration: "1h"}}
	g := world.Must(s.Grants.Store(s.Ctx, s.Admin, s.Now, draft))
	s.rang("for an hour", "")
	world.Must(s.Grants.Move(s.Ctx, s.Admin, s.Now, g.ID, grant.End{Duration: "30d"}))
	s.rang("for a month", "")
	world.Must(s.Grants.Move(s.Ctx, s.Admin, s.Now, g.ID, grant.End{EndsAt: new(s.Now.AddDate(40, 0, 0))}))
	s.rang("for forty years", "1 permanent_cluster_admin grant.update")
	s.Do(s.Groups.AddFor(s.Ctx, s.Admin, s.Now, team, s.bea.ID, group.Term{EndsAt: new(s.Now.AddDate(1, 0, 0))}))
	s.rang("a member for a year", "1 permanent_cluster_admin group.join")
	world.Must(s.Grants.Move(s.Ctx, s.Admin, s.Now, g.ID, grant.End{Permanent: true}))
	s.rang("taking the end away", "1 permanent_cluster_admin grant.update")
	s.Do(s.Groups.Add(s.Ctx, s.Admin, s.Now, team, s.ana.ID))
	s.rang("a new member of its group", "1 permanent_cluster_admin group.join")
	draft.End = grant.End{Permanent: true}
	world.Must(s.Grants.Store(s.Ctx, s.Admin, s.Now, draft))
	s.rang("with no end from the start", "1 permanent_cluster_admin grant.create")
	world.Equal(t, "a neighbour's list",
		len(world.Must(s.alerts.List(s.Ctx, s.Workspace("other"), paging.Request{})).Items), 0)
}

func TestEveryWayToBecomeAnAdminIsTold(t *testing.T) {
	s := newScene(t)
	change := func(id uuid.UUID, to account.Changes) { world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, id, to)) }
	bot := world.Must(s.Accounts.CreateBot(s.Ctx, s.Admin, s.Now, account.BotDraft{Kind: "bot", Name: "ci"}))
	change(s.ana.ID, account.Changes{Role: new("auditor")})
	s.rang("an auditor", "")
	change(s.ana.ID, account.Changes{Role: new("admin")})
	change(bot.ID, account.Changes{Role: new("admin")})
	s.rang("a person and a bot", "2 new_admin account.role")
	change(bot.ID, account.Changes{Disabled: new(true)})
	s.rang("disabling one", "1 admin_removed account.disable")
	change(bot.ID, account.Changes{Disabled: new(false)})
	s.rang("enabling one", "1 new_admin account.enable")

	invites := &invite.Service{DB: s.DB, Mail: &mail.Service{}}
	sent := world.Must(invites.Create(s.Ctx, s.Admin, s.Now, invite.Draft{Email: "cy@acme.example", Role: "admin"}))
	s.rang("an invitation", "1 new_admin invite.create")
	world.Must(invites.Accept(s.Ctx, s.Now, "", path.Base(sent.URL), account.Newcomer{
		Name: "Cy", Password: world.Password,
	}))
	s.rang("its acceptance", "1 new_admin invite.accept")
}

func TestEveryWayToActAsAnotherAdminIsTold(t *testing.T) {
	s := newScene(t)
	bot := world.Must(s.Accounts.CreateBot(s.Ctx, s.Admin, s.Now, account.BotDraft{Kind: "bot", Name: "ci"}))
	link := func(to actor.Actor) { world.Must((&signin.Service{DB: s.DB}).MakeLink(s.Ctx, s.Admin, s.Now, to.ID)) }
	issue := func() {
		world.Must((&token.Service{DB: s.DB}).BotAPIToken(s.Ctx, s.Admin, s.Now, bot.ID, token.Terms{}))
	}
	link(s.ana)
	link(s.Admin)
	issue()
	s.rang("for a member, for oneself and for an ordinary bot", "")
	link(s.bea)
	s.rang("a password link", "1 admin_credential user.password_link")
	world.Must(s.Accounts.Update(s.Ctx, s.bea, s.Now, bot.ID, account.Changes{Role: new("admin")}))
	issue()
	s.rang("a bot's token", "1 admin_credential token.create")
	world.Must((&trust.Service{DB: s.DB}).Create(s.Ctx, s.Admin, s.Now, bot.ID, trust.Draft{
		Issuer: trust.GitHub, Audience: "curfew", Claims: trust.Claims{"repository_id": "7"},
	}))
	s.rang("a bot's trust", "1 admin_credential trust.create")
}

func TestManyAlertsRingOnceAndALoopIsHeldBack(t *testing.T) {
	s := newScene(t)
	s.Do(s.DB.InOneTx(s.Ctx, func(ctx context.Context) (err error) {
		for i := 0; i < 50 && err == nil; i++ {
			draft := world.Draft("1h")
			draft.AccountID, draft.Namespace = &s.Admin.ID, fmt.Sprint("team-", i)
			_, err = s.Grants.Store(ctx, s.Admin, s.Now, draft)
		}
		return err
	}))
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() { world.Equal(t, "a replica's error", s.alerts.Tell(s.Ctx, s.Now), nil) })
	}
	replicas.Wait()
	world.Equal(t, "e-mails for one action", s.mails(), 1)
	s.rang("one action", "50 self_grant grant.create")

	for range 15 {
		s.Grant(s.Admin, "1h")
		s.mails()
	}
	world.Equal(t, "e-mails for a loop", s.mails(), 10)
	s.Pass(5 * time.Minute)
	world.Equal(t, "with the rest in one more", s.mails(), 11)
	latest := world.Must(s.alerts.List(s.Ctx, s.bea, paging.Request{})).Items[0]
	world.Equal(t, "what that one tells", world.Must(alert.Bulletin(s.Ctx, s.DB, s.bea.TenantID, latest.ID))[0].Count, 6)
}

func TestAnAdminWhoIsRemovedIsToldWithTheOthers(t *testing.T) {
	s := newScene(t)
	cy, di := s.Person("cy", actor.Admin), s.Person("di", actor.Admin)
	world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, cy.ID, account.Changes{Role: new("auditor")}))
	s.rang("demoting", "1 admin_removed account.role")
	world.Equal(t, "e-mails to bea, cy and di", s.mails(), 3)
	s.Do(s.Accounts.Delete(s.Ctx, s.Admin, s.Now, di.ID))
	s.rang("deleting", "1 admin_removed account.delete")
	s.Do(s.Accounts.Delete(s.Ctx, s.Admin, s.Now, s.ana.ID))
	s.rang("deleting a member", "")
}

func TestEveryWayToWeakenASafeguardIsTold(t *testing.T) {
	s := newScene(t)
	prod := world.Must(grant.LoadFleet(s.Ctx, s.DB, s.Admin.TenantID))[0].ID
	protect := func(entries ...string) {
		_, _, err := (&cluster.Service{DB: s.DB}).StoreMarks(s.Ctx, s.Admin, s.Now, prod,
			cluster.Marks{ProtectedNamespaces: entries})
		s.Do(err)
	}
	protect("curfew-system", "kube-*")
	s.rang("protecting more", "")
	protect("curfew-system", "kube-system")
	s.rang("protecting less", "1 namespace_unprotected cluster.protection")

	configure := func(to tenant.Settings) {
		world.Must((&tenant.Service{DB: s.DB}).Configure(s.Ctx, s.Admin, s.Now, to))
	}
	configure(tenant.Settings{ShellRecording: new("output"), RequireSecondFactor: new("admins")})
	s.rang("turning two on", "")
	configure(tenant.Settings{ShellRecording: new("off"), RequireSecondFactor: new("off"), Name: new("Acme")})
	s.rang("turning them off", "2 safeguard_off tenant.settings")

	s.Do((&sso.Service{DB: s.DB, SignIns: &signin.Service{Keys: s.Keys}}).Save(s.Ctx, s.Admin, s.Now, sso.Draft{
		Settings: sso.Settings{Issuer: "https://id.example.com", ClientID: "curfew"}, ClientSecret: "secret",
	}))
	s.rang("a provider", "1 sign_on_changed sso.save")
	world.Must(s.DB.Exec(s.Ctx, `
		INSERT INTO sso_identities (account_id, tenant_id, issuer, subject, confirmed_at, check_at)
		VALUES ($1, $2, '', 'bea', $3, $3)`, s.bea.ID, s.bea.TenantID, s.Now))
	s.Do((&sso.Service{DB: s.DB}).Unlink(s.Ctx, s.Admin, s.Now, s.bea.ID))
	s.rang("releasing an admin's link", "1 admin_credential sso.release")
}

func TestReplacingOrRemovingSlackIsTold(t *testing.T) {
	s := newScene(t)
	slack := slackmock.Start()
	defer slack.Close()
	apps := &slackapp.Service{DB: s.DB, Keys: s.Keys, URL: slack.URL + "/api/", Client: slack.Client()}
	setting := slackapp.Setting{BotToken: slackmock.BotToken, AppToken: slackmock.AppToken}
	world.Must(apps.Set(s.Ctx, s.Admin, s.Now, setting))
	s.rang("connecting it", "")
	setting.Channel = slackmock.Channel
	world.Must(apps.Set(s.Ctx, s.Admin, s.Now, setting))
	s.rang("changing it", "1 destination_changed slack.set")
	s.Do(apps.Delete(s.Ctx, s.Admin, s.Now))
	s.rang("removing it", "1 destination_changed slack.delete")
}
