package configfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/configfile"
	"github.com/curfew/curfew/internal/workflow/request"
)

func (s scene) plan(text string, o configfile.Options) *configfile.Result {
	o.DryRun = true
	return world.Must(s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(text), o))
}

func (s scene) join(email string) (account.Account, error) {
	var joined account.Account
	err := s.DB.Tx(s.Ctx, func(tx pgx.Tx) (err error) {
		joined, err = account.AddPerson(s.Ctx, tx, s.Admin.TenantID, s.Now, email, actor.Member,
			account.Person{Name: "New", TimeZone: "UTC"})
		return err
	})
	return joined, err
}

const teams = `people: [{email: Cy@acme.example}, {email: out@acme.example, disabled: true}]
groups: [{name: pay, members: [cy@acme.example], owners: [cy@acme.example]}, {name: ops}]
grants:
  - {name: pay, group: pay, cluster: prod, role: viewer, namespace: pay, permanent: true}
  - {name: ops, group: ops, cluster_selector: env=none, role: viewer, namespace: ops, permanent: true}
  - {name: own, account: cy@acme.example, cluster: prod, role: developer, namespace: cy, permanent: true}
`

func TestAJoinerAMoverAndALeaverEachTakeOneFile(t *testing.T) {
	t.Parallel()
	s, prune := newScene(t), configfile.Options{Prune: true}
	s.apply(teams, prune)
	world.Equal(t, "a second run", s.apply(teams, prune), "")
	world.Equal(t, "invitations", len(s.Events(audit.InviteCreate)), 1)
	_, err := s.join("out@acme.example")
	s.Refused(err, fault.Forbidden)
	cy := world.Must(s.join("cy@acme.example")).Actor("acme", "")
	world.Equal(t, "her grants on joining", len(s.Held(cy)), 2)

	moved := strings.NewReplacer("members: [cy@acme.example], ", "",
		"{name: ops}", "{name: ops, members: [cy@acme.example]}").Replace(teams)
	world.Equal(t, "warnings", strings.Join(s.plan(moved, prune).Warnings, " "),
		"cy@acme.example leaves a group and keeps these direct grants: developer on cy of prod. "+
			"In ops, the selector env=none matches no cluster.")
	world.Equal(t, "a move", s.apply(moved, prune),
		"create member ops/cy@acme.example; delete member pay/cy@acme.example")

	left := strings.Replace(moved, "{email: Cy@acme.example}, ", "", 1)
	world.Equal(t, "a leaver", s.apply(left, prune), "delete person cy@acme.example")
	world.Equal(t, "disabled", world.Must(s.Accounts.Get(s.Ctx, s.Admin, cy.ID)).Disabled, true)
	s.Do(s.Accounts.Delete(s.Ctx, s.Admin, s.Now, cy.ID))
	s.apply(moved, prune)
	world.Equal(t, "after she was deleted", s.apply(moved, prune), "")
}

func TestWhatAFileNamesIsItsOwnAndTheRestIsListed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, bo := s.Person("ana", actor.Member), s.Person("bo", actor.Admin)
	s.Group("team", ana, bo)
	s.apply("groups: [{name: team, members: [ana@acme.example]}]", configfile.Options{})
	const file = "{groups: [{name: team}], settings: {max_request_days: 3}}"
	world.Equal(t, "a member whom an admin added first", s.apply(file, configfile.Options{Prune: true}),
		"update settings max_request_days; delete member team/ana@acme.example")
	world.Equal(t, "unmanaged", fmt.Sprint(s.plan(file, configfile.Options{}).Unmanaged),
		"[{member team/bo@acme.example } {admin "+s.Admin.Handle+" } {admin bo@acme.example }]")
	world.Equal(t, "strict", s.apply(file, configfile.Options{Strict: true}),
		"delete member team/bo@acme.example; delete admin bo@acme.example")

	auditor := s.Person("cy", actor.Auditor)
	world.Must(s.files.Apply(s.Ctx, auditor, s.Now, []byte(file), configfile.Options{DryRun: true}))
	_, err := s.files.Apply(s.Ctx, auditor, s.Now, []byte(file), configfile.Options{})
	s.Refused(err, fault.Forbidden)
}

func TestOwnersWhoAreTakenOutOfTheFileAreListedOrRemoved(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Person("ana", actor.Member)
	s.apply("groups: [{name: team, owners: [ana@acme.example]}]", configfile.Options{})
	const file = "groups: [{name: team}]"
	world.Equal(t, "listed", s.plan(file, configfile.Options{}).Unmanaged[0].Detail, "ana@acme.example")
	world.Equal(t, "pruned", s.apply(file, configfile.Options{Prune: true}), "delete owners team")
	world.Equal(t, "again", s.apply(file, configfile.Options{Strict: true}), "")
}

func TestARequestedGrantThatWasMadePermanentIsStandingAccess(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, requests := s.Person("ana", actor.Member), &request.Service{DB: s.DB, Grants: s.Grants, Mail: &mail.Service{}}
	asked := world.Must(requests.Ask(s.Ctx, ana, s.Now, request.Draft{
		Cluster: "prod", Role: "viewer", Namespace: "apps", Duration: "1h", Reason: "a look",
	}))
	world.Must(requests.Approve(s.Ctx, s.Admin, s.Now, asked.ID, request.Decision{}))
	first := func() configfile.Kind { return s.plan("{}", configfile.Options{}).Unmanaged[0].Kind }
	world.Equal(t, "as requested", first(), configfile.KindAdmin)
	world.Must(s.Grants.Move(s.Ctx, s.Admin, s.Now, s.Held(ana)[0].ID, grant.End{Permanent: true}))
	world.Equal(t, "once permanent", first(), configfile.KindGrant)
}

func TestAnExportAppliedStrictlyChangesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.apply(teams, configfile.Options{})
	people, groups := []actor.Actor{s.Person("first", actor.Admin)}, []uuid.UUID{s.Group("first")}
	rapid.Check(t, func(t *rapid.T) {
		name := "n" + uuid.NewString()[:8]
		person, team := rapid.SampledFrom(people).Draw(t, "person"), rapid.SampledFrom(groups).Draw(t, "group")
		switch rapid.IntRange(0, 6).Draw(t, "change") {
		case 0:
			people = append(people, s.Person(name, rapid.SampledFrom(actor.Roles).Draw(t, "role")))
		case 1:
			groups = append(groups, s.Group(name, person))
		case 2:
			s.GrantGroup(team, "40d")
		case 3:
			s.Do(s.Groups.AddFor(s.Ctx, s.Admin, s.Now, team, person.ID, group.Term{EndsAt: new(s.Now.Add(time.Hour))}))
		case 4:
			world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, person.ID, account.Changes{Disabled: new(true)}))
		case 5:
			bot := world.Must(s.Accounts.CreateBot(s.Ctx, s.Admin, s.Now, account.BotDraft{Kind: "bot", Name: name}))
			world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, bot.ID, account.Changes{Role: new("admin")}))
			s.Grant(bot.Actor("acme", ""), "1h")
		default:
			s.Do(s.Groups.SetOwners(s.Ctx, s.Admin, s.Now, team, []uuid.UUID{person.ID}))
		}
		exported := string(world.Must(s.files.Export(s.Ctx, s.Admin, s.Now)))
		if planned := s.plan(exported, configfile.Options{Strict: true}); len(planned.Changes)+len(planned.Unmanaged) > 0 {
			t.Fatalf("%+v\n%s", planned, exported)
		}
	})
}

func TestAPlanAndItsApplyAgreeOnWhoCanApproveARule(t *testing.T) {
	t.Parallel()
	const twoApprovals = `
rules: [{name: prod, group: pay, cluster: prod, role: developer, namespace: pay, approvals: 2, approver_group: leads}]`
	for name, c := range map[string]struct {
		people, pay, leads string
		refused            bool
	}{
		"one admin":                 {pay: "new@acme.example", refused: true},
		"a lead who has not joined": {pay: "eve@acme.example", leads: "new@acme.example"},
		"a lead who may not join": {
			people: "{email: new@acme.example, disabled: true}", leads: "new@acme.example", refused: true,
		},
		"a lead who is disabled": {
			people: "{email: eve@acme.example, disabled: true}", leads: "eve@acme.example", refused: true,
		},
		"a lead who is a bot":        {leads: `"bot:deploy"`, refused: true},
		"a member who is promoted":   {people: "{email: eve@acme.example, role: admin}"},
		"an admin who is invited":    {people: "{email: new@acme.example, role: admin}"},
		"a lead who alone can ask":   {pay: "eve@acme.example", leads: "eve@acme.example", refused: true},
		"a lead and another who ask": {pay: "eve@acme.example, new@acme.example", leads: "eve@acme.example"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Person("eve", actor.Member)
			file := fmt.Sprintf("people: [%s]\nbots: [{name: deploy}]\n", c.people) +
				fmt.Sprintf("groups: [{name: pay, members: [%s]}, {name: leads, members: [%s]}]", c.pay, c.leads)
			verdict := func(dryRun bool) {
				t.Helper()
				_, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(file+twoApprovals), configfile.Options{DryRun: dryRun})
				if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), "approvals") {
					t.Errorf("with dry_run=%t: %v", dryRun, err)
				}
			}
			verdict(true)
			if !c.refused {
				verdict(false)
				return
			}
			s.apply(file, configfile.Options{})
			verdict(true)
			_, err := s.files.Rules.Create(s.Ctx, s.Admin, s.Now, s.ruleOfTwoApprovals("pay", "leads"))
			s.Refused(err, fault.Invalid)
		})
	}
}

func (s scene) ruleOfTwoApprovals(requesters, approvers string) rule.Draft {
	ids := map[string]uuid.UUID{}
	for _, g := range world.Must(s.Groups.List(s.Ctx, s.Admin, paging.Request{})).Items {
		ids[g.Name] = g.ID
	}
	return rule.Draft{
		GroupID: ids[requesters], ApproverGroupID: new(ids[approvers]), Approvals: new(2),
		Cluster: "prod", Role: "developer", Namespace: "pay",
	}
}

func TestWhatARemovedProviderMadeIsStandingAccess(t *testing.T) {
	t.Parallel()
	s, strict := newScene(t), configfile.Options{Strict: true}
	ana, team := s.Person("ana", actor.Member), s.Group("team")
	signOn := &sso.Service{DB: s.DB, SignIns: s.SignIns()}
	s.Do(signOn.Save(s.Ctx, s.Admin, s.Now, sso.Draft{
		Settings: sso.Settings{Issuer: "https://id.acme.example", ClientID: "curfew"}, ClientSecret: "secret",
	}))
	s.Do(s.DB.Tx(s.Ctx, func(tx pgx.Tx) error {
		return group.AddInTx(s.Ctx, tx, actor.System(ana.TenantID), s.Now, group.BySignOn, team, ana.ID)
	}))
	const file = "groups: [{name: team}]"
	world.Equal(t, "with the provider", s.apply(file, strict), "")
	s.Do(signOn.Remove(s.Ctx, s.Admin, s.Now))
	world.Equal(t, "without it", s.apply(file, strict), "delete member team/ana@acme.example")
}
