package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func accountPath(c *harness.Client) string { return "/tenants/me/accounts/" + c.Account.ID.String() }

func inviteAs(admin *harness.Client, email, language string) invite.Sent {
	return harness.Decode[invite.Sent](admin.Create("/tenants/me/invites",
		harness.JSON(invite.Draft{Email: email, Role: "member", Language: language})))
}

// team is a group in a kubeScene.
type team struct {
	group.Group
	s *kubeScene
}

func (s *kubeScene) team(name string, members ...*harness.Client) team {
	made := team{harness.Decode[struct{ Group group.Group }](s.admin.Create("/tenants/me/groups",
		`{"name":`+harness.JSON(name)+`}`)).Group, s}
	for _, member := range members {
		made.membership(http.MethodPut, member)
	}
	return made
}

func (g team) membership(method string, member *harness.Client) {
	g.s.admin.Do(method, fmt.Sprintf("/tenants/me/groups/%s/members/%s", g.ID, member.Account.ID), "").
		Want(http.StatusNoContent)
}

func (g team) grant(role, duration, reason string) grant.Grant {
	return harness.Decode[struct{ Grant grant.Grant }](g.s.admin.Create("/tenants/me/grants", harness.JSON(grant.Draft{
		GroupID: &g.ID, Cluster: "prod", Role: role, Namespace: g.s.pod.Namespace,
		Reason: reason, End: grant.End{Duration: duration},
	}))).Grant
}

func TestAnInvitationsLinkWorksOnceAndSaysWhyNot(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	accept := func(sent invite.Sent) harness.Response {
		return curfew.Stranger().Do(http.MethodPost, "/auth/invites/accept",
			`{"token":"`+path.Base(sent.URL)+`","name":"Ana","password":"`+harness.Password+`"}`)
	}
	used, withdrawn, expired := inviteAs(admin, " Ana@Acme.example", "es"), inviteAs(admin,
		"bo@acme.example", ""), inviteAs(admin, "cy@acme.example", "")
	curfew.Stranger().Page("/invite/"+path.Base(used.URL), "Aceptar la invitación")
	accept(used).Want(http.StatusCreated, `"email":"ana@acme.example"`, `"language":null`)
	accept(used).Want(http.StatusGone, "already used")
	admin.Delete("/tenants/me/invites/" + withdrawn.Invite.ID.String())
	accept(withdrawn).Want(http.StatusGone, "was withdrawn")
	curfew.Clock.Advance(7 * input.Day)
	accept(expired).Want(http.StatusGone, "has expired")

	again := harness.Decode[invite.Sent](
		admin.Do(http.MethodPost, "/tenants/me/invites/"+expired.Invite.ID.String()+"/resend", "").Want(http.StatusOK),
	)
	admin.Get("/tenants/me/invites").Want(http.StatusOK, "cy@acme.example").Without(path.Base(again.URL))
	accept(expired).Want(http.StatusNotFound, "latest invitation")
	accept(again).Want(http.StatusCreated)
}

// An admin sees the links that they make, and could come back through one.
func TestLinksStopWorkingWhenWhoeverMadeThemIsNoLongerAnAdmin(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	for name, removal := range map[string]string{"disabled": `{"disabled":true}`, "demoted": `{"role":"auditor"}`} {
		leaver, friend := admin.Colleague(name+"@acme.example", actor.Admin), "friend-of-"+name+"@acme.example"
		invitation := inviteAs(leaver, friend, "").URL
		password := harness.Decode[struct{ URL string }](leaver.Create(accountPath(admin)+"/password-link", "")).URL
		admin.Do(http.MethodPatch, accountPath(leaver), removal).Want(http.StatusOK)
		secrets := `","password":"` + harness.Password + `"}`
		curfew.Stranger().Do(http.MethodPost, "/auth/invites/accept",
			`{"name":"Ana","token":"`+path.Base(invitation)+secrets).Want(http.StatusGone, "was withdrawn")
		curfew.Stranger().Do(http.MethodPost, "/auth/password/reset", `{"token":"`+path.Base(password)+secrets).
			Want(http.StatusGone, "was withdrawn")
		inviteAs(admin, friend, "")
	}
}

func TestAPastedListReportsOnEachAddress(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Workspace("acme")
	answer := admin.Submit("/admin/invites", "role", "auditor", "language", "es",
		"email", "\"Núñez, Ana\" <Ana@acme.example>; bob,\r\nANA@acme.example\nadmin@acme.example, cy@acme.example").
		Want(http.StatusOK, "“bob” is not an e-mail address", "ana@acme.example is already invited",
			"admin@acme.example already has an account")
	if links := strings.Count(answer.Body, "/invite/"); links != 2 || answer.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("%d links, with %v", links, answer.Header)
	}
	admin.Page("/admin/invites", "ana@acme.example", "cy@acme.example").Without("/invite/")
}

func TestTheLastAdminStaysEvenWhenTwoRemoveEachOther(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	alone := curfew.Workspace("alone")
	bot := harness.Decode[struct{ Account account.Account }](alone.Create("/tenants/me/accounts",
		`{"kind":"bot","name":"ci"}`)).Account
	alone.Do(http.MethodPatch, "/tenants/me/accounts/"+bot.ID.String(), `{"role":"admin"}`).Want(http.StatusOK)
	removals := [][2]string{
		{http.MethodPatch, `{"role":"auditor"}`}, {http.MethodPatch, `{"disabled":true}`}, {http.MethodDelete, ""},
	}
	for _, removal := range removals {
		alone.Do(removal[0], accountPath(alone), removal[1]).Want(http.StatusConflict, "last admin")
	}
	for round := range 9 {
		first := curfew.Workspace(fmt.Sprint("pair-", round))
		second, removal := first.Colleague("second@example.com", actor.Admin), removals[round%3]
		var both sync.WaitGroup
		both.Go(func() { first.Do(removal[0], accountPath(second), removal[1]) })
		both.Go(func() { second.Do(removal[0], accountPath(first), removal[1]) })
		both.Wait()
		if one, other := first.Do(http.MethodPatch, "/tenants/me", "{}"), second.Do(http.MethodPatch, "/tenants/me",
			"{}"); (one.Status == http.StatusOK) == (other.Status == http.StatusOK) {
			t.Fatalf("after %v: %d and %d", removal, one.Status, other.Status)
		}
	}
}

