package factor

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor/factorsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
)

const (
	maxPasskeys   = 20
	challengeLife = time.Hour
)

var (
	errPasskey   = fault.New(fault.Unauthenticated, "factor.passkey_refused")
	answeredOnce = throttle.Limit{Name: "passkey challenge", Attempts: 1, Window: challengeLife}
)

// Passkey is a registered WebAuthn credential, as it may be shown.
type Passkey struct {
	ID           uuid.UUID  `json:"id"`
	Name         string     `json:"name"`
	CreatedAt    time.Time  `json:"created_at"`
	LastUsedAt   *time.Time `json:"last_used_at"`
	CredentialID []byte     `json:"-"`
}

// Challenge is what a page needs to ask the browser for a passkey. It is zero where passkeys cannot work.
type Challenge struct {
	Options string // JSON for the browser
	Sealed  string // comes back with the answer, so that drawing a page stores nothing
}

// Signed is the browser's answer to a Challenge.
type Signed struct{ Sealed, Response string }

type ceremony struct {
	Session webauthn.SessionData
	Until   time.Time
}

type user struct {
	id          uuid.UUID
	name        string
	credentials []webauthn.Credential
}

func (u user) WebAuthnID() []byte                         { return u.id[:] }
func (u user) WebAuthnName() string                       { return u.name }
func (u user) WebAuthnDisplayName() string                { return u.name }
func (u user) WebAuthnCredentials() []webauthn.Credential { return u.credentials }

// relyingParty is nil at an address where browsers refuse passkeys: an IP address, or plain HTTP anywhere but
// localhost.
func (s *Service) relyingParty() *webauthn.WebAuthn {
	u, err := url.Parse(s.PublicURL)
	if err != nil || net.ParseIP(u.Hostname()) != nil || u.Scheme != "https" && u.Hostname() != "localhost" {
		return nil
	}
	party, _ := webauthn.New(&webauthn.Config{ // fails only for a host that is no domain
		RPID: u.Hostname(), RPDisplayName: "Curfew", RPOrigins: []string{s.PublicURL},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			RequireResidentKey: new(true), ResidentKey: protocol.ResidentKeyRequirementRequired,
			UserVerification: protocol.VerificationRequired,
		},
		// Safari adds appid to a security key's answer, and password managers add credProps. Curfew reads neither.
		ExtensionsUnsolicitedOutputPolicy: protocol.UnsolicitedOutputPolicyIgnore,
	})
	return party
}

func challenge[Options any](
	s *Service, now time.Time, purpose string, options Options, session *webauthn.SessionData,
) (Challenge, error) {
	text, optionsErr := json.Marshal(options)
	state, stateErr := json.Marshal(ceremony{*session, now.Add(challengeLife)})
	if err := errors.Join(optionsErr, stateErr); err != nil {
		return Challenge{}, fmt.Errorf("write a passkey's challenge: %w", err)
	}
	return Challenge{string(text), base64.RawURLEncoding.EncodeToString(s.Keys.Encrypt(purpose, state))}, nil
}

func (s *Service) reopen(now time.Time, purpose, sealed string) (webauthn.SessionData, error) {
	var c ceremony
	raw, _ := base64.RawURLEncoding.DecodeString(sealed) // what is damaged does not open
	state, err := s.Keys.Decrypt(purpose, raw)
	if err != nil || json.Unmarshal(state, &c) != nil || now.After(c.Until) || s.relyingParty() == nil {
		return c.Session, errPasskey
	}
	return c.Session, nil
}

// refusePasskey logs the cause, and returns an error that does not reveal it.
func (s *Service) refusePasskey(ctx context.Context, cause error) error {
	s.Log.InfoContext(ctx, "passkey refused", "reason", input.Clip(cause.Error(), 300))
	return errPasskey
}

// BeginRegistration is the challenge for adding a passkey to those that the actor has.
func (s *Service) BeginRegistration(by actor.Actor, now time.Time, held Factors) (Challenge, error) {
	party := s.relyingParty()
	if party == nil {
		return Challenge{}, nil
	}
	creation, session, err := party.BeginRegistration(user{id: by.ID, name: by.Handle + " (" + by.TenantSlug + ")"},
		webauthn.WithExclusions(paging.Map(held.Passkeys, func(p Passkey) protocol.CredentialDescriptor {
			return protocol.CredentialDescriptor{Type: protocol.PublicKeyCredentialType, CredentialID: p.CredentialID}
		})))
	if err != nil {
		return Challenge{}, fmt.Errorf("begin to add a passkey: %w", err)
	}
	return challenge(s, now, "new passkey", creation.Response, session)
}

