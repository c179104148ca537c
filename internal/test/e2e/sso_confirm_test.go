package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/idp"
)

func (s *kubeScene) agentToken() string {
	return harness.Decode[struct{ Token string }](s.ana.Create("/me/agent-sessions",
		`{"name":"Helper","duration":"24h","mode":"read"}`)).Token
}

func TestSomeoneRemovedAtTheProviderLosesEverythingInTime(t *testing.T) {
	t.Parallel()
	provider := idp.Start(t)
	k := newKubeScene(t, reaching(provider))
	s := signOnFor(t, provider, k.curfew, k.admin)
	k.grant("developer", "")
	s.save(sso.Settings{})
	s.visitor().signOn("ana").Want(http.StatusOK)
	confirmedAfter := func(d time.Duration) {
		t.Helper()
		k.curfew.Clock.Advance(d)
		now := k.curfew.Clock.Now()
		harness.Eventually(t, "a silent confirmation", func() bool {
			return now.Sub(s.identity("ana@acme.example").ConfirmedAt) < time.Minute
		})
	}
	confirmedAfter(11 * time.Hour)
	confirmedAfter(11 * time.Hour) // with the refresh token that replaced the first
	wantText(t, "kubectl's warnings", k.kubectl("get", "pods").stderr, "")

	provider.Down.Store(true)
	k.curfew.Clock.Advance(8 * time.Hour)
	harness.Eventually(t, "an attempt during the outage", func() bool { return provider.Turned.Load() > 0 })
	wantText(t, "kubectl's warnings", k.kubectl("get", "pods").stderr, "")
	provider.Down.Store(false)
	confirmedAfter(6 * time.Minute)

	agent := k.agentToken()
	provider.Remove("ana")
	k.curfew.Clock.Advance(11*time.Hour + 50*time.Minute)
	harness.Eventually(t, "the provider's refusal", func() bool { return len(k.admin.Events(audit.SSOUnconfirmed)) == 1 })
	wantWithin(t, "kubectl's warning", k.kubectl("get", "pods").stderr, "Warning: curfew: your single sign-on ends at")
	k.ana.Page("/notifications/bell", "Sign on again")
	ping(k.curfew, agent).Want(http.StatusOK)
	watch := k.open(http.StatusOK, k.pods+"?watch=true")

	k.curfew.Clock.Advance(10 * time.Minute)
	k.awaitEnd(watch)
	wantWithin(t, "kubectl's refusal", k.refused("get", "pods"), "your single sign-on ended")
	ping(k.curfew, agent).Want(http.StatusUnauthorized)
	k.ana.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	k.ana.Visit(http.MethodGet, "/", nil).Want(http.StatusSeeOther)
	k.curfew.Stranger().Do(http.MethodPost, "/auth/login", `{"email":"ana@acme.example","password":"`+harness.Password+
		`"}`).Want(http.StatusUnauthorized, "confirm you again")

	k.admin.Delete("/tenants/me/sso")
	k.get(k.pods).Want(http.StatusForbidden, "disabled")
	ping(k.curfew, agent).Want(http.StatusUnauthorized)
	k.ana.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
}

func TestANewcomerGoesFromLoginToKubectlWithTheirCompanyAccount(t *testing.T) {
	t.Parallel()
	provider := idp.Start(t)
	k := newKubeScene(t, reaching(provider))
	s := signOnFor(t, provider, k.curfew, k.admin)
	team := firstID.FindStringSubmatch(k.admin.Create("/tenants/me/groups", `{"name":"Team"}`).Body)[1]
	k.admin.Create("/tenants/me/grants",
		`{"group_id":"`+team+`","cluster":"prod","role":"viewer","namespace":"`+k.pod.Namespace+`","permanent":true}`)
	// Without offline_access there is no refresh token, so the person is warned instead.
	s.save(sso.Settings{Scopes: []string{
		"email profile",
	}, Domains: []string{"acme.example"}, GroupsClaim: "groups", Groups: sso.ReadGroupLinks("team"), ConfirmHours: 2})
	provider.Put(idp.Person{Subject: "leo", Email: "leo@acme.example", Groups: []string{"team"}})

	l, b := newLaptop(t, "").with("BROWSER=true"), s.tab()
	login := l.start(l.curfew("login", k.curfew.Addr))
	b.follow(login.says(`go to (\S+)\n`)).press("a", "Sign in with Company").atProvider("leo").press("button", "Continue").
		press("button", "Allow")
	l.check(login.end(), true, "as leo@acme.example")
	wantText(t, "kubectl's warnings", l.works(l.kubectl("get", "pods"), "web").stderr, "")

	pass := func(d time.Duration) {
		k.curfew.Clock.Advance(d)
		l.age(d)
	}
	pass(100 * time.Minute)
	l.works(l.kubectl("get", "pods"), "web", "your single sign-on ends", "run `curfew login`")
	login = l.start(l.curfew("login"))
	b.follow(login.says(`go to (\S+)\n`)).atProvider("leo").press("button", "Allow")
	l.check(login.end(), true)
	pass(time.Hour)
	wantText(t, "kubectl's warnings", l.works(l.kubectl("get", "pods"), "web").stderr, "")
	pass(time.Hour)
	l.fails(l.kubectl("get", "pods"), "run `curfew login")
	b.open("/").sees("main", "Sign in with Company")
}

func TestRequiringSignOnReachesThoseWhoNeverSignOn(t *testing.T) {
	t.Parallel()
	provider := idp.Start(t)
	k := newKubeScene(t, reaching(provider))
	s := signOnFor(t, provider, k.curfew, k.admin)
	k.grant("viewer", "")
	link := harness.Decode[struct{ URL string }](
		k.admin.Create("/tenants/me/accounts/"+k.ana.Account.ID.String()+"/password-link", ""),
	).URL
	s.save(sso.Settings{})
	v := s.visitor()
	post := func(path string) harness.Response { return v.send(http.MethodPost, k.curfew.URL()+path, nil) }
	v.signOn("boss")
	v.answer(post("/admin/sso/test"), "boss").Want(http.StatusOK, "The test passed")
	k.get(k.pods).Want(http.StatusOK)
	post("/admin/sso/require").Want(http.StatusOK, "Allow passwords again") // a sign-on outlives the switch

	post("/admin/people/"+k.ana.Account.ID.String()+"/password-link").Want(http.StatusConflict, "passwords are off")
	post("/admin/sso/remove").Want(http.StatusConflict, "Allow passwords again before")
	v.get(strings.TrimPrefix(link, k.curfew.URL())).Want(http.StatusNotFound)
	k.get(k.pods).Want(http.StatusOK)
	k.curfew.Clock.Advance(12 * time.Hour)
	k.get(k.pods).Want(http.StatusForbidden, "single sign-on ended")
	s.visitor().signOn("ana").Want(http.StatusOK)
	k.get(k.pods).Want(http.StatusOK)
}
