package factor

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base32"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/pquerna/otp/totp"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor/factorsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle"
)

const (
	stepSeconds       = 30
	recoveryCodeCount = 10
)

// With three codes valid at a time, these leave a guesser one chance in ten thousand a day.
var (
	guesses      = throttle.Limit{Name: "second factor", Attempts: 10, Window: 15 * time.Minute}
	dailyGuesses = throttle.Limit{Name: "second factor, daily", Attempts: 30, Window: input.Day}
)

var errWrongCode = fault.New(fault.Unauthenticated, "factor.wrong_code").On("code")

// Authenticator is what an authenticator app needs.
type Authenticator struct {
	Secret string `json:"secret"`
	URL    string `json:"url" doc:"The otpauth:// address that a QR code holds"`
}

func label(accountID uuid.UUID) string { return "authenticator " + accountID.String() }

// BeginTOTP makes a secret, which counts for nothing until ConfirmTOTP.
func (s *Service) BeginTOTP(ctx context.Context, by actor.Actor, now time.Time) (Authenticator, error) {
	if err := mayAdd(by, now); err != nil {
		return Authenticator{}, err
	}
	key := make([]byte, 20)
	rand.Read(key)
	text := base32.StdEncoding.EncodeToString(key)
	return authenticator(by, text), s.DB.Tx(ctx, func(tx pgx.Tx) error {
		return factorsql.New(tx).Propose(ctx, by.ID, s.Keys.Encrypt(label(by.ID), []byte(text)))
	})
}

func mayAdd(by actor.Actor, now time.Time) error {
	if err := by.MustBePerson(); err != nil {
		return err
	}
	return audit.CheckReauth(by, now, audit.Event{Action: audit.UserFactorAdd})
}

// PendingTOTP gives the secret that BeginTOTP made again, until it is confirmed. Without one it is NotFound.
func (s *Service) PendingTOTP(ctx context.Context, by actor.Actor, now time.Time) (Authenticator, error) {
	if err := mayAdd(by, now); err != nil {
		return Authenticator{}, err
	}
	row, err := factorsql.New(s.DB).Authenticator(ctx, by.ID)
	if err != nil {
		return Authenticator{}, fault.Missing(err)
	} else if row.Pending == nil {
		return Authenticator{}, fault.ErrNotFound
	}
	key, err := s.Keys.Decrypt(label(by.ID), row.Pending)
	return authenticator(by, string(key)), err
}

func authenticator(by actor.Actor, key string) Authenticator {
	address := url.URL{
		Scheme: "otpauth", Host: "totp", Path: "/Curfew:" + by.Handle + " (" + by.TenantSlug + ")",
		RawQuery: url.Values{"secret": {key}, "issuer": {"Curfew"}}.Encode(),
	}
	return Authenticator{key, address.String()}
}

// ConfirmTOTP turns on the secret that BeginTOTP made, in place of any other. It gives new recovery codes, unless
// the person has some that came with a passkey.
func (s *Service) ConfirmTOTP(
	ctx context.Context, by actor.Actor, now time.Time, code string,
) (codes []string, err error) {
	by = by.Proved(now) // only someone who had proved who they are was shown the secret
	err = s.throttled(ctx, now, by.ID, func() error {
		codes, err = s.change(ctx, by, now, audit.UserFactorAdd, "TOTP", func(q *factorsql.Queries) error {
			row, err := q.Authenticator(ctx, by.ID)
			if postgres.IsMissing(err) || err == nil && row.Pending == nil {
				return fault.New(fault.Conflict, "factor.not_begun")
			} else if err != nil {
				return err
			}
			step, err := s.stepOf(by.ID, row.Pending, now, plainCode(code))
			if err != nil {
				return err
			} else if step == 0 {
				return fault.Field("code", "factor.wrong_code")
			}
			if err := q.Confirm(ctx, by.ID, step); err != nil || row.Secret == nil {
				return err
			}
			return q.DeleteRecoveryCodes(ctx, by.ID)
		})
		return err
	})
	return codes, err
}

// RemoveTOTP turns the actor's authenticator off.
func (s *Service) RemoveTOTP(ctx context.Context, by actor.Actor, now time.Time) error {
	_, err := s.change(ctx, by, now, audit.UserFactorRemove, "TOTP", func(q *factorsql.Queries) error {
		return found(q.DeleteAuthenticator(ctx, by.ID))
	})
	return err
}

func found(rows int64, err error) error {
	if err == nil && rows == 0 {
		return fault.ErrNotFound
	}
	return err
}

