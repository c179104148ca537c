package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/bell"
	"github.com/curfew/curfew/internal/workflow/request"
)

func requestIn(answer harness.Response) request.Request {
	return harness.Decode[struct{ Request request.Request }](answer).Request
}

func moreTime(g grant.Grant, duration string) request.Draft {
	return request.Draft{GrantID: &g.ID, Duration: duration, Reason: "not done yet"}
}

func (s *kubeScene) newAccess(role, duration string) request.Draft {
	return request.Draft{
		Cluster: "prod", Role: role, Namespace: s.pod.Namespace, Duration: duration, Reason: "an incident",
	}
}

func askFor(by *harness.Client, draft request.Draft) request.Request {
	return requestIn(by.Create("/me/requests", harness.JSON(draft)))
}

func decide(by *harness.Client, r request.Request, verb, body string) harness.Response {
	return by.Do(http.MethodPost, "/tenants/me/requests/"+r.ID.String()+"/"+verb, body)
}

func approved(by *harness.Client, r request.Request) request.Given {
	return *requestIn(decide(by, r, "approve", "").Want(http.StatusOK)).Given
}

func wantStatus(t *testing.T, owner *harness.Client, r request.Request, want request.Status) {
	t.Helper()
	if got := requestIn(owner.Get("/me/requests/" + r.ID.String())).Status; got != want {
		t.Fatalf("the request for %s is %s, want %s", r.Duration, got, want)
	}
}

func liveGrants(of *harness.Client) []grant.Grant {
	return harness.Decode[struct{ Grants []grant.Grant }](of.Get("/me/grants")).Grants
}

func requestsInBell(of *harness.Client) int {
	return len(harness.Decode[bell.Contents](of.Get("/me/notifications")).Requests)
}

func TestMoreTimeMovesADirectGrantOnceHoweverOftenAskedOrApproved(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	second := s.admin.Colleague("second@acme.example", actor.Admin)
	g := s.grant("developer", "1h")
	asked := askFor(s.ana, moreTime(g, " 4H "))
	if again := askFor(s.ana, moreTime(g, "20d")); again.ID != asked.ID || again.Duration.String() != "4h" {
		t.Fatalf("asking again gave %+v", again)
	}
	if requestsInBell(second) != 1 || requestsInBell(s.ana) != 1 {
		t.Error("a pending request belongs in the deciders' bells and its requester's")
	}
	decide(s.admin, asked, "approve", `{"duration":"5h"}`).Want(http.StatusUnprocessableEntity, "4h")

	statuses := make([]int, 8)
	var wg sync.WaitGroup
	for i := range statuses {
		wg.Go(func() {
			statuses[i] = decide([]*harness.Client{s.admin, second}[i%2], asked, "approve", `{"duration":"2h"}`).Status
		})
	}
	wg.Wait()
	if slices.Sort(statuses); statuses[0] != http.StatusOK || statuses[1] != http.StatusConflict ||
		statuses[7] != http.StatusConflict {
		t.Errorf("approvals at once answered %v", statuses)
	}
	if live := liveGrants(s.ana); len(live) != 1 || live[0].ID != g.ID || live[0].EndsAt.Sub(*g.EndsAt) != 2*time.Hour {
		t.Errorf("after an approval for less: %+v", live)
	}
	if requestsInBell(second) != 0 || requestsInBell(s.ana) != 1 {
		t.Error("an outcome belongs in the requester's bell alone")
	}
	s.ana.Page("/requests/"+asked.ID.String(), "Approved")
	if requestsInBell(s.ana) != 0 {
		t.Error("an outcome that was read is still in the bell")
	}
}

func TestMoreTimeOnAGroupsGrantIsForOnePersonWhileInTheGroup(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	bo := s.admin.Colleague("bo@acme.example", actor.Member)
	team := s.team("on-call", s.ana, bo)
	g := team.grant("viewer", "1h", "")
	if given := approved(s.admin, askFor(s.ana, moreTime(g, "2h"))); given.GrantID == g.ID ||
		given.EndsAt.Sub(*g.EndsAt) != 2*time.Hour {
		t.Fatalf("given %+v on a group's grant until %s", given, g.EndsAt)
	}
	waiting := askFor(bo, moreTime(g, "1h"))
	s.setLeft(g, -time.Minute)
	s.kubectl("get", "pods")
	if live := liveGrants(bo); len(live) != 0 {
		t.Errorf("another member has %+v", live)
	}
	team.membership(http.MethodDelete, s.ana)
	wantWithin(t, "after leaving", s.refused("get", "pods"), "was revoked")
	team.membership(http.MethodDelete, bo)
	wantStatus(t, bo, waiting, request.Withdrawn)
	decide(s.admin, waiting, "approve", "").Want(http.StatusConflict)
}

