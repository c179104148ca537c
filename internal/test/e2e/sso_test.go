package e2e

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/idp"
)

func TestSignOnIsSetUpTestedAndRequiredInABrowser(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	ana := s.admin.Colleague("ana@acme.example", actor.Member)
	invited := harness.Decode[invite.Sent](s.admin.Create("/tenants/me/invites",
		`{"email":"eva@partner.example","role":"auditor"}`))
	s.admin.Create("/tenants/me/groups", `{"name":"Platform"}`)
	s.provider.Put(idp.Person{Subject: "boss", Email: "admin@acme.example", Groups: []string{"sre", "<b>all</b>"}})

	b := s.tab().signIn("admin@acme.example").open("/admin/sso").sees("main", s.curfew.URL()+"/sso/acme/callback").
		fill("issuer", " "+s.provider.Issuer+"/.well-known/openid-configuration ").fill("client_id", idp.ClientID).
		fill("client_secret", "wrong").
		fill("name", "Company").fill("domains", "@Acme.example").fill("groups_claim", "groups").
		fill("groups", "sre = platform").press("button", "Save")
	b.sees("main", "Not tested").press("button", "Test").atProvider("boss").sees("main", "check the client ID and secret")
	b.fill("client_secret", idp.ClientSecret).press("button", "Save").press("button", "Test").atProvider("ana").
		sees("main", "who is not an admin")
	s.admin.Do(http.MethodPatch, "/tenants/me/sso", `{"required":true}`).Want(http.StatusConflict, "Run a test")
	b.open("/admin/sso").press("button", "Test").atProvider("boss").
		sees("main", "The test passed", "sre, <b>all</b>", "Platform")
	b.open("/admin/sso").confirm("Require SSO").sees("main", "now required").press("a", "Sign in with Company").
		atProvider("boss").sees("main", "Allow passwords again")

	ana.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	stranger := s.curfew.Stranger()
	stranger.Do(http.MethodPost, "/auth/login", `{"email":"ana@acme.example","password":"`+harness.Password+`"}`).
		Want(http.StatusUnauthorized, "passwords are off")
	token := invited.URL[strings.LastIndex(invited.URL, "/")+1:]
	stranger.Do(http.MethodPost, "/auth/invites/accept", `{"token":"`+token+`","name":"Eva","password":"`+harness.Password+
		`"}`).Want(http.StatusConflict, "passwords are off")

	s.provider.Put(idp.Person{Subject: "eva", Email: "eva@partner.example"})
	s.tab().follow(invited.URL).press("a", "Sign in with Company").atProvider("eva").sees("main", "Welcome").
		choose("language", "Español").choose("time_zone", "Europe/Madrid").press("button", "Continue").
		open("/admin/sso").sees("main", "Personas vinculadas", "eva@partner.example", " CE")

	// The provider fails for good. The operator's link leads back in, long after every confirmation has run out.
	s.provider.Down.Store(true)
	s.curfew.Clock.Advance(13 * time.Hour)
	b.open("/admin/sso").press("a", "Sign in with Company").sees("main", "It may be down")
	link, err := harness.Command(t, s.curfew.Env(), "account", "reset-password", "--email", "admin@acme.example").Output()
	must(t, err)
	b.follow(strings.TrimSpace(string(link))).fill("password", harness.Password).press("button", "Set your password").
		open("/admin/sso").press("button", "Allow passwords again").confirm("Remove provider").
		sees("main", "The provider is removed")
	stranger.Do(http.MethodPost, "/auth/login", `{"email":"admin@acme.example","password":"`+harness.Password+`"}`).
		Want(http.StatusOK)
	if log := s.curfew.Log.String(); strings.Contains(log, "zz secret") {
		t.Error("the client's secret is in the log")
	}
}

func TestWhoMaySignOn(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	s.save(sso.Settings{Domains: []string{"acme.example"}})
	try := func(person idp.Person, status int, text string) {
		t.Helper()
		s.provider.Put(person)
		v := s.visitor()
		if v.signOn(person.Subject).Want(status, text); v.signedIn() != (status == http.StatusOK) {
			t.Errorf("%+v: signed in is %t", person, v.signedIn())
		}
	}
	try(idp.Person{Subject: "x", Email: "x@notacme.example"}, 401, "is not invited")
	try(idp.Person{Subject: "x", Email: "x@sub.acme.example"}, 401, "is not invited")
	try(idp.Person{Subject: "x", Email: "admin@acme.example", Unverified: true}, 401, "is verified")
	try(idp.Person{Subject: "x", Email: "admİn@acme.example"}, 401, "no usable e-mail")
	try(idp.Person{Subject: "x"}, 401, "no usable e-mail")
	try(idp.Person{Subject: "ana", Email: "Ana@Acme.example"}, 200, "Welcome")
	// the subject decides, not the address
	try(idp.Person{Subject: "ana", Email: "admin@acme.example"}, 200, "ana@acme.example")
	try(idp.Person{Subject: "successor", Email: "ana@acme.example"}, 401, "linked to someone else")

	ana := s.identity("ana@acme.example").AccountID.String()
	s.admin.Delete("/tenants/me/sso/identities/" + ana)
	try(idp.Person{Subject: "successor", Email: "ana@acme.example"}, 200, "Your access")
	if got := harness.Decode[struct{ Account account.Account }](s.admin.Do(http.MethodPatch, "/tenants/me/accounts/"+ana,
		`{"disabled":true}`)).Account; got.Role != actor.Member || got.Name != "Person ana" {
		t.Errorf("the account is %+v", got)
	}
	try(idp.Person{Subject: "successor", Email: "ana@acme.example"}, 401, "is disabled")
	s.admin.Delete("/tenants/me/accounts/" + ana)
	try(idp.Person{Subject: "successor", Email: "ana@acme.example"}, 200, "Welcome")

	s.save(sso.Settings{Domains: []string{"acme.example"}, TrustAddresses: true})
	try(idp.Person{Subject: "entra", Email: "leo@acme.example", Unverified: true}, 200, "Welcome")
	s.admin.Do(http.MethodPut, "/tenants/me/sso", `{"issuer":"https://another.invalid","client_id":"curfew"}`).
		Want(422, "client_secret")
	s.admin.Do(http.MethodPut, "/tenants/me/sso", `{"issuer":"http://another.invalid","client_id":" ",`+
		`"domains":["*.x"],"confirm_hours":721,"groups":[{"value":"a","group":"b"}]}`).
		Want(422, `"issuer"`, `"client_id"`, `"domains"`, `"confirm_hours"`, `"groups"`, `"groups_claim"`)
}

