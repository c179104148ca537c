package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/request"
)

const (
	listPods    = `{"resource":"pods"}`
	listSecrets = `{"resource":"secrets"}` // which a developer may, and a viewer may not
)

func only(grants ...grant.Grant) (ids []uuid.UUID) {
	for _, g := range grants {
		ids = append(ids, g.ID)
	}
	return ids
}

func TestAnAgentHasTheGrantsItWasGivenAndItsTokenOpensNothingElse(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	viewer := s.grant("viewer", "")
	s.grant("developer", "")
	a, all := s.assistant(agent.Draft{Mode: "write", GrantIDs: only(viewer), Secrets: true}), s.assistant(agent.Draft{})
	s.admin.Grant(s.ana, "prod", "cluster-admin", "*", "")

	a.does("list_resources", listPods, "web")
	a.does("whoami", `{}`, "viewer").without("developer", "cluster-admin")
	a.fails("list_resources", listSecrets, "403")
	a.fails("read_secret", `{"name":"db"}`, "403")
	a.fails("apply", manifestOf(configMap("app", "debug")), "403")
	all.does("list_resources", listSecrets)
	all.fails("list_resources", `{"resource":"nodes"}`, "403")

	holder := s.curfew.WithToken(a.Token)
	for _, path := range []string{
		"/me/agent-sessions", "/me/kubeconfig", "/agent/query", "/mcp/acme", "/mcp/other/agent",
	} {
		holder.Do(http.MethodPost, path, `{}`).Want(http.StatusUnauthorized)
	}
	holder.Do(http.MethodGet, "/account/agents", "").Want(http.StatusSeeOther)
	s.get(s.pods, "Authorization", "Bearer "+a.Token).Want(http.StatusUnauthorized)
	ping(s.curfew, s.config.BearerToken).Want(http.StatusUnauthorized)

	s.revoke(viewer)
	a.fails("list_resources", listPods,
		"curfew: your access to prod as viewer on namespace "+s.pod.Namespace+" was revoked", "/?tenant=acme")
	a.does("list_clusters", `{}`, "no live grant")
}

func TestAgentResultsEndWithTheNotices(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer, viewer := s.grant("developer", "8h"), s.grant("viewer", "")
	long := s.assistant(agent.Draft{Duration: "24h", GrantIDs: only(developer, viewer)})
	short := s.assistant(agent.Draft{Duration: "7h40m", GrantIDs: only(developer)})
	notGiven := s.assistant(agent.Draft{Duration: "24h", GrantIDs: only(viewer)})
	s.grant("developer", "") // it covers the grant for ana, but not for agents that were not given it

	bot := harness.Decode[struct{ Account account.Account }](s.admin.Create("/tenants/me/accounts",
		`{"kind":"bot","name":"triage"}`)).Account
	botGrant := s.admin.Grant(&harness.Client{Account: bot}, "prod", "viewer", "*", "8h")
	robot := assistantOf(t,
		s.admin.Create("/tenants/me/accounts/"+bot.ID.String()+"/agent-sessions", `{"name":"Triage","duration":"24h"}`))

	before := func(end time.Time, minutes int) {
		s.curfew.Clock.Advance(end.Add(-time.Duration(minutes) * time.Minute).Sub(s.curfew.Clock.Now()))
	}
	sessionEnds := func(a assistant, minutes int) string {
		return fmt.Sprintf("curfew: this agent session ends in %d min (%s UTC); reconnect and consent again to carry on",
			minutes, a.Session.EndsAt.Format("15:04"))
	}
	before(short.Session.EndsAt, 62)
	for _, a := range []assistant{long, short, notGiven, robot} {
		wantText(t, "outside every window", a.does("list_resources", listPods).notices, "")
	}

	before(*developer.EndsAt, 42)
	ends := "curfew: your access to prod as developer on namespace " + s.pod.Namespace + " ends in 42 min (" +
		developer.EndsAt.Format("15:04") + " UTC)"
	wantText(t, "a read", long.does("get_logs", `{"name":"web"}`).notices, ends)
	wantText(t, "the cluster's 404", long.fails("get_resource", `{"resource":"pods","name":"gone"}`).notices, ends)
	wantText(t, "a write that waits", long.does("apply", manifestOf(configMap("app", "info"))).notices, ends)
	wantText(t, "a grant that it was not given", notGiven.does("list_resources", listPods).notices, "")
	before(short.Session.EndsAt, 20)
	wantText(t, "a session that ends first", short.does("list_resources", listPods).notices, sessionEnds(short, 20))
	before(*botGrant.EndsAt, 5)
	wantText(t, "a bot", robot.does("list_resources", listPods).notices,
		"curfew: your access to prod as viewer on the whole cluster ends in 5 min ("+botGrant.EndsAt.Format("15:04")+" UTC)")

	before(*developer.EndsAt, 0)
	lapsed := long.fails("list_resources", listSecrets, "403", "as developer on namespace "+s.pod.Namespace+" stopped at")
	wantText(t, "after the end", lapsed.notices, "")
	before(notGiven.Session.EndsAt, 60)
	wantText(t, "a session on a permanent grant",
		notGiven.does("list_resources", listPods).notices, sessionEnds(notGiven, 60))
}

