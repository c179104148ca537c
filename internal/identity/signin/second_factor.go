package signin

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// ticketLife is how long someone has for their second factor after their password.
const ticketLife = 10 * time.Minute

var (
	errNeedsFactor = fault.New(fault.Unauthenticated, "factor.needed").On("code")
	// ErrTicket says that the password must be given again.
	ErrTicket = fault.New(fault.Unauthenticated, "factor.too_late")
)

// SecondFactorRequired is the error of a right password that came without the account's second factor.
type SecondFactorRequired struct {
	// Ticket stands for the password in Finish.
	Ticket string
}

func (h *SecondFactorRequired) Error() string { return errNeedsFactor.Error() }
func (h *SecondFactorRequired) Unwrap() error { return errNeedsFactor }

type ticket struct {
	TenantID, AccountID uuid.UUID
	PasswordHash        string
	Until               time.Time
}

// Factors keeps the second factors that this service asks for.
func (s *Service) Factors() *factor.Service {
	return &factor.Service{DB: s.DB, Keys: s.Keys, Mail: s.Mail, Log: s.Log, PublicURL: s.PublicURL}
}

// checkFactor passes if the person has no second factor, or has given it.
func (s *Service) checkFactor(
	ctx context.Context, now time.Time, client Client, person account.Account, answer factor.Answer,
) error {
	switch held, err := factor.Load(ctx, s.DB, person.ID); {
	case err != nil || !held.Any():
		return err
	case !answer.Given():
		return errNeedsFactor
	}
	return s.Factors().Check(ctx, now, client.Address, person, answer)
}

// afterPassword signs in a person whose password was right, unless they owe a second factor.
func (s *Service) afterPassword(
	ctx context.Context, now time.Time, client Client, person account.Account, hash string, answer factor.Answer,
) (Caller, error) {
	if err := s.checkFactor(ctx, now, client, person, answer); errors.Is(err, errNeedsFactor) {
		plain, err := json.Marshal(ticket{person.TenantID, person.ID, hash, now.Add(ticketLife)})
		if err != nil {
			return Caller{}, fmt.Errorf("write a sign-in's ticket: %w", err)
		}
		return Caller{}, &SecondFactorRequired{base64.RawURLEncoding.EncodeToString(s.Keys.Encrypt("sign-in ticket", plain))}
	} else if err != nil {
		return Caller{}, err
	}
	return s.start(ctx, now, client, person, &hash, credential.ByPassword)
}

// Finish signs in someone who was SecondFactorRequired.
func (s *Service) Finish(
	ctx context.Context, now time.Time, client Client, sealed string, answer factor.Answer,
) (Caller, error) {
	var t ticket
	raw, _ := base64.RawURLEncoding.DecodeString(sealed) // what is damaged does not open
	plain, err := s.Keys.Decrypt("sign-in ticket", raw)
	if err != nil || json.Unmarshal(plain, &t) != nil || now.After(t.Until) {
		return Caller{}, ErrTicket
	}
	person, err := account.Load(ctx, s.DB, t.TenantID, t.AccountID)
	if err != nil {
		return Caller{}, err
	}
	return s.afterPassword(ctx, now, client, person, t.PasswordHash, answer)
}

// LoginByPasskey signs a person in with no password. Like a password, it stops working when sign-on is required.
func (s *Service) LoginByPasskey(
	ctx context.Context, now time.Time, client Client, signed factor.Signed,
) (Caller, error) {
	person, err := s.Factors().VerifyAssertion(ctx, now, signed)
	if err != nil {
		return Caller{}, err
	}
	return s.Start(ctx, now, client, person)
}

// Reauthenticate checks that the caller is still the person who signed in, and returns them as proved. An account that
// has a second factor needs that, and any other its password.
func (s *Service) Reauthenticate(
	ctx context.Context, caller Caller, now time.Time, password string, answer factor.Answer,
) (actor.Actor, error) {
	held, err := factor.Load(ctx, s.DB, caller.ID)
	if err != nil {
		return actor.Actor{}, err
	}
	if password != "" || !held.Any() {
		if err := s.checkOwnPassword(ctx, caller, now, "password", password); err != nil {
			return actor.Actor{}, err
		}
	}
	if err := s.checkFactor(ctx, now, Client{Address: caller.Address}, caller.Account, answer); err != nil {
		return actor.Actor{}, err
	}
	return caller.Proved(now), nil
}

func (s *Service) checkOwnPassword(ctx context.Context, caller Caller, now time.Time, field, password string) error {
	if err := caller.MustBePerson(); err != nil {
		return err
	}
	counter := guessesAtOwnPassword.For(caller.ID.String())
	if err := throttle.Take(ctx, s.DB, now, counter); err != nil {
		return err
	}
	row, err := signinsql.New(s.DB).Password(ctx, caller.TenantID, caller.Handle)
	if err != nil {
		return credential.SignedOutIfMissing(err)
	}
	if !secret.PasswordMatches(row.PasswordHash, password) {
		return fault.Field(field, "signin.wrong_current")
	}
	return throttle.Refund(ctx, s.DB, counter)
}

// ErrSetUpFactor refuses someone who has yet to set up the second factor that their workspace requires.
var ErrSetUpFactor = fault.New(fault.Forbidden, "factor.set_up_first")

// MustHaveFactor fails with ErrSetUpFactor if a new sign-in with the caller's kind of proof could do nothing else.
func MustHaveFactor(ctx context.Context, db postgres.Querier, caller Caller) error {
	if caller.Proof == credential.BySignOn {
		return nil
	}
	lacks, err := factor.Lacks(ctx, db, caller.Account)
	if err == nil && lacks {
		return ErrSetUpFactor
	}
	return err
}
