package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/request"
)

// mayTake lets the team take developer on the pod's namespace: 2 h at a time, and 3 h a day.
func (g team) mayTake(approvers *team) rule.Rule {
	draft := rule.Draft{
		GroupID: g.ID, Cluster: "prod", Role: "developer", Namespace: g.s.pod.Namespace, AtOnce: "2h", PerDay: "3h",
	}
	if approvers != nil {
		draft.ApproverGroupID = &approvers.ID
	}
	return harness.Decode[struct{ Rule rule.Rule }](g.s.admin.Create("/tenants/me/rules", harness.JSON(draft))).Rule
}

func TestARuleApprovesWhatFitsAndLeavesTheRestToItsApprovers(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	lead, other := s.admin.Colleague("lead@acme.example",
		actor.Member), s.admin.Colleague("other@acme.example", actor.Member)
	onCall := s.team("on-call", s.ana)
	allows := onCall.mayTake(new(s.team("leads", lead, s.ana)))
	s.ana.Page("/", "Yours to take")
	other.Page("/").Without("Yours to take")
	wantStatus(t, other, askFor(other, s.newAccess("developer", "1h")), request.Pending)
	otherRole := askFor(s.ana, s.newAccess("admin", "1h"))
	wantStatus(t, s.ana, otherRole, request.Pending)
	decide(lead, otherRole, "approve", "").Want(http.StatusForbidden)

	taken := askFor(s.ana, s.newAccess("developer", "2h"))
	if taken.Status != request.Approved || askFor(s.ana, s.newAccess("developer", "2h")).ID != taken.ID {
		t.Fatalf("what fits, asked twice: %+v", taken)
	}
	s.kubectl("get", "pods")
	if events := s.admin.Events(audit.RequestApprove); len(events) != 1 || *events[0].RuleID != allows.ID {
		t.Errorf("audited as %+v", events)
	}

	g := liveGrants(s.ana)[0]
	s.setLeft(g, 5*time.Minute)
	overBudget := askFor(s.ana, moreTime(g, "2h"))
	wantStatus(t, s.ana, overBudget, request.Pending)
	if requestsInBell(lead) != 1 || requestsInBell(other) != 1 { // the other has only a request of their own
		t.Error("the request belongs in its approver's bell alone")
	}
	decide(s.ana, overBudget, "approve", "").Want(http.StatusForbidden)
	decide(lead, overBudget, "deny", "").Want(http.StatusOK)
	wantStatus(t, s.ana, askFor(s.ana, moreTime(g, "1h")), request.Approved)
	wantStatus(t, s.ana, askFor(s.ana, moreTime(g, "1m")), request.Pending)

	onCall.membership(http.MethodDelete, s.ana)
	wantWithin(t, "after leaving", s.refused("get", "pods"), "was revoked")
}

func TestWhatARulesApproverGaveEndsOnLeavingItsGroup(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	lead := s.admin.Colleague("lead@acme.example", actor.Member)
	onCall := s.team("on-call", s.ana)
	onCall.mayTake(new(s.team("leads", lead)))
	approved(lead, askFor(s.ana, s.newAccess("developer", "20d")))
	byAdmin := approved(s.admin, askFor(s.ana, s.newAccess("developer", "10d")))
	onCall.membership(http.MethodDelete, s.ana)
	if live := liveGrants(s.ana); len(live) != 1 || live[0].ID != byAdmin.GrantID {
		t.Errorf("after leaving: %+v", live)
	}
}

func TestARuleGivesNoMoreAtATimeAtTheEndOfALongGrant(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	onCall := s.team("on-call", s.ana)
	onCall.mayTake(nil)
	own, shared := s.grant("developer", "3d"), onCall.grant("developer", "3d", "")
	s.setLeft(own, 20*time.Hour)
	s.ana = s.curfew.SignIn(s.ana.Account)
	// Twenty hours of her own would outlast a revoke of the group's grant.
	wantStatus(t, s.ana, askFor(s.ana, moreTime(shared, "1m")), request.Pending)
	wantStatus(t, s.ana, askFor(s.ana, moreTime(own, "2h")), request.Approved)
	wantStatus(t, s.ana, askFor(s.ana, moreTime(own, "1h")), request.Pending)
}

func TestWhatWasGivenBackCanBeTakenAgainAtOnce(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.team("on-call", s.ana).mayTake(nil)
	s.ana.Delete("/me/grants/" + askFor(s.ana, s.newAccess("developer", "2h")).Given.GrantID.String())
	s.get(s.pods).Want(http.StatusForbidden, "was given back at")
	askFor(s.ana, s.newAccess("developer", "2h"))
	s.kubectl("get", "pods")
}

func TestTimeThatWasTakenBackIsNoLongerOwedToAGroup(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	onCall := s.team("on-call", s.ana)
	onCall.mayTake(nil)
	g := s.grant("developer", "1h")
	wantEnd := func(when string) {
		t.Helper()
		if live := liveGrants(s.ana); len(live) != 1 || !live[0].EndsAt.Equal(*g.EndsAt) {
			t.Errorf("%s, the admin's grant until %s is %+v", when, g.EndsAt, live)
		}
	}
	wantStatus(t, s.ana, askFor(s.ana, moreTime(g, "1h")), request.Approved)
	g = s.extend(g, -30*time.Minute)
	wantStatus(t, s.ana, askFor(s.ana, moreTime(g, "50m")), request.Approved)
	onCall.membership(http.MethodDelete, s.ana)
	wantEnd("after leaving")
	g = s.extend(g, 8*time.Hour)
	s.admin.Delete("/tenants/me/groups/" + onCall.ID.String())
	wantEnd("after the group that she had left was deleted")
}

func TestLeavingTakesBackOnlyTheTimeThatARuleAdded(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	onCall := s.team("on-call", s.ana)
	onCall.mayTake(nil)
	g := s.grant("developer", "30m")
	wantStatus(t, s.ana, askFor(s.ana, moreTime(g, "1h")), request.Approved)
	s.admin.Delete("/tenants/me/groups/" + onCall.ID.String())
	if live := liveGrants(s.ana); len(live) != 1 || !live[0].EndsAt.Equal(*g.EndsAt) {
		t.Errorf("the admin's grant until %s became %+v", g.EndsAt, live)
	}
	s.admin.Get("/tenants/me/rules").Want(http.StatusOK, `"rules":[]`)
}
