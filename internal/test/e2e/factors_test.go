package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// nextCode moves on to the next half-minute, and has oathtool say its code.
func nextCode(t *testing.T, curfew *harness.Curfew, key string) string {
	curfew.Clock.Advance(30 * time.Second)
	program, err := tools.FindOathtool(t.Context())
	must(t, err)
	code, err := exec.Command(program, "--totp", "--base32", fmt.Sprintf("--now=@%d", curfew.Clock.Now().Unix()), key).
		Output()
	must(t, err)
	return string(code[:3]) + " " + string(code[3:])
}

func setUpAuthenticator(t *testing.T, curfew *harness.Curfew, c *harness.Client) (key string, recovery []string) {
	key = harness.Decode[factor.Authenticator](c.Do(http.MethodPost, "/me/totp",
		`{"password":"`+harness.Password+`"}`)).Secret
	return key, harness.Decode[struct {
		Codes []string `json:"recovery_codes"`
	}](c.Do(http.MethodPost, "/me/totp/confirm", fmt.Sprintf(`{"code":%q}`, nextCode(t, curfew, key))).
		Want(http.StatusOK)).Codes
}

func loginWithCode(curfew *harness.Curfew, email, code string) harness.Response {
	return curfew.Stranger().Do(http.MethodPost, "/auth/login",
		harness.JSON(signin.Credentials{Email: email, Password: harness.Password, Code: code}))
}

func TestTheAPIAndThePageAskForTheCodeOfARealAuthenticator(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, stranger := curfew.Workspace("acme"), curfew.Stranger()
	email := admin.Account.Email
	admin.Do(http.MethodPost, "/me/totp", `{"password":"wrong"}`).Want(http.StatusUnprocessableEntity)
	key, _ := setUpAuthenticator(t, curfew, admin)
	loginWithCode(curfew, email, "").Want(http.StatusUnauthorized, "second factor")
	loginWithCode(curfew, email, nextCode(t, curfew, key)).Want(http.StatusOK)

	step := stranger.Submit("/login", "email", email, "password", harness.Password).Want(http.StatusOK)
	ticket := regexp.MustCompile(`name="ticket" value="([^"]+)"`).FindStringSubmatch(step.Body)[1]
	stranger.Submit("/login/factor", "ticket", ticket, "code", "1").Want(http.StatusUnauthorized, "code is wrong")
	stranger.Submit("/login/factor", "ticket", ticket, "code", nextCode(t, curfew, key)).Want(http.StatusSeeOther)
	stranger.Submit("/login/factor", "ticket", "lapsed", "code", "1").Want(http.StatusUnauthorized, "too long")
}

func TestATerminalAndAnAgentWaitForTheFactor(t *testing.T) {
	s := newOAuthScene(t)
	key, recovery := setUpAuthenticator(t, s.curfew, s.admin)
	email, b, l := s.admin.Account.Email, newTab(t, s.curfew), newLaptop(t, "")
	signIn := func(link, code string) tab {
		must(t, proto.NetworkClearBrowserCookies{}.Call(b.Page))
		for range 2 { // the password alone leaves the link as closed as it was
			b.follow(link).fill("email", email).fill("password", harness.Password).press("main button", "Sign in")
		}
		return b.fill("code", code).press("main button", "Sign in")
	}
	login := l.start(l.with("BROWSER=false").curfew("login", s.curfew.URL(), "--tenant", "acme"))
	signIn(login.says(`open (\S+) and type`), nextCode(t, s.curfew, key)).fill("code", login.says(deviceCode)).
		press("button", "Continue").press("button", "Allow").sees("main", "Your terminal is signed in")
	l.check(login.end(), true, "as "+email)

	s.curfew.Clock.Advance(11 * time.Minute) // allowing an admin's terminal is a sensitive act
	login = l.start(l.with("BROWSER=false").curfew("login"))
	b.follow(login.says(`open (\S+) and type`)).fill("code", login.says(deviceCode)).press("button", "Continue").
		press("button", "Allow").fill("code", nextCode(t, s.curfew, key)).press("button", "Continue").
		sees("main", "Your terminal is signed in")
	l.check(login.end(), true, "as "+email)

	signIn(s.authorise(), recovery[0]).sees("main", "“Cursor” wants to act as "+email, loopbackURI)
}

func TestSomeoneWhoLacksARequiredFactorIsLedToSetItUp(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member).Account
	admin.Do(http.MethodPatch, "/tenants/me", `{"require_second_factor":"everyone"}`).Want(http.StatusOK)

	led := curfew.SignIn(ana)
	led.Do(http.MethodPost, "/me/kubeconfig", "").Want(http.StatusForbidden, "requires a second factor")
	wantText(t, "where a page leads", led.Visit(http.MethodGet, "/requests", nil).Header.Get("Location"),
		"/account/factors?next=%2Frequests")
	for _, allowing := range []string{"/cli/answer", "/oauth/authorize"} {
		wantWithin(t, allowing, led.Submit(allowing).Header.Get("Location"), "/account/factors?next=")
	}
	led.Page("/account/factors", "Set up an authenticator")
	led.Submit("/account/factors/totp").Want(http.StatusSeeOther)
	led.Page("/account/factors/totp", "QR code")
	led.Submit("/account/factors/totp/confirm", "code", "1").Want(http.StatusUnprocessableEntity, "QR code")
	setUpAuthenticator(t, curfew, led)
	led.Get("/me/grants")
	led.Submit("/account/factors/totp/remove").Want(http.StatusConflict, "Add another")
}

