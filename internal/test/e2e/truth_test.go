package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/idp"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestTheAPIDropsNoFieldInSilence(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	bot := "/tenants/me/accounts/" + harness.Decode[struct{ Account account.Account }](
		admin.Create("/tenants/me/accounts", `{"kind":"bot","name":"ci"}`),
	).Account.ID.String()
	brief := curfew.WithToken(harness.Decode[token.Issued](admin.Create(bot+"/tokens", `{"duration":"15m"}`)).Token)
	brief.Get("/me")
	curfew.Clock.Advance(15 * time.Minute)
	brief.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)

	for _, c := range []struct{ method, path, body, field string }{
		{http.MethodPost, bot + "/tokens", `{"duration":"31d"}`, "duration"},
		{http.MethodPost, "/me/kubeconfig", `{"cluster":"prod"}`, "cluster"},
		{http.MethodPost, accountPath(admin) + "/password-link", `{"duration":"1h"}`, "duration"},
		{http.MethodGet, "/tenants/me/audit?namspace=apps", "", "namspace"},
	} {
		admin.Do(c.method, c.path, c.body).Want(http.StatusUnprocessableEntity, `"field":"`+c.field+`"`)
	}
}

func TestASecondWorkspacesPeopleSignInAndFollowItsLinks(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	first, second := curfew.Workspace("first"), curfew.Workspace("second")
	curfew.Stranger().Submit("/login", "email", second.Account.Email, "password", harness.Password).
		Want(http.StatusSeeOther)
	curfew.Stranger().Submit("/login", "email", second.Account.Email, "password", "not the password").
		Want(http.StatusUnauthorized)
	link := "/requests/" + uuid.NewString()
	wantWithin(t, "where a link leads", first.Visit(http.MethodGet, link+"?tenant=second", nil).Header.Get("Location"),
		"tenant=second")
	first.Visit(http.MethodGet, link, nil).Want(http.StatusNotFound, "another workspace")
	curfew.Stranger().Page("/forgot?tenant=second", "/login?tenant=second")
}

func TestHomeFollowsItsGrantsAndRequestsAndThePollKeepsTheFocus(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	cluster := world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	g := admin.Grant(ana, "prod", "viewer", "apps", "1h30m")
	asked := askFor(ana, moreTime(g, "4h"))
	ana.Page("/requests/" + asked.ID.String()).Without("e-mail.")

	b := newTab(t, curfew).signIn(ana.Account.Email).sees("main", "Waiting for an answer", "4 h more")
	b.MustElement("#bell summary").MustClick()
	b.MustElement("#bell a").MustFocus()
	decide(admin, asked, "approve", `{"duration":"2h"}`).Want(http.StatusOK)
	b.MustEval(`() => Promise.all([pollBell(), pollPage()])`)
	b.sees("[data-live]", "3 h").sees(":focus", "prod")
	ana.Page("/requests", "2 h more", "of 4 h asked for", `data-heading="Status"`)

	ana.Submit("/account/grants/" + g.ID.String() + "/give-back").Want(http.StatusSeeOther)
	ana.Page("/", "Given back", "Ask again")
	admin.Page("/admin/grants/"+g.ID.String(), "gave it back").Without("revoked it")
	admin.Delete("/tenants/me/clusters/" + cluster.String())
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "staging")
	ana.Page("/", "was deleted").Without("Ask again")
	ana.Page("/requests/new?grant="+g.ID.String(), "was deleted").Without(`value="staging" selected`)
}

func TestAnInvitationWhoseEmailWasDelayedOrRefusedSaysWhich(t *testing.T) {
	t.Parallel()
	resend := newResend(t)
	resend.Always(resendmock.Answer{Status: http.StatusServiceUnavailable})
	admin := harness.Start(t, resend.Configure).Workspace("acme")
	inviteAs(admin, "bo@acme.example", "")
	harness.Eventually(t, "the page to tell of a delay", func() bool {
		return strings.Contains(admin.Page("/admin/invites").Without("was not delivered").Body, "will try again")
	})
	resend.Always(resendmock.Answer{Status: http.StatusUnprocessableEntity})
	inviteAs(admin, "ana@acme.example", "")
	harness.Eventually(t, "the page to say so", func() bool {
		return strings.Contains(admin.Page("/admin/invites").Body, "was not delivered")
	})
}

func TestWhileSignOnIsRequiredAWrongSecretIsNotSavedAndALapseShows(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	s.save(sso.Settings{})
	_, err := s.curfew.DB.Exec(t.Context(), `WITH vouched AS (UPDATE sign_ins SET proof = 'operator')
		UPDATE sso_providers SET required_at = now() - interval '2 days'`)
	must(t, err)
	draft := sso.Draft{Settings: harness.Decode[struct{ Provider sso.Provider }](
		s.admin.Get("/tenants/me/sso"),
	).Provider.Settings, ClientSecret: "mistyped"}
	s.admin.Do(http.MethodPut, "/tenants/me/sso", harness.JSON(draft)).
		Want(http.StatusUnprocessableEntity, "refuses this secret")
	draft.ClientSecret = idp.ClientSecret
	s.admin.Do(http.MethodPut, "/tenants/me/sso", harness.JSON(draft)).Want(http.StatusOK)
	s.admin.Page("/admin/people", "Sign-on lapsed")
	s.curfew.Stranger().Page("/forgot?tenant=acme").Without("<form")
}

func TestAnAgentIsToldWhatWasWrittenAndAnUnusedApprovalCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "8h")
	s.awaitAllowed(s.pods)
	a := s.assistant(agent.Draft{Mode: "ask"})
	service := manifestOf(
		`{apiVersion: v1, kind: Service, metadata: {name: door}, spec: {type: NodePort, ports: [{port: 80}]}}`,
	)
	approval := a.proposes("apply", service)
	s.ana.Submit(approval + "/approve").Want(http.StatusSeeOther)
	s.ana.Page(approval, "Withdraw the approval")
	s.ana.Submit(approval + "/deny").Want(http.StatusSeeOther)
	a.fails("apply", service, "denied")
	s.ana.Page("/account/agents", "Denied").Without("Failed")

	s.ana.Submit(a.proposes("apply", service) + "/approve").Want(http.StatusSeeOther)
	done := a.does("apply", service, "Done.")
	for _, assigned := range strings.Fields(s.behind("get", "service", "door", "-o",
		"jsonpath={.spec.clusterIP} {.spec.ports[0].nodePort}")) {
		wantWithin(t, "the result", fmt.Sprint(done), assigned)
	}
}