func TestAPendingRequestFollowsWhatHappensToItsGrant(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	ended, revoked := s.grant("viewer", "1h"), s.grant("developer", "8h")
	late, void := askFor(s.ana, moreTime(ended, "2h")), askFor(s.ana, moreTime(revoked, "1h"))
	withdrawn, forgotten := askFor(s.ana, s.newAccess("admin", "1h")), askFor(s.ana, s.newAccess("developer", "3h"))

	s.revoke(revoked)
	wantStatus(t, s.ana, void, request.Withdrawn)
	s.ana.Do(http.MethodPost, "/me/requests", harness.JSON(moreTime(revoked, "1h"))).Want(http.StatusConflict, "revoked")
	s.ana.Delete("/me/requests/" + withdrawn.ID.String())
	decide(s.admin, withdrawn, "approve", "").Want(http.StatusConflict)

	s.curfew.Clock.Advance(3 * time.Hour)
	given := approved(s.admin, late)
	if left := given.EndsAt.Sub(s.curfew.Clock.Now()); given.GrantID == ended.ID ||
		left.Round(10*time.Minute) != 2*time.Hour {
		t.Errorf("approved after the end, it has %s left", left)
	}
	s.kubectl("get", "pods")

	s.curfew.Clock.Advance(21 * time.Hour)
	s.admin, s.ana = s.curfew.SignIn(s.admin.Account), s.curfew.SignIn(s.ana.Account)
	wantStatus(t, s.ana, forgotten, request.Expired)
	decide(s.admin, forgotten, "approve", "").Want(http.StatusConflict)
	harness.Eventually(t, "the expiry's event", func() bool { return len(s.admin.Events(audit.RequestExpire)) == 1 })
}

func TestOnlyTheOnlyAdminApprovesTheirOwnRequest(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	decide(s.ana, askFor(s.ana, s.newAccess("viewer", "1h")), "approve", "").Want(http.StatusForbidden)
	approved(s.admin, askFor(s.admin, s.newAccess("viewer", "1h")))
	if events := s.admin.Events(audit.RequestApprove); len(events) != 1 || !events[0].SelfGranted {
		t.Errorf("a self-approval is audited as %+v", events)
	}
	second := s.admin.Colleague("second@acme.example", actor.Admin)
	own := askFor(s.admin, s.newAccess("admin", "1h"))
	decide(s.admin, own, "approve", "").Want(http.StatusForbidden, "own request")
	decide(second, own, "deny", `{"note":"ask tomorrow"}`).Want(http.StatusOK, `"status":"denied"`, "ask tomorrow")
}

func TestABadRequestNamesItsFault(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	refuse := func(change func(*request.Draft), status int, says string) {
		t.Helper()
		draft := s.newAccess("viewer", "1h")
		change(&draft)
		s.ana.Do(http.MethodPost, "/me/requests", harness.JSON(draft)).Want(status, says)
	}
	const invalid = http.StatusUnprocessableEntity
	refuse(func(d *request.Draft) { d.Reason = " \n" }, invalid, "reason")
	refuse(func(d *request.Draft) { d.Reason = strings.Repeat("ñ", 1001) }, invalid, "1000")
	refuse(func(d *request.Draft) { d.Duration = "31d" }, invalid, "30 days")
	refuse(func(d *request.Draft) { d.Duration = "soon" }, invalid, "duration")
	refuse(func(d *request.Draft) { d.Cluster = "nowhere" }, invalid, "nowhere")
	refuse(func(d *request.Draft) {
		*d = moreTime(s.admin.Grant(s.admin, "prod", "viewer", "*", "1h"), "1h")
	}, http.StatusNotFound, "")
	refuse(func(d *request.Draft) { *d = moreTime(s.grant("developer", ""), "1h") }, http.StatusConflict, "no end")
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"max_request_days":2}`).Want(http.StatusOK)
	refuse(func(d *request.Draft) { d.Duration = "3d" }, invalid, "2 days")
	for i := range request.MaxPending {
		askFor(s.ana, request.Draft{Cluster: " PROD", Role: "Viewer ", Namespace: fmt.Sprint("team-",
			i), Duration: "1h", Reason: strings.Repeat("ñ", 1000)})
	}
	refuse(func(*request.Draft) {}, invalid, "20")
}

func TestARefusalsLinkOpensAFilledFormAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	follow := func() string {
		return strings.TrimPrefix(linkIn(s.refused("get", "pods"), `/\?tenant`), s.curfew.URL())
	}
	s.ana.Page(follow(), `action="/requests/new"`, `value="prod" selected`)
	g := s.grant("developer", "1h")
	s.setLeft(g, -time.Minute)
	link := follow()
	s.ana.Page(link, `name="grant" value="`+g.ID.String())
	wantWithin(t, "when signed out",
		s.curfew.Stranger().Visit(http.MethodGet, link, nil).Header.Get("Location"), g.ID.String())
	s.ana.Get("/me/requests").Want(http.StatusOK, `"requests":[]`)
}
