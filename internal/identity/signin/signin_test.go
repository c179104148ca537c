package signin_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const newPassword = "a new long password"

type scene struct {
	*world.World
	signIns *signin.Service
	ana     actor.Actor
}

func newScene(t *testing.T) scene {
	t.Parallel()
	w := world.New(t)
	return scene{w, w.SignIns(), w.Person("ana", actor.Member)}
}

func (s scene) logIn(given signin.Credentials) (signin.Caller, error) {
	given.Email, given.Password = cmp.Or(given.Email, s.ana.Handle), cmp.Or(given.Password, world.Password)
	return s.signIns.Login(s.Ctx, s.Now, signin.Client{Address: "192.0.2.1"}, given)
}

func (s scene) jwt(person actor.Actor) string {
	return world.Must(s.signIns.IssueJWT(s.Now, s.SignIn(person))).Token
}

func (s scene) bearer(token string) (signin.Caller, error) {
	return s.signIns.Bearer(s.Ctx, s.Now, signin.Client{}, token)
}

func (s scene) wantSignedOut(tokens ...string) {
	s.T.Helper()
	for _, token := range tokens {
		_, err := s.bearer(token)
		s.Refused(err, fault.Unauthenticated)
	}
}

func (s scene) newLink() string {
	return path.Base(world.Must(s.signIns.MakeLink(s.Ctx, s.Admin, s.Now, s.ana.ID)).URL)
}

func (s scene) useLink(token, password, code string) error {
	_, err := s.signIns.UseLink(s.Ctx, s.Now, signin.Client{}, token, password, factor.Answer{Code: code})
	return err
}

func TestGuessesAreThrottledAndTellNothingAboutAddresses(t *testing.T) {
	s := newScene(t)
	for _, want := range append(slices.Repeat([]fault.Kind{fault.Unauthenticated}, 10), fault.Throttled) {
		_, known := s.logIn(signin.Credentials{Password: "hunter2"})
		_, unknown := s.logIn(signin.Credentials{Email: "nobody@acme.example", Password: "hunter2"})
		s.Refused(known, want)
		world.Equal(t, "the answer for an unknown address", unknown.Error(), known.Error())
	}
	_, err := s.logIn(signin.Credentials{Tenant: "acme"})
	s.Refused(err, fault.Throttled)
	s.Pass(15 * time.Minute)
	world.Must(s.logIn(signin.Credentials{}))

	failures := s.Events(audit.UserLoginFailed)
	world.Equal(t, "failures in the audit", len(failures), 20)
	stored := string(world.Must(json.Marshal(failures)))
	world.Equal(t, "what was typed is in the audit", regexp.MustCompile("hunter2|nobody@").MatchString(stored), false)
}

func TestTheRightPasswordIsNeverThrottled(t *testing.T) {
	s := newScene(t)
	for range 11 {
		world.Must(s.logIn(signin.Credentials{}))
	}
}

func TestASecondWorkspaceMustBeNamedInAnyCase(t *testing.T) {
	s := newScene(t)
	s.Pass(time.Second)
	other := s.Workspace("other")
	_, err := s.logIn(signin.Credentials{Email: other.Handle})
	s.Refused(err, fault.Unauthenticated)
	caller := world.Must(s.logIn(signin.Credentials{Email: other.Handle, Tenant: "OTHER"}))
	world.Equal(t, "the caller", caller.ID, other.ID)
}

func TestAJWTLastsAnHourAndNoLongerThanItsSignIn(t *testing.T) {
	s := newScene(t)
	expiring := s.jwt(s.ana)
	s.Pass(time.Hour)
	ended, other := s.jwt(s.ana), s.jwt(s.ana)
	leaving := world.Must(s.bearer(ended))
	s.Do(s.signIns.End(s.Ctx, leaving.Actor, s.Now, leaving.SignInID))
	s.wantSignedOut(expiring, ended, other+"x")
	world.Must(s.bearer(other))
}

func TestAJWTHasTheRoleThatItsAccountHasNow(t *testing.T) {
	s := newScene(t)
	bo := s.Person("bo", actor.Admin)
	token := s.jwt(bo)
	s.Do(world.Must(s.bearer(token)).MayManage())
	world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, bo.ID, account.Changes{Role: new("member")}))
	s.Refused(world.Must(s.bearer(token)).MayReadAll(), fault.Forbidden)
}

func TestANewPasswordEndsEverySignInAndStartsOne(t *testing.T) {
	s := newScene(t)
	own, other := s.jwt(s.ana), s.jwt(s.ana)
	change := func(current, next string) (signin.Caller, error) {
		return s.signIns.ChangePassword(s.Ctx, world.Must(s.bearer(own)), s.Now, signin.Client{},
			signin.PasswordChange{Current: current, New: next})
	}
	_, err := change("wrong", newPassword)
	world.Equal(t, "the field at fault", fault.All(err)[0].Field, "current_password")
	_, err = change(world.Password, "short")
	world.Equal(t, "a short password is told the least", strings.Contains(err.Error(), "at least 10"), true)
	renewed := world.Must(change(world.Password, newPassword))
	s.wantSignedOut(own, other)
	world.Must(s.signIns.Resume(s.Ctx, s.Now, signin.Client{}, renewed.SignInID))
}

func TestAPasswordLinkWorksOnceAndSaysWhyNot(t *testing.T) {
	s := newScene(t)
	expired := s.newLink()
	s.Pass(input.Day)
	s.Told(s.useLink(expired, newPassword, ""), "signin.link_expired")

	link, earlier := s.newLink(), s.jwt(s.ana)
	s.Refused(s.useLink(link, "short", ""), fault.Invalid)
	s.Do(s.useLink(link, newPassword, ""))
	s.Told(s.useLink(link, "yet another password", ""), "signin.link_used")
	s.wantSignedOut(earlier)
	world.Must(s.logIn(signin.Credentials{Password: newPassword}))
}
