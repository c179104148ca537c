package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/idp"
)

func TestPagesTheAPIAndTheFileAskForProofAlike(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	stale, ana := s.admin.Stale(), s.ana.Account.ID.String()
	for _, answer := range []harness.Response{
		stale.Do(http.MethodPatch, "/tenants/me/accounts/"+ana, `{"role":"admin"}`),
		stale.Do(http.MethodPost, "/tenants/me/config", `grants:
  - {name: all, account: ana@acme.example, cluster: prod, role: viewer, namespace: default, permanent: true}`),
	} {
		wantText(t, "the challenge", answer.Want(http.StatusUnauthorized).Header.Get("WWW-Authenticate"),
			`Bearer error="insufficient_user_authentication"`)
	}
	page := "/admin/people/" + ana
	stale.Submit(page, "role", "admin").Want(http.StatusUnauthorized, `name="password"`, `name="role" value="admin"`)
	stale.Submit(page, "role", "admin", "proof", "password", "password", "wrong").Want(http.StatusUnprocessableEntity)
	s.admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"member"`)
	stale.Submit(page, "role", "admin", "proof", "password", "password", harness.Password).Want(http.StatusSeeOther)
	s.admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"admin"`)
}

func TestAnApproversTerminalAsksForProofInOneStep(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	bo := s.admin.Colleague("bo@acme.example", actor.Member)
	team, approvers := s.team("team", s.ana), s.team("approvers", bo)
	s.admin.Create("/tenants/me/rules", harness.JSON(rule.Draft{
		GroupID: team.ID, Cluster: "prod", Role: "cluster-admin", Namespace: s.pod.Namespace, ApproverGroupID: &approvers.ID,
	}))
	asked := askFor(s.ana, s.newAccess("cluster-admin", "1h"))
	l := newLaptop(t, "")
	l.login(bo.Stale(), s.curfew.URL())

	approving := l.start(l.curfew("approve", asked.ID.String()))
	code := approving.says(deviceCode)
	s.ana.Submit("/cli/answer", "code", code, "allow", "true").Want(http.StatusUnprocessableEntity, "the same account")
	bo.Stale().Submit("/cli/answer", "terminal_code", code, "allow", "true").Want(http.StatusUnauthorized)
	s.ana.Get("/me/requests").Want(http.StatusOK, `"status":"pending"`)
	bo.Stale().Submit("/cli/answer", "terminal_code", code, "allow", "true", "proof", "password",
		"password", harness.Password).Want(http.StatusSeeOther)
	l.check(approving.end(), true, "confirm that it is you")
	s.ana.Get("/me/requests").Want(http.StatusOK, `"status":"approved"`)
}

func TestSingleSignOnIsAskedAgainAtTheProvider(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	s.save(sso.Settings{})
	ana := s.admin.Colleague("ana@acme.example", actor.Member).Account.ID.String()
	b := s.tab().open("/sso/start?tenant=acme").atProvider("boss")
	s.curfew.Clock.Advance(11 * time.Minute)
	promote := func(subject string) tab {
		return b.open("/admin/people/"+ana).choose("role", "Admin").press("button", `^\s*Save\s*$`).
			sees("main", "at your identity provider").press("button", "Continue").atProvider(subject)
	}
	promote("ana").sees("main", "as someone else")
	s.provider.Forge(&idp.Forgery{Claims: jwt.MapClaims{"auth_time": time.Now().Add(-time.Hour).Unix()}})
	promote("boss").sees("main", "did not authenticate you again")
	s.admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"member"`)
	s.provider.Forge(nil)
	promote("boss").sees("main", "has confirmed").press("button", "Continue").sees("#field-role")
	s.admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"admin"`)
}

func TestThoseWhomTheProviderDroppedStayOutWhenItsHoldIsLifted(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	s.save(sso.Settings{Scopes: []string{"email"}})
	ana := s.admin.Colleague("ana@acme.example", actor.Member).Account.Email
	s.visitor().signOn("ana")
	s.curfew.Clock.Advance(13 * time.Hour)
	s.save(sso.Settings{Scopes: []string{"email"}, ConfirmHours: 48})
	loginWithCode(s.curfew, ana, "").Want(http.StatusUnauthorized)
	s.admin.Delete("/tenants/me/sso")
	loginWithCode(s.curfew, ana, "").Want(http.StatusUnauthorized)
}

func TestAWebhookAndASinkAreToldThatTheyWereRemoved(t *testing.T) {
	t.Parallel()
	var received harness.Log
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(&received, "%s %s\n", r.URL.Path, body)
	}))
	t.Cleanup(receiver.Close)
	curfew := harness.Start(t, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1"} })
	admin := curfew.Workspace("acme")
	for _, address := range []string{"/old", "/new"} {
		admin.Do(http.MethodPut, "/tenants/me/webhook", `{"url":"`+receiver.URL+address+`"}`).Want(http.StatusOK)
	}
	admin.Delete("/tenants/me/webhook")
	admin.Do(http.MethodPut, "/tenants/me/audit/sink", `{"url":"`+receiver.URL+`/sink"}`).Want(http.StatusOK)
	admin.Delete("/tenants/me/audit/sink")
	for _, post := range []string{`/old .*destination_changed`, `/new .*removed`, `/sink .*"sink.delete"`} {
		harness.Eventually(t, post, func() bool { return regexp.MustCompile(post).MatchString(received.String()) })
	}
}
