package request_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/request"
)

// strict makes the scene's rule need two of some leads, who give 8 h at most, and a ticket.
func (s *scene) strict() (leads []actor.Actor) {
	for _, name := range []string{"bo", "cy", "di"} {
		leads = append(leads, s.Person(name, actor.Member))
	}
	s.terms.AtOnce, s.terms.PerDay, s.terms.ApproverGroupID = "", "", new(s.Group("leads", leads...))
	s.terms.Approvals, s.terms.AtMost, s.terms.ReasonPattern = new(2), "8h", `INC-\d+`
	s.changeRule()
	return leads
}

func (s *scene) approve(by actor.Actor, r request.Request, duration string) (request.Request, error) {
	return s.requests.Approve(s.Ctx, by, s.Now, r.ID, request.Decision{Duration: duration})
}

func TestEachPersonCountsOnceAndTheLeastTimeIsGiven(t *testing.T) {
	s := newScene(t)
	leads := s.strict()
	asked := s.ask("30d", "INC-1")
	_, err := s.approve(leads[0], asked, "9h")
	s.Refused(err, fault.Invalid)
	world.Equal(t, "after one", world.Must(s.approve(leads[0], asked, "")).Status, request.Pending)
	_, err = s.approve(leads[0], asked, "")
	s.Refused(err, fault.Conflict)
	approved := world.Must(s.approve(s.Admin, asked, ""))
	world.Equal(t, "the approvers", len(approved.ApprovedBy), 2)
	s.holds("active 0..8")
	receipts := receipt.Service{DB: s.DB, Grants: s.Grants, Seals: &seal.Service{
		DB: s.DB, Keys: s.Keys, Now: time.Now, Tally: receipt.Tally,
	}}
	named := world.Must(receipts.Of(s.Ctx, s.Admin, s.Now, approved.Given.GrantID)).Approvals[0].ApprovedBy
	world.Equal(t, "the receipt's", strings.Join(named, " "), "admin@acme.example bo@acme.example")
}

func TestAnApprovalLapsesWithItsGiverAndOneDenialEndsIt(t *testing.T) {
	s := newScene(t)
	leads := s.strict()
	asked := s.ask("2h", "INC-1")
	world.Must(s.approve(leads[0], asked, ""))
	s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, *s.terms.ApproverGroupID, leads[0].ID))
	world.Equal(t, "missing", world.Must(s.approve(s.Admin, asked, "")).ApprovalsMissing, 1)
	world.Must(s.requests.Deny(s.Ctx, leads[1], s.Now, asked.ID, request.Decision{}))
	_, err := s.approve(leads[2], asked, "")
	s.Refused(err, fault.Conflict)
}

func TestAnApprovalDoesNotComeBackWithItsGiver(t *testing.T) {
	s := newScene(t)
	leads := s.strict()
	asked := s.ask("2h", "INC-1")
	world.Must(s.approve(leads[0], asked, ""))
	for _, step := range []struct {
		disabled bool
		missing  int
	}{{false, 1}, {true, 2}, {false, 2}} {
		world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, leads[0].ID, account.Changes{Disabled: &step.disabled}))
		s.Do(s.requests.Sweep(s.Ctx, s.Now))
		r := world.Must(request.Load(s.Ctx, s.DB, s.Admin.TenantID, asked.ID, s.Now))
		world.Equal(t, "approvals missing", r.ApprovalsMissing, step.missing)
	}
}

