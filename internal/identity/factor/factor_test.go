package factor_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type scene struct {
	*world.World
	factors *factor.Service
	ana     actor.Actor
}

func newScene(t *testing.T) scene {
	t.Parallel()
	w := world.New(t)
	return scene{w, w.SignIns().Factors(), w.Person("ana", actor.Member)}
}

func (s scene) check(code string) error {
	return s.factors.Check(s.Ctx, s.Now, "192.0.2.1", s.Account(s.ana), factor.Answer{Code: code})
}

func (s scene) resume(caller signin.Caller) (signin.Caller, error) {
	return s.SignIns().Resume(s.Ctx, s.Now, signin.Client{}, caller.SignInID)
}

func (s scene) require(of string) { s.Do(s.Configure(tenant.Settings{RequireSecondFactor: &of})) }

func TestEachCodeWorksOnceHoweverItIsTyped(t *testing.T) {
	s := newScene(t)
	key, recovery := s.AddAuthenticator(s.ana)
	code := s.NextCode(key)
	for _, typed := range []string{code[:3] + " " + code[3:], strings.ToUpper(recovery[9])} {
		s.Do(s.check(typed))
		s.Told(s.check(typed), "factor.wrong_code")
	}
	world.Equal(t, "recovery codes left", world.Must(factor.Load(s.Ctx, s.DB, s.ana.ID)).RecoveryCodes, 9)
}

func TestACodeIsGoodForHalfAMinuteAfterItsOwn(t *testing.T) {
	s := newScene(t)
	key, _ := s.AddAuthenticator(s.ana)
	older, last := s.NextCode(key), s.NextCode(key)
	s.Pass(30 * time.Second)
	s.Told(s.check(older), "factor.wrong_code")
	s.Do(s.check(last))
}

func TestGuessingHoldsUpTheShortCodesAndNoRecoveryCode(t *testing.T) {
	s := newScene(t)
	key, recovery := s.AddAuthenticator(s.ana)
	for range 10 {
		s.Told(s.check("1"), "factor.wrong_code")
	}
	s.Refused(s.check(s.NextCode(key)), fault.Throttled)
	s.Do(s.check(recovery[0]))
	s.Pass(15 * time.Minute)
	s.Do(s.check(s.NextCode(key)))
}

func TestNewRecoveryCodesEndTheOldOnes(t *testing.T) {
	s := newScene(t)
	_, old := s.AddAuthenticator(s.ana)
	renewed := world.Must(s.factors.RenewRecoveryCodes(s.Ctx, s.ana.Proved(s.Now), s.Now))
	s.Told(s.check(old[0]), "factor.wrong_code")
	s.Do(s.check(renewed[0]))
}

func TestSettingUpARequiredFactorFreesThatSignInAndEndsTheOthers(t *testing.T) {
	s := newScene(t)
	s.require("admins")
	world.Equal(t, "a member lacks one", s.SignIn(s.ana).LacksFactor, false)
	s.require("everyone")
	own, other := s.SignIn(s.ana), s.SignIn(s.ana)
	world.Equal(t, "she lacks one", own.LacksFactor, true)

	s.AddAuthenticator(own.Actor)
	world.Equal(t, "she still lacks one", world.Must(s.resume(own)).LacksFactor, false)
	_, err := s.resume(other)
	s.Refused(err, fault.Unauthenticated)
	s.Refused(s.factors.RemoveTOTP(s.Ctx, own.Proved(s.Now), s.Now), fault.Conflict)
}

func TestARequirementReachesThePromotedAtOnce(t *testing.T) {
	s := newScene(t)
	caller := s.SignIn(s.ana)
	s.require("admins")
	world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, s.ana.ID, account.Changes{Role: new("admin")}))
	world.Equal(t, "she lacks one", world.Must(s.resume(caller)).LacksFactor, true)
}

func TestOnlyAnotherAdminResetsSomeonesFactors(t *testing.T) {
	s := newScene(t)
	s.AddAuthenticator(s.ana)
	s.AddAuthenticator(s.Admin)
	s.Refused(s.factors.Reset(s.Ctx, s.ana, s.Now, s.Admin.ID), fault.Forbidden)
	s.Refused(s.factors.Reset(s.Ctx, s.Workspace("other"), s.Now, s.ana.ID), fault.NotFound)
	s.Told(s.factors.Reset(s.Ctx, s.Admin, s.Now, s.Admin.ID), "factor.not_own")
	s.Do(s.factors.Reset(s.Ctx, s.Admin, s.Now, s.ana.ID))
	world.Equal(t, "she has a factor", world.Must(factor.Load(s.Ctx, s.DB, s.ana.ID)).Any(), false)
}