// RenewRecoveryCodes replaces the actor's recovery codes.
func (s *Service) RenewRecoveryCodes(ctx context.Context, by actor.Actor, now time.Time) ([]string, error) {
	return s.change(ctx, by, now, audit.UserRecoveryCodes, "", func(q *factorsql.Queries) error {
		return q.DeleteRecoveryCodes(ctx, by.ID)
	})
}

// makeRecoveryCodes gives each 80 bits, so a plain hash is enough to store.
func makeRecoveryCodes(ctx context.Context, q *factorsql.Queries, accountID uuid.UUID) (codes []string, err error) {
	for range recoveryCodeCount {
		code := strings.ToLower(rand.Text()[:16])
		if err := q.AddRecoveryCode(ctx, accountID, secret.Hash(code)); err != nil {
			return nil, err
		}
		codes = append(codes, code[:4]+"-"+code[4:8]+"-"+code[8:12]+"-"+code[12:])
	}
	return codes, nil
}

func plainCode(typed string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(input.Fold(typed), "-", " ")), "")
}

// stepOf finds the half-minute that a code is for, allowing one either way for a phone's clock. It is 0 for none.
func (s *Service) stepOf(accountID uuid.UUID, sealed []byte, now time.Time, code string) (int64, error) {
	key, err := s.Keys.Decrypt(label(accountID), sealed)
	if err != nil {
		return 0, fmt.Errorf("open an authenticator's secret: %w", err)
	}
	for step := now.Unix()/stepSeconds + 1; step >= now.Unix()/stepSeconds-1; step-- {
		want, err := totp.GenerateCode(string(key), time.Unix(step*stepSeconds, 0))
		if err != nil {
			return 0, fmt.Errorf("work out a code: %w", err)
		}
		if subtle.ConstantTimeCompare([]byte(want), []byte(code)) == 1 {
			return step, nil
		}
	}
	return 0, nil
}

func (s *Service) throttled(ctx context.Context, now time.Time, accountID uuid.UUID, guess func() error) error {
	counters := []throttle.Counter{guesses.For(accountID.String()), dailyGuesses.For(accountID.String())}
	if err := throttle.Take(ctx, s.DB, now, counters...); err != nil {
		return err
	}
	if err := guess(); err != nil {
		return err
	}
	return throttle.Refund(ctx, s.DB, counters...)
}

// Answer is a second factor as it was given: a code, or a passkey's signature.
type Answer struct {
	Code string
	Signed
}

// Given reports whether there is anything to check.
func (a Answer) Given() bool { return plainCode(a.Code) != "" || a.Response != "" }

// Check spends an answer. One that is not the person's is Unauthenticated.
func (s *Service) Check(
	ctx context.Context, now time.Time, address string, person account.Account, answer Answer,
) error {
	if answer.Response != "" {
		signer, err := s.VerifyAssertion(ctx, now, answer.Signed)
		if err == nil && signer.ID != person.ID {
			return errPasskey
		}
		return err
	}
	code := plainCode(answer.Code)
	spend := func() error { return s.spendCode(ctx, now, person.ID, code) }
	var err error
	if len(code) == 16 { // too long to guess, so it works even while a guesser holds up the short codes
		err = s.spendRecoveryCode(ctx, person.Actor("", address), now, person, code)
	} else {
		err = s.throttled(ctx, now, person.ID, spend)
	}
	if errors.Is(err, errWrongCode) {
		stranger := actor.Stranger(person.TenantID, address)
		if err := audit.Record(ctx, s.DB, stranger, now, person.Event(audit.UserFactorFailed)); err != nil {
			return err
		}
	}
	return err
}

func (s *Service) spendCode(ctx context.Context, now time.Time, accountID uuid.UUID, code string) error {
	q := factorsql.New(s.DB)
	row, err := q.Authenticator(ctx, accountID)
	if postgres.IsMissing(err) || err == nil && row.Secret == nil {
		return errWrongCode
	} else if err != nil {
		return err
	}
	step, err := s.stepOf(accountID, row.Secret, now, code)
	if err != nil {
		return err
	}
	spent, err := q.SpendStep(ctx, accountID, step)
	if err == nil && spent == 0 {
		return errWrongCode
	}
	return err
}

func (s *Service) spendRecoveryCode(
	ctx context.Context, by actor.Actor, now time.Time, person account.Account, code string,
) error {
	counter := guesses.For(person.ID.String(), throttle.Network(by.Address))
	if err := throttle.Take(ctx, s.DB, now, counter); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if spent, err := factorsql.New(tx).SpendRecoveryCode(ctx, person.ID, secret.Hash(code)); err != nil {
			return err
		} else if spent == 0 {
			return errWrongCode
		}
		if err := throttle.Refund(ctx, tx, counter); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, person.Event(audit.UserRecoveryUsed))
	})
}
