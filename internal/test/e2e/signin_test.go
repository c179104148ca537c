package e2e

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func logIn(curfew *harness.Curfew, tenant, email, password string) harness.Response {
	return curfew.Stranger().Do(http.MethodPost, "/auth/login",
		harness.JSON(signin.Credentials{Tenant: tenant, Email: email, Password: password}))
}

func holderOf(curfew *harness.Curfew, answer harness.Response) *harness.Client {
	return curfew.WithToken(harness.Decode[signin.JWT](answer.Want(http.StatusOK)).Token)
}

func TestSignInIsThrottledAndTellsNothingAboutAddresses(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, replica := curfew.Workspace("acme"), curfew.Replica()
	for attempt := 1; attempt <= 11; attempt++ {
		on := []*harness.Curfew{curfew, replica}[attempt%2]
		known, unknown := logIn(on, "", admin.Account.Email, "hunter2"), logIn(on, "", "nobody@acme.example", "hunter2")
		wantText(t, "the answer for an unknown address", unknown.Body, known.Body)
		if attempt <= 10 {
			known.Want(http.StatusUnauthorized)
		} else if known.Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
	}
	logIn(curfew, "acme", admin.Account.Email, harness.Password).Want(http.StatusTooManyRequests)
	curfew.Clock.Advance(15 * time.Minute)
	for range 12 {
		logIn(curfew, "", admin.Account.Email, harness.Password).Want(http.StatusOK)
	}
	if failures := admin.Events(audit.UserLoginFailed); len(failures) != 20 {
		t.Errorf("%d failures were audited", len(failures))
	}
	admin.Get("/tenants/me/audit").Without("hunter2", "nobody@")
}

func TestAJWTLastsAnHourAndNoLongerThanItsSignIn(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	curfew.Workspace("first")
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Admin)
	logIn(curfew, "", ana.Account.Email, harness.Password).Want(http.StatusUnauthorized)
	fresh := func() *harness.Client {
		return holderOf(curfew, logIn(curfew, "ACME", ana.Account.Email, harness.Password))
	}

	expiring := fresh()
	curfew.Clock.Advance(time.Hour)
	signedOut, changer, other := fresh(), fresh(), fresh()
	signedOut.Do(http.MethodPost, "/auth/logout", "").Want(http.StatusNoContent)
	other.Get("/tenants/me/grants")
	admin.Do(http.MethodPatch, "/tenants/me/accounts/"+ana.Account.ID.String(), `{"role":"member"}`).Want(http.StatusOK)
	other.Do(http.MethodGet, "/tenants/me/grants", "").Want(http.StatusForbidden)
	for _, dead := range []*harness.Client{expiring, signedOut, curfew.WithToken(other.Token + "x")} {
		dead.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	}

	change := func(current, next string) harness.Response {
		return changer.Do(http.MethodPost, "/me/password", harness.JSON(signin.PasswordChange{Current: current, New: next}))
	}
	change("wrong", "a new long password").Want(http.StatusUnprocessableEntity, "current_password")
	change(harness.Password, "short").Want(http.StatusUnprocessableEntity, "at least 10")
	holderOf(curfew, change(harness.Password, "a new long password")).Get("/me")
	for _, dead := range []*harness.Client{changer, other, ana} {
		dead.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	}
}

func TestAPasswordLinkWorksOnceAndSaysWhyNot(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	ana, stranger := admin.Colleague("ana@acme.example", actor.Member), curfew.Stranger()
	newLink := func() string {
		link := harness.Decode[signin.Link](admin.Create("/tenants/me/accounts/"+ana.Account.ID.String()+"/password-link",
			""))
		return "/password/" + path.Base(link.URL)
	}
	stranger.Page("/forgot", "Ask an admin to make you a password link")
	expired := newLink()
	curfew.Clock.Advance(24 * time.Hour)
	stranger.Visit(http.MethodGet, expired, nil).Want(http.StatusGone, "has expired")

	link := newLink()
	stranger.Page(link, ana.Account.Email)
	stranger.Submit(link, "password", "short").Want(http.StatusUnprocessableEntity)
	stranger.Submit(link, "password", "a new long password").Want(http.StatusSeeOther)
	stranger.Submit(link, "password", "yet another password").Want(http.StatusGone, "already used")
	ana.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	logIn(curfew, "", ana.Account.Email, "a new long password").Want(http.StatusOK)
	if strings.Contains(curfew.Log.String()+admin.Get("/tenants/me/audit").Body, path.Base(link)) {
		t.Error("the link is in the log or the audit")
	}
}

func TestTheBrowsersCookieIsGuarded(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t, func(c *server.Config) { c.PublicURL = "HTTPS://Curfew.example/" })
	admin := curfew.Workspace("acme")
	for next, want := range map[string]string{"/admin/grants?status=active": "/admin/grants?status=active",
		"//evil.example": "/", `/\evil.example`: "/", "/\t/evil.example": "/", "https://evil.example": "/"} {
		answer := curfew.Stranger().Submit("/login", "email", admin.Account.Email, "password", harness.Password, "next", next)
		wantText(t, "the redirect", answer.Header.Get("Location"), want)
		wantWithin(t, "the cookie", answer.Header.Get("Set-Cookie"), "Max-Age=2592000; HttpOnly; Secure; SameSite=Lax")
	}
	send := func(method, path string, cookie *http.Cookie, origin string) harness.Response {
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+curfew.Addr+path, nil)
		must(t, err)
		request.AddCookie(cookie)
		request.Header.Set("Origin", origin)
		return harness.Send(t, http.DefaultClient, request)
	}
	send(http.MethodPost, "/account/kubeconfig", admin.Cookie(), "https://evil.example").Want(http.StatusForbidden)
	send(http.MethodPost, "/account/kubeconfig", admin.Cookie(), "https://curfew.example").Want(http.StatusOK)
	send(http.MethodGet, "/me", admin.Cookie(), "").Want(http.StatusUnauthorized)
	corrupt := &http.Cookie{Name: "curfew", Value: "corrupt"}
	send(http.MethodGet, "/", corrupt, "").Want(http.StatusOK, "Forgot my password")
	wantText(t, "a signed-out poll",
		send(http.MethodGet, "/notifications/bell", corrupt, "").Want(http.StatusUnauthorized).Body, "")
}

func TestThePollIsNotActivity(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	browser := curfew.SignIn(admin.Account)
	idle := func() string {
		in := harness.Decode[struct {
			SignIns []signin.SignIn `json:"sign_ins"`
		}](admin.Get("/me/sign-ins")).SignIns[0]
		return fmt.Sprint(in.LastSeenAt.Equal(in.CreatedAt))
	}
	curfew.Clock.Advance(time.Hour)
	browser.Page("/notifications/bell")
	wantText(t, "idle after a poll", idle(), "true")
	browser.Page("/")
	wantText(t, "idle after a page", idle(), "false")
}