// AddPasskey stores one. It gives recovery codes if the actor had none.
func (s *Service) AddPasskey(
	ctx context.Context, by actor.Actor, now time.Time, name string, signed Signed,
) ([]string, error) {
	name, err := input.Line("name", cmp.Or(strings.TrimSpace(name), "Passkey"), 100)
	if err != nil {
		return nil, err
	}
	session, err := s.reopen(now, "new passkey", signed.Sealed)
	if err != nil {
		return nil, err
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(signed.Response))
	if err != nil {
		return nil, s.refusePasskey(ctx, err)
	}
	made, err := s.relyingParty().CreateCredential(user{id: by.ID}, session, parsed)
	if err != nil {
		return nil, s.refusePasskey(ctx, err)
	}
	stored, err := json.Marshal(made)
	if err != nil {
		return nil, fmt.Errorf("write a passkey: %w", err)
	}
	return s.change(ctx, by, now, audit.UserFactorAdd, "passkey", func(q *factorsql.Queries) error {
		if others, err := q.Passkeys(ctx, by.ID); err != nil {
			return err
		} else if len(others) >= maxPasskeys {
			return fault.New(fault.Conflict, "factor.too_many", fault.Args{Count: maxPasskeys})
		}
		return fault.Duplicate(q.AddPasskey(ctx, factorsql.AddPasskeyParams{
			ID: uuid.New(), TenantID: by.TenantID, AccountID: by.ID, CredentialID: made.ID, Credential: stored, Name: name,
			CreatedAt: now,
		}), "name", name)
	})
}

// RemovePasskey deletes one of the actor's own. Any other is NotFound.
func (s *Service) RemovePasskey(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	_, err := s.change(ctx, by, now, audit.UserFactorRemove, "passkey", func(q *factorsql.Queries) error {
		return found(q.DeletePasskeys(ctx, by.ID, &id))
	})
	return err
}

// BeginAssertion is the challenge for using any passkey.
func (s *Service) BeginAssertion(now time.Time) (Challenge, error) {
	party := s.relyingParty()
	if party == nil {
		return Challenge{}, nil
	}
	assertion, session, err := party.BeginDiscoverableLogin(webauthn.WithUserVerification(protocol.VerificationRequired))
	if err != nil {
		return Challenge{}, fmt.Errorf("ask for a passkey: %w", err)
	}
	return challenge(s, now, "passkey", assertion.Response, session)
}

// VerifyAssertion says whose passkey answered a challenge, once.
func (s *Service) VerifyAssertion(ctx context.Context, now time.Time, signed Signed) (none account.Account, err error) {
	session, err := s.reopen(now, "passkey", signed.Sealed)
	if err != nil {
		return none, err
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes([]byte(signed.Response))
	if err != nil {
		return none, s.refusePasskey(ctx, err)
	}
	q := factorsql.New(s.DB)
	row, err := q.Passkey(ctx, parsed.RawID)
	if postgres.IsMissing(err) {
		return none, errPasskey
	} else if err != nil {
		return none, err
	}
	owner := user{id: row.AccountID, credentials: make([]webauthn.Credential, 1)}
	if err := json.Unmarshal(row.Credential, &owner.credentials[0]); err != nil {
		return none, fmt.Errorf("read a passkey: %w", err)
	}
	// The flag is meant never to change, but iCloud Keychain and KeePassXC have changed it. Curfew does not use it.
	owner.credentials[0].Flags.BackupEligible = parsed.Response.AuthenticatorData.Flags.HasBackupEligible()
	used, err := s.relyingParty().ValidateDiscoverableLogin(func(_, _ []byte) (webauthn.User, error) {
		return owner, nil
	}, session, parsed)
	if err != nil {
		return none, s.refusePasskey(ctx, err)
	}
	if used.Authenticator.CloneWarning {
		return none, s.refusePasskey(ctx, errors.New("its counter went back, as that of a copy would"))
	}
	if err := throttle.Take(ctx, s.DB, now, answeredOnce.For(session.Challenge)); fault.Is(err, fault.Throttled) {
		return none, errPasskey
	} else if err != nil {
		return none, err
	}
	stored, err := json.Marshal(used)
	if err != nil {
		return none, fmt.Errorf("write a passkey: %w", err)
	}
	if err := q.UsePasskey(ctx, row.ID, stored, &now); err != nil {
		return none, err
	}
	person, err := account.Load(ctx, s.DB, row.TenantID, row.AccountID)
	if fault.Is(err, fault.NotFound) || person.Disabled {
		return none, errPasskey
	}
	return person, err
}
