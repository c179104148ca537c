package e2e

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func logIn(curfew *harness.Curfew, email, password string) harness.Response {
	return curfew.Stranger().Do(http.MethodPost, "/auth/login",
		harness.JSON(signin.Credentials{Email: email, Password: password}))
}

func holderOf(curfew *harness.Curfew, answer harness.Response) *harness.Client {
	return curfew.WithToken(harness.Decode[signin.JWT](answer.Want(http.StatusOK)).Token)
}

func TestAScriptSignsInChangesItsPasswordSignsOutAndIsThrottledOnEveryReplica(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	email, replica := curfew.Workspace("acme").Account.Email, curfew.Replica()
	first := holderOf(curfew, logIn(curfew, email, harness.Password))
	second := holderOf(curfew, first.Do(http.MethodPost, "/me/password",
		harness.JSON(signin.PasswordChange{Current: harness.Password, New: "a new long password"})))
	second.Do(http.MethodPost, "/auth/logout", "").Want(http.StatusNoContent)
	second.Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)

	for range 10 {
		logIn(curfew, email, "hunter2").Want(http.StatusUnauthorized)
	}
	if logIn(replica, email, "hunter2").Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}

func TestAPasswordLinksPageSetsThePasswordAndIsNeverLogged(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, stranger := curfew.Workspace("acme"), curfew.Stranger()
	ana := admin.Colleague("ana@acme.example", actor.Member)
	_, recovery := setUpAuthenticator(t, curfew, ana)
	stranger.Page("/forgot", "Ask an admin to make you a password link")
	key := path.Base(harness.Decode[signin.Link](admin.Create(accountPath(ana)+"/password-link", "")).URL)
	link := "/password/" + key
	stranger.Page(link, ana.Account.Email)
	stranger.Submit(link, "password", "short").Want(http.StatusUnprocessableEntity)
	stranger.Submit(link, "password", "a new long password").Want(http.StatusUnauthorized, `name="code"`)
	stranger.Submit(link, "password", "a new long password", "code", recovery[0]).Want(http.StatusSeeOther)
	stranger.Visit(http.MethodGet, link, nil).Want(http.StatusGone, "already used")
	if strings.Contains(curfew.Log.String()+admin.Get("/tenants/me/audit").Body, key) {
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