func TestAWrongIDTokenIsRefusedAndAudited(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	s.save(sso.Settings{})
	for _, c := range []struct {
		reason  string
		forgery idp.Forgery
	}{
		{"issuer", idp.Forgery{Claims: jwt.MapClaims{"iss": s.provider.Issuer + "/other"}}},
		{"audience", idp.Forgery{Claims: jwt.MapClaims{"aud": "another"}}},
		{"audience", idp.Forgery{Claims: jwt.MapClaims{"azp": "another"}}},
		{"nonce", idp.Forgery{Claims: jwt.MapClaims{"nonce": "another"}}},
		{"signature", idp.Forgery{OtherKey: true}},
		{"expired", idp.Forgery{Claims: jwt.MapClaims{"exp": 1}}},
		{"subject", idp.Forgery{Claims: jwt.MapClaims{"sub": "ana"}}}, // which userinfo contradicts
	} {
		s.provider.Forge(&c.forgery)
		v, before := s.visitor(), len(s.admin.Events(audit.SSORefuse))
		v.signOn("boss").Want(http.StatusUnauthorized)
		if events := s.admin.Events(audit.SSORefuse); v.signedIn() || len(events) != before+1 || events[0].Value != c.reason {
			t.Errorf("%s: signed in is %t, and the audit has %+v", c.reason, v.signedIn(), events)
		}
	}
	s.provider.Forge(&idp.Forgery{})
	s.visitor().signOn("boss").Want(http.StatusOK, "Your access")

	// A trip ends only in the browser that began it, and only in time.
	first, second := s.visitor(), s.visitor()
	second.answer(first.get("/sso/start?next="+url.QueryEscape("//elsewhere.invalid")), "boss").Want(http.StatusGone)
	form := first.get("/sso/start")
	s.curfew.Clock.Advance(sso.FlowLife)
	if first.answer(form, "boss").Want(http.StatusGone); first.signedIn() || second.signedIn() {
		t.Error("a stale trip signed someone in")
	}

	closed := s.curfew.Replica(func(c *server.Config) { c.AllowedNetworks = nil })
	closed.Stranger().Visit(http.MethodGet, "/sso/start", nil).Want(http.StatusBadGateway, "CURFEW_ALLOWED_NETWORKS")
}

func TestGroupsFollowTheClaim(t *testing.T) {
	t.Parallel()
	s := newSignOnScene(t)
	ana := s.admin.Colleague("ana@acme.example", actor.Member)
	members := map[string]string{}
	var links []sso.GroupLink
	for _, name := range []string{"mapped", "by-admin", "taken-over", "other-case"} {
		made := harness.Decode[struct{ Group group.Group }](s.admin.Create("/tenants/me/groups", `{"name":"`+name+`"}`)).Group
		members[name], links = "/tenants/me/groups/"+made.ID.String()+"/members", append(links, sso.GroupLink{
			Value: "idp-" + name, Group: name,
		})
	}
	add := func(name string) {
		s.admin.Do(http.MethodPut, members[name]+"/"+ana.Account.ID.String(), "").Want(http.StatusNoContent)
	}
	in := func() (names []string) {
		for _, link := range links {
			if strings.Contains(s.admin.Get(members[link.Group]).Body, "ana@") {
				names = append(names, link.Group)
			}
		}
		return names
	}
	claim := func(groups ...string) {
		s.provider.Put(idp.Person{Subject: "ana", Email: "ana@acme.example", Groups: groups})
	}
	s.save(sso.Settings{GroupsClaim: "groups", Groups: links})
	s.admin.Page("/admin/groups/"+path.Base(path.Dir(members["mapped"])), "from “idp-mapped”. That mapping is deleted too")
	s.admin.Submit("/admin/sso", "groups", "", "shown_groups", "", "name", "From an old tab").
		Want(http.StatusConflict, "idp-mapped = mapped", "From an old tab")
	add("by-admin")
	claim("idp-mapped", "idp-by-admin", "idp-taken-over", "IDP-other-case", "other-case")
	s.visitor().signOn("ana").Want(http.StatusOK)
	wantText(t, "her groups", strings.Join(in(), " "), "mapped by-admin taken-over")
	add("taken-over")
	claim()
	s.visitor().signOn("ana").Want(http.StatusOK)
	wantText(t, "her groups", strings.Join(in(), " "), "by-admin taken-over")

	claim("idp-mapped")
	s.curfew.Clock.Advance(time.Hour)
	harness.Eventually(t, "a silent confirmation to bring the group", func() bool { return len(in()) == 3 })
}