func TestDisablingEndsCredentialsForGoodAndListsWhatIsLeft(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	s.admin.Do(http.MethodPatch, accountPath(s.ana), `{"role":"admin"}`).Want(http.StatusOK)
	s.ana.Create("/tenants/me/accounts", `{"kind":"bot","name":"her-bot"}`)
	s.ana.Create("/tenants/me/mcp", `{"name":"her-key"}`)
	s.admin.Do(http.MethodPatch, accountPath(s.ana), `{"disabled":true}`).Want(http.StatusOK, "her-bot", "her-key")
	s.admin.Page("/admin/people/"+s.ana.Account.ID.String(), "bot:her-bot", "her-key")
	logIn(s.curfew, s.ana.Account.Email, harness.Password).Want(http.StatusUnauthorized)

	s.admin.Do(http.MethodPatch, accountPath(s.ana), `{"disabled":false}`).Want(http.StatusOK)
	s.ana.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	s.refused("get", "pods")
	newKubeUser(t, s.curfew.SignIn(s.ana.Account).Kubeconfig(), s.pod.Namespace).get(s.pods).Want(http.StatusOK)
}

func TestABotsTokenOpensTheAPIAndRingsItsOwnersBell(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	bot := "/tenants/me/accounts/" + harness.Decode[struct{ Account account.Account }](
		admin.Create("/tenants/me/accounts", `{"kind":"bot","name":"CI"}`),
	).Account.ID.String()
	issued := harness.Decode[token.Issued](admin.Create(bot+"/tokens", ""))
	curfew.WithToken(issued.Token).Get("/me").Want(http.StatusOK, `"name":"ci"`)
	admin.Do(http.MethodPatch, bot, `{"owner_id":"`+ana.Account.ID.String()+`"}`).Want(http.StatusOK)
	curfew.Clock.Advance(16 * input.Day)
	ana.Page("/notifications/bell", "1 notice", "bot:ci")
	admin.Delete(bot + "/tokens/" + issued.ID.String())
	ana.Get("/me/notifications").Want(http.StatusOK, `"tokens":[]`)
}

func TestTheGatewayAndThePagesFollowAMembership(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	onCall := s.team("On-call", s.ana)
	g := onCall.grant("viewer", "8h", "This week")
	onCall.membership(http.MethodDelete, s.ana)
	s.get(s.pods).Want(http.StatusForbidden, "revoked")
	onCall.membership(http.MethodPut, s.ana)
	s.get(s.pods).Want(http.StatusOK)
	s.ana.Page("/", "Through the group On-call").Without("Ended in the last week")
	s.admin.Page("/admin/people/"+s.ana.Account.ID.String(),
		"In the group On-call, granted by admin@acme.example", "This week")
	s.ana.Do(http.MethodDelete, "/me/grants/"+g.ID.String(), "").Want(http.StatusNotFound)
	s.admin.Delete("/tenants/me/groups/" + onCall.ID.String())
	s.get(s.pods).Want(http.StatusForbidden, "revoked")
}

func readCSV(t *testing.T, answer harness.Response) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(answer.Body, "\ufeff"))).ReadAll()
	must(t, err)
	return rows
}

func TestTheAccessReportTellsWhoCouldDoWhatOnADayAndWhy(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	today := func() string { return s.curfew.Clock.Now().UTC().Format(time.DateOnly) }
	s.curfew.Clock.Advance(time.Until(time.Now().UTC().Truncate(input.Day).Add(36 * time.Hour))) // noon
	bo := s.admin.Colleague("bo@acme.example", actor.Member)
	onCall, first := s.team(`=SUM(1) <b>"x"`, s.ana), today()
	onCall.grant("developer", "3d", "@risk\nsecond line")
	s.curfew.Clock.Advance(input.Day)
	second := today()
	onCall.membership(http.MethodPut, bo)
	s.admin.Delete(accountPath(s.ana))
	s.curfew.Clock.Advance(input.Day)
	third := today()
	s.admin.Delete("/tenants/me/clusters/" + s.cluster().ID.String())
	s.curfew.Clock.Advance(input.Day)

	for day, want := range map[string]string{first: "ana", second: "ana bo", third: "bo", today(): ""} {
		var who []string
		for _, row := range readCSV(t, s.admin.Page("/admin/audit/access?format=csv&cluster=prod&day="+day))[1:] {
			who = append(who, strings.TrimSuffix(row[0], "@acme.example"))
			wantText(t, "the row", strings.Join([]string{row[2], row[5], row[8], row[10]}, "|"),
				"developer|'=SUM(1) <b>\"x\"|admin@acme.example|'@risk\nsecond line")
		}
		wantText(t, day, strings.Join(who, " "), want)
	}
	for _, page := range []string{
		"/admin/audit/access?day=" + first, "/admin/audit?account=ana@acme.example", "/admin/groups", "/admin/grants",
	} {
		s.admin.VisitRaw(http.MethodGet, page, nil).Want(http.StatusOK, "&lt;b&gt;").Without("<b>")
	}
}