func TestNoWordingGetsRoundTheStricterRule(t *testing.T) {
	s := newScene(t)
	s.strict()
	eve, fay := s.Person("eve", actor.Member), s.Person("fay", actor.Member)
	lax := rule.Draft{
		GroupID: s.terms.GroupID, Cluster: "prod", Role: "cluster-admin", Namespace: "*",
		ApproverGroupID: new(s.Group("peers", eve, fay)),
	}
	world.Must(s.rules.Create(s.Ctx, s.Admin, s.Now, lax))
	ask := func(role, namespaces, reason string) (request.Request, error) {
		draft := request.Draft{
			Cluster: "prod", Role: role, Namespaces: scope.Split(namespaces), Duration: "1h", Reason: reason,
		}
		return s.requests.Ask(s.Ctx, s.ana, s.Now, draft)
	}
	for _, wording := range [][2]string{
		{"developer", "apps"}, {"admin", "apps"}, {"viewer", "apps"}, {"developer", "app*"}, {"developer", "web apps"},
		{"debugger", "apps"},
	} {
		_, err := ask(wording[0], wording[1], ".")
		s.Refused(err, fault.Invalid)
		asked := world.Must(ask(wording[0], wording[1], "INC-2"))
		world.Must(s.approve(eve, asked, ""))
		world.Equal(t, fmt.Sprint(wording), world.Must(s.approve(fay, asked, "")).ApprovalsMissing, 2)
	}
	elsewhere := world.Must(ask("developer", "* !apps", "."))
	world.Equal(t, "outside it", world.Must(s.approve(eve, elsewhere, "")).Status, request.Approved)
}

func TestARuleThatNobodyCanSatisfyIsRefusedOrSaysSo(t *testing.T) {
	s := newScene(t)
	leads := s.strict()
	s.terms.Approvals = new(5)
	_, err := s.rules.Update(s.Ctx, s.Admin, s.Now, s.made.ID, s.terms)
	s.Refused(err, fault.Invalid)
	s.terms.Approvals = new(4)
	s.changeRule()
	s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, *s.terms.ApproverGroupID, leads[0].ID))
	world.Equal(t, "the rule", world.Must(s.rules.Get(s.Ctx, s.Admin, s.made.ID)).Unsatisfiable, true)
	world.Equal(t, "its request", s.ask("1h", "INC-3").Unsatisfiable(), true)
}

func TestARoleBesideTheStricterRulesAnswersToItsOwnRule(t *testing.T) {
	s := newScene(t)
	s.strict()
	world.Must(s.rules.Create(s.Ctx, s.Admin, s.Now, rule.Draft{
		GroupID: s.terms.GroupID, Cluster: "prod", Role: "debugger", Namespace: "apps", ReasonPattern: "DBG",
	}))
	ask := func(role, reason string) (request.Request, error) {
		draft := request.Draft{Cluster: "prod", Role: role, Namespace: "apps", Duration: "1h", Reason: reason}
		return s.requests.Ask(s.Ctx, s.ana, s.Now, draft)
	}
	world.Equal(t, "approvals for debugger", world.Must(ask("debugger", "DBG")).ApprovalsMissing, 1)
	world.Equal(t, "approvals for developer", world.Must(ask("developer", "INC-1")).ApprovalsMissing, 2)
	_, err := ask("viewer", ".")
	s.Refused(err, fault.Invalid)
}

func TestARuleThatStopsGivingKeepsItsApproversAndTheirApprovals(t *testing.T) {
	s := newScene(t)
	leads := s.strict()
	asked := s.ask("2h", "INC-1")
	world.Must(s.approve(leads[0], asked, ""))
	s.Do(s.rules.StopGiving(s.Ctx, s.Admin, s.Now, s.made.ID))
	second, err := s.approve(leads[1], asked, "")
	s.Do(err)
	world.Equal(t, "after the second", second.Status, request.Approved)
}

func TestAnEmergencysPatternEndsWithIt(t *testing.T) {
	s := newScene(t)
	s.terms.AtOnce, s.terms.PerDay, s.terms.Emergency, s.terms.ReasonPattern = "", "", true, `SEV-\d`
	s.changeRule()
	s.Do(s.rules.StopGiving(s.Ctx, s.Admin, s.Now, s.made.ID))
	draft := request.Draft{Cluster: "prod", Role: "developer", Namespace: "apps", Duration: "1h", Reason: "a release"}
	_, err := s.requests.Ask(s.Ctx, s.ana, s.Now, draft)
	s.Do(err)
}