// decideOnly answers the one pending request, which must exist.
func (s *kubeScene) decideOnly(verdict, body string) request.Request {
	s.t.Helper()
	pending := harness.Decode[struct{ Requests []request.Request }](
		s.admin.Get("/tenants/me/requests?status=pending"),
	).Requests
	if len(pending) != 1 {
		s.t.Fatalf("%d requests are pending", len(pending))
	}
	s.admin.Do(http.MethodPost, "/tenants/me/requests/"+pending[0].ID.String()+"/"+verdict, body).Want(http.StatusOK)
	return pending[0]
}

// onCall puts people in a new group, and gives its id.
func (s *kubeScene) onCall(members ...*harness.Client) string {
	id := firstID.FindStringSubmatch(s.admin.Create("/tenants/me/groups", `{"name":"on-call"}`).Body)[1]
	for _, member := range members {
		s.admin.Do(http.MethodPut, "/tenants/me/groups/"+id+"/members/"+member.Account.ID.String(), "").
			Want(http.StatusNoContent)
	}
	return id
}

func TestAnAgentsRequestWaitsForAPersonAndWidensThatSessionAlone(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	viewer, withheld := s.grant("viewer", ""), s.grant("admin", "1h")
	access := `"cluster":"prod","role":"developer","namespace":"` + s.pod.Namespace + `"`
	s.admin.Create("/tenants/me/rules", `{"group_id":"`+s.onCall(s.ana)+`",`+access+`,"at_once":"2h","per_day":"8h"}`)
	a, sibling := s.assistant(agent.Draft{GrantIDs: only(viewer)}), s.assistant(agent.Draft{GrantIDs: only(viewer)})
	ask := `{` + access + `,"duration":"1h","reason":"to mend shop"}`

	a.fails("request_access", `{"grant_id":"`+withheld.ID.String()+`","duration":"1h","reason":"x"}`,
		"was not given that grant")
	a.fails("request_access", `{`+access+`,"duration":"soon","reason":" "}`, "duration: ", "reason: ")
	a.does("request_access", ask, "is pending", "/requests/")
	s.decideOnly("deny", `{"note":"not at night"}`)
	a.does("whoami", `{}`, "denied", "not at night")
	sibling.does("whoami", `{}`).without("denied")

	a.does("request_access", ask, "is pending")
	a.does("request_access", ask, "is pending")
	a.fails("list_resources", listSecrets, "403")
	wantText(t, "who asked", s.decideOnly("approve", `{}`).Agent, "Helper")
	a.does("list_resources", listSecrets)
	sibling.fails("list_resources", listSecrets, "403")
	wantText(t, "in the audit", s.admin.Events(audit.RequestCreate)[0].Agent, "Helper")
	s.ana.Create("/me/requests", ask).Want(http.StatusCreated, `"status":"approved"`) // so the rule did fit
	sibling.fails("list_resources", listSecrets, "403")
}

func TestMoreTimeReachesTheSessionsThatHeldTheGrant(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	bob := s.admin.Colleague("bob@acme.example", actor.Member)
	shared := harness.Decode[struct{ Grant grant.Grant }](s.admin.Create("/tenants/me/grants",
		`{"group_id":"`+s.onCall(s.ana, bob)+`","cluster":"prod","role":"developer","namespace":"`+s.pod.Namespace+
			`","duration":"1h"}`)).Grant
	viewer := s.grant("viewer", "")
	a, without := s.assistant(agent.Draft{GrantIDs: only(shared)}), s.assistant(agent.Draft{GrantIDs: only(viewer)})
	bobs := assistantOf(t, bob.Create("/me/agent-sessions", `{"name":"Bob's"}`))
	moreOn := func(id uuid.UUID) string {
		return `{"grant_id":"` + id.String() + `","duration":"1h","reason":"not done"}`
	}
	held := func(a assistant) []grant.Grant {
		return harness.Decode[agent.Detail](s.admin.Get("/tenants/me/agent-sessions/" + a.Session.ID.String())).Grants
	}

	s.ana.Create("/me/requests", moreOn(shared.ID))
	s.decideOnly("approve", `{}`)
	s.curfew.Clock.Advance(90 * time.Minute)
	a.does("list_resources", listSecrets)
	without.fails("list_resources", listSecrets, "403")
	bobs.fails("list_resources", listSecrets, "ended at")
	s.admin.Get("/tenants/me/agent-sessions/"+bobs.Session.ID.String()).
		Want(http.StatusOK, `"grant_ids":["`+shared.ID.String()+`"]`)

	second := held(a)[1]
	sibling := s.assistant(agent.Draft{GrantIDs: only(second)})
	s.curfew.Clock.Advance(time.Hour)
	a.fails("list_resources", listSecrets, "ended at")
	a.does("request_access", moreOn(second.ID), "is pending")
	s.decideOnly("approve", `{}`)
	a.does("list_resources", listSecrets)
	sibling.does("list_resources", listSecrets)
	without.fails("list_resources", listSecrets, "403")
}

