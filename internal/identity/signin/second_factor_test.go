package signin_test

import (
	"errors"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestThePasswordGivesATicketThatWaitsTenMinutesForTheCode(t *testing.T) {
	s := newScene(t)
	key, _ := s.AddAuthenticator(s.ana)
	world.Must(s.logIn(signin.Credentials{Code: s.NextCode(key)}))
	_, err := s.logIn(signin.Credentials{})
	required, ok := errors.AsType[*signin.SecondFactorRequired](err)
	if !ok {
		t.Fatalf("the password alone got %v", err)
	}
	finish := func(code string) error {
		_, err := s.signIns.Finish(s.Ctx, s.Now, signin.Client{}, required.Ticket, factor.Answer{Code: code})
		return err
	}
	s.Told(finish("1"), "factor.wrong_code")
	s.Do(finish(s.NextCode(key)))
	s.Pass(10 * time.Minute)
	s.Told(finish(s.NextCode(key)), "factor.too_late")
}

func TestAPasswordLinkDoesNotStandInForTheCode(t *testing.T) {
	s := newScene(t)
	_, recovery := s.AddAuthenticator(s.ana)
	link := s.newLink()
	s.Told(s.useLink(link, newPassword, ""), "factor.needed")
	s.Do(s.useLink(link, newPassword, recovery[0]))
}

func TestAPasswordAloneProvesNobodyWhoHasAFactor(t *testing.T) {
	s := newScene(t)
	key, _ := s.AddAuthenticator(s.ana)
	stale := s.SignIn(s.ana)
	stale.ProvedUntil = time.Time{}
	_, err := s.signIns.Reauthenticate(s.Ctx, stale, s.Now, world.Password, factor.Answer{})
	s.Told(err, "factor.needed")
	_, err = s.signIns.ChangePassword(s.Ctx, stale, s.Now, signin.Client{},
		signin.PasswordChange{Current: world.Password, New: newPassword})
	world.Equal(t, "a new password asks again", errors.Is(err, fault.ErrReauthenticate), true)

	answer := factor.Answer{Code: s.NextCode(key)}
	proved := world.Must(s.signIns.Reauthenticate(s.Ctx, stale, s.Now, "", answer))
	s.Do(s.signIns.Factors().RemoveTOTP(s.Ctx, proved, s.Now))
}