func TestAnAdminOrTheOperatorResetsFactorsAndTheirOwnerIsTold(t *testing.T) {
	t.Parallel()
	inbox := resendmock.Start()
	t.Cleanup(inbox.Close)
	curfew := harness.Start(t, inbox.Configure)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	setUpAuthenticator(t, curfew, ana)
	admin.Delete(accountPath(ana) + "/factors")
	admin.Get("/tenants/me/alerts").Want(http.StatusOK, `"kind":"factors_reset"`, ana.Account.Email)
	setUpAuthenticator(t, curfew, admin)
	if out, err := harness.Command(t, curfew.Env(), "account", "reset-factors", "--email", admin.Account.Email).
		CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	loginWithCode(curfew, admin.Account.Email, "").Want(http.StatusOK)
	harness.Eventually(t, "both e-mails", func() bool {
		return len(inbox.Inbox(ana.Account.Email)) > 0 && len(inbox.Inbox(admin.Account.Email)) > 0
	})
}

func TestAPasskeySignsInAndAnswersWhenAFormAsksAgain(t *testing.T) {
	t.Parallel()
	address := harness.FreeAddress(t)
	site := "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1)
	curfew := harness.Start(t, func(c *server.Config) { c.Listen, c.PublicURL = address, site })
	admin, b := curfew.Workspace("acme"), newTab(t, curfew)
	must(t, proto.WebAuthnEnable{}.Call(b.Page))
	_, err := proto.WebAuthnAddVirtualAuthenticator{Options: &proto.WebAuthnVirtualAuthenticatorOptions{
		Protocol: proto.WebAuthnAuthenticatorProtocolCtap2, Transport: proto.WebAuthnAuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}}.Call(b.Page)
	must(t, err)
	b.open("/login?next=/account/security").fill("email", admin.Account.Email).fill("password", harness.Password).
		press("button", `^\s*Sign in\s*$`).press("button", "Add a passkey").
		sees("main", "stands in for your second factor once")
	loginWithCode(curfew, admin.Account.Email, "").Want(http.StatusUnauthorized)

	must(t, proto.NetworkClearBrowserCookies{}.Call(b.Page))
	ana := admin.Colleague("ana@acme.example", actor.Member).Account.ID.String()
	b.open("/admin/people/"+ana).press("button", "Sign in with a passkey").choose("role", "Admin")
	curfew.Clock.Advance(11 * time.Minute)
	b.press("button", `^\s*Save\s*$`).fill("code", "123456").press("button", "Continue").sees("[aria-invalid=true]")
	admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"member"`)
	b.press("button", "Use a passkey").sees("#field-role")
	admin.Get("/tenants/me/accounts/"+ana).Want(http.StatusOK, `"role":"admin"`)
}

func TestAPasswordAloneChangesNoFactor(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	key, _ := setUpAuthenticator(t, curfew, admin)
	password := `{"password":"` + harness.Password + `"`
	for _, path := range []string{"/me/totp", "/me/totp/remove", "/me/recovery-codes"} {
		admin.Do(http.MethodPost, path, password+"}").Want(http.StatusUnauthorized, "second factor")
	}
	stale := admin.Stale()
	stale.Submit("/account/factors/totp/remove", "proof", "password", "password", harness.Password).
		Want(http.StatusUnauthorized, `name="code"`)
	stale.Do(http.MethodPost, "/me/totp/remove", fmt.Sprintf(`%s,"code":%q}`, password, nextCode(t, curfew, key))).
		Want(http.StatusNoContent)
}

func TestNoTerminalIsSignedInThatWouldLackARequiredFactor(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Workspace("acme")
	admin.Do(http.MethodPatch, "/tenants/me", `{"require_second_factor":"admins"}`).Want(http.StatusOK)
	wantWithin(t, "where curfew login leads", admin.Visit(http.MethodGet, "/cli", nil).Header.Get("Location"),
		"/account/factors?next=%2Fcli")
	begun := harness.Decode[wire.DeviceAuthorization](admin.Create("/auth/cli",
		harness.JSON(wire.LoginRequest{Challenge: oauth2.S256ChallengeFromVerifier(oauth2.GenerateVerifier())})))
	admin.Submit("/cli/answer", "code", begun.UserCode, "allow", "true").Want(http.StatusForbidden)
}