func TestWhatEndsAnAgentSession(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, replica := curfew.Workspace("acme"), curfew.Replica()
	for name, end := range map[string]func(*harness.Client, string){
		"person": func(c *harness.Client, id string) {
			c.Submit("/account/agents/" + id + "/revoke").Want(http.StatusSeeOther)
		},
		"an-admin": func(_ *harness.Client, id string) {
			admin.Submit("/admin/agents/" + id + "/revoke").Want(http.StatusSeeOther)
		},
		"time": func(*harness.Client, string) { curfew.Clock.Advance(8 * time.Hour) },
		"password": func(c *harness.Client, _ string) {
			c.Submit("/account/security", "current_password", harness.Password, "new_password", "another long phrase").
				Want(http.StatusSeeOther)
		},
		"disabling": func(c *harness.Client, _ string) {
			for _, disabled := range []string{"true", "false"} {
				admin.Do(http.MethodPatch, "/tenants/me/accounts/"+c.Account.ID.String(), `{"disabled":`+disabled+`}`).
					Want(http.StatusOK)
			}
		},
		"deletion": func(c *harness.Client, _ string) { admin.Delete("/tenants/me/accounts/" + c.Account.ID.String()) },
	} {
		person := admin.Colleague(name+"@acme.example", actor.Member)
		opened := harness.Decode[agent.Opened](person.Create("/me/agent-sessions", `{"name":"Helper"}`))
		ping(replica, opened.Token).Want(http.StatusOK)
		end(person, opened.Session.ID.String())
		refused := ping(replica, opened.Token)
		wantWithin(t, name, refused.Header.Get("WWW-Authenticate"),
			`/.well-known/oauth-protected-resource`+agentPath+`", error="invalid_token"`)
		refused.Want(http.StatusUnauthorized, "consent again")
		admin.Get("/tenants/me/agent-sessions/" + opened.Session.ID.String()).Without(`"status":"active"`)
	}
}

func TestAnAgentSessionRefusesBadTerms(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	for terms, field := range map[string]string{
		`"name":" "`: "name", `"name":"a","duration":"24h1s"`: "24 h at most", `"name":"a","mode":"root"`: "read, ask, write",
	} {
		admin.Do(http.MethodPost, "/me/agent-sessions", "{"+terms+"}").Want(http.StatusUnprocessableEntity, field)
	}
	admin.Submit("/account/agents", "name", "<b>kept</b>", "duration", "2d").
		Want(http.StatusUnprocessableEntity, "24 h at most", "<b>kept</b>")
	admin.Create("/me/agent-sessions", `{"name":"a","duration":" 1D ","mode":"Write"}`).
		Want(http.StatusCreated, `"mode":"write"`)
	admin.Do(http.MethodPost, "/tenants/me/accounts/"+admin.Account.ID.String()+"/agent-sessions", `{"name":"a"}`).
		Want(http.StatusUnprocessableEntity, "their own consent")

	bot := firstID.FindStringSubmatch(admin.Create("/tenants/me/accounts", `{"kind":"bot","name":"triage"}`).Body)[1]
	admin.Do(http.MethodPost, "/tenants/me/accounts/"+bot+"/agent-sessions", `{"name":"a","mode":"ask"}`).
		Want(http.StatusUnprocessableEntity, "read, write")
	apiToken := harness.Decode[struct{ Token string }](admin.Create("/tenants/me/accounts/"+bot+"/tokens", "")).Token
	curfew.WithToken(apiToken).Do(http.MethodPost, "/me/agent-sessions", `{"name":"a"}`).Want(http.StatusForbidden)
	shown := admin.Submit("/admin/people/"+bot+"/agents", "name", "Triage", "mode", "read", "duration", "1h").
		Want(http.StatusOK, agentPath).Body
	_, token, _ := strings.Cut(shown, "<code>")
	token, _, _ = strings.Cut(token, "<")
	ping(curfew, token).Want(http.StatusOK)
	admin.Page("/admin/agents", "bot:triage").Without(token)
	if strings.Contains(curfew.Log.String(), token) {
		t.Error("the token is in the log")
	}
}
