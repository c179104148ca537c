package sso

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
	"github.com/curfew/curfew/locales"
)

// FlowLife is how long a person may take at the provider.
const FlowLife = 30 * time.Minute

const (
	flowLabel = "sso flow"
	maxNext   = 2000 // so that the ticket fits a cookie
	// maxAuthAge is the max_age of a proof. It is not 0, which some providers take for none.
	maxAuthAge = time.Minute
	// authSkew allows for the provider's clock, and for a consent screen after the password.
	authSkew = 4 * time.Minute
)

var (
	stepsFromNetwork = throttle.Limit{Name: "sso network", Attempts: 5000, Window: 15 * time.Minute}
	errStale         = fault.New(fault.Gone, "sso.stale")
)

// flow is the state of one OIDC authorisation code flow. The browser carries it, encrypted.
type flow struct {
	Slug, Next             string
	State, Nonce, Verifier string
	Revision               uuid.UUID
	Tester                 uuid.UUID // the sign-in of the admin who is testing, if one is
	Prover                 uuid.UUID // the sign-in of someone who is proving again who they are, if anyone is
	ExpiresAt              time.Time
}

// AuthRedirect sends a browser to the provider. It must keep Ticket, by State, and show it on its return.
type AuthRedirect struct{ URL, State, Ticket string }

// Begin starts a sign-in for anyone. next is handed back at the end.
func (s *Service) Begin(
	ctx context.Context, now time.Time, client signin.Client, slug, next string,
) (AuthRedirect, error) {
	if len(next) > maxNext {
		next = "/"
	}
	return s.begin(ctx, now, client.Address, flow{Slug: slug, Next: next})
}

// BeginTest starts a flow that signs nobody in. Admins only.
func (s *Service) BeginTest(ctx context.Context, by actor.Actor, now time.Time) (AuthRedirect, error) {
	if err := by.MayManage(); err != nil {
		return AuthRedirect{}, err
	}
	return s.begin(ctx, now, by.Address, flow{Slug: by.TenantSlug, Tester: by.SignInID})
}

// BeginReauth starts a flow in which the provider authenticates a person afresh, for a sensitive act.
func (s *Service) BeginReauth(ctx context.Context, by actor.Actor, now time.Time, next string) (AuthRedirect, error) {
	return s.begin(ctx, now, by.Address, flow{Slug: by.TenantSlug, Next: next, Prover: by.SignInID})
}

func (s *Service) begin(ctx context.Context, now time.Time, address string, f flow) (AuthRedirect, error) {
	if err := throttle.Take(ctx, s.DB, now, stepsFromNetwork.For(throttle.Network(address))); err != nil {
		return AuthRedirect{}, err
	}
	workspace, settings, err := s.bySlug(ctx, f.Slug)
	if err != nil {
		return AuthRedirect{}, err
	}
	p, err := s.discover(ctx, settings)
	if err != nil {
		return AuthRedirect{}, audited(ctx, s.DB, actor.Stranger(workspace.ID, address), now, err)
	}
	f.Slug, f.Revision, f.ExpiresAt = workspace.Slug, settings.Revision, now.Add(FlowLife)
	f.State, f.Nonce, f.Verifier = rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	p.oauth.RedirectURL = s.RedirectURL(f.Slug)
	text, err := json.Marshal(f)
	return AuthRedirect{
		p.authURL(f), f.State, base64.RawURLEncoding.EncodeToString(s.SignIns.Keys.Encrypt(flowLabel, text)),
	}, err
}

// Callback is what a browser brings back: the workspace in the address, the provider's parameters and its ticket.
type Callback struct{ Slug, State, Code, Error, Issuer, Ticket string }

// CallbackResult is how a trip ended. Next, Testing and Proving are set even with an error,
// once the ticket is known to be good.
type CallbackResult struct {
	Next    string
	Testing bool
	Proving bool
	// AuthenticatedAt is when the provider last checked who the person is. It is zero if it did not say.
	AuthenticatedAt time.Time

	Report   Report           // of a test
	Caller   signin.Caller    // of a sign-in
	Newcomer bool             // it is their first sign-in
	Language locales.Language // of their invitation, if they had one
}

// Finish handles the callback. visitor is whoever the browser is signed in as, if anyone. Each refusal is audited.
func (s *Service) Finish(
	ctx context.Context, now time.Time, client signin.Client, visitor actor.Actor, back Callback,
) (arrival CallbackResult, err error) {
	var f flow
	sealed, _ := base64.RawURLEncoding.DecodeString(back.Ticket) // what is not base64 does not open either
	text, err := s.SignIns.Keys.Decrypt(flowLabel, sealed)
	if err != nil || json.Unmarshal(text, &f) != nil || f.State != back.State || f.Slug != back.Slug ||
		!f.ExpiresAt.After(now) {
		return arrival, errStale
	}
	if f.Tester != uuid.Nil && (f.Tester != visitor.SignInID || !visitor.IsAdmin()) {
		return arrival, errStale
	}
	if f.Prover != uuid.Nil && f.Prover != visitor.SignInID {
		return arrival, errStale
	}
	arrival.Next, arrival.Testing, arrival.Proving = f.Next, f.Tester != uuid.Nil, f.Prover != uuid.Nil
	if err := throttle.Take(ctx, s.DB, now, stepsFromNetwork.For(throttle.Network(client.Address))); err != nil {
		return arrival, err
	}
	_, settings, err := s.bySlug(ctx, f.Slug)
	if err != nil {
		return arrival, err
	} else if settings.Revision != f.Revision {
		return arrival, errStale
	}
	claims, refreshToken, err := s.redeem(ctx, settings, f, back)
	switch {
	case err != nil:
	case arrival.Testing:
		arrival.Report, err = s.test(ctx, visitor, now, settings, claims, refreshToken != "")
	case arrival.Proving:
		arrival.AuthenticatedAt, err = now, s.checkReauth(ctx, visitor, settings, claims)
	default:
		arrival, err = s.admit(ctx, now, client, settings, claims, refreshToken)
		arrival.Next = f.Next
		if !claims.AuthTime.IsZero() {
			arrival.AuthenticatedAt = now.Add(-max(time.Since(claims.AuthTime), 0))
		}
	}
	return arrival, audited(ctx, s.DB, actor.Stranger(settings.TenantID, client.Address), now, err)
}

// redeem trades the code for what the provider says of the person.
func (s *Service) redeem(
	ctx context.Context, settings ssosql.SsoProvider, f flow, back Callback,
) (claims Claims, refreshToken string, err error) {
	if back.Error != "" || back.Code == "" {
		return claims, "", refuse(denied, errorCode(back.Error))
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	p, err := s.discover(ctx, settings)
	if err != nil {
		return claims, "", err
	} else if back.Issuer != "" && back.Issuer != p.issuer {
		return claims, "", refuse(wrongIssuer, back.Issuer)
	}
	p.oauth.RedirectURL = s.RedirectURL(f.Slug)
	token, err := p.oauth.Exchange(p.ctx, back.Code, oauth2.VerifierOption(f.Verifier))
	if err != nil {
		return claims, "", tokenFailure(err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := p.verify(raw)
	if err != nil {
		return claims, "", err
	} else if id.Nonce != f.Nonce {
		return claims, "", refuse(wrongNonce, "")
	}
	claims, err = readClaims(id, settings.GroupsClaim)
	vouched := claims.Verified || settings.TrustAddresses
	if err == nil && (claims.Email == "" || claims.Name == "" || !vouched ||
		settings.GroupsClaim != "" && !claims.HasGroups) {
		claims, err = p.complete(claims, token)
	}
	return claims.from(p.issuer), token.RefreshToken, err
}

// checkReauth passes if the provider has just authenticated the person who is signed in. Its time is set against the
// machine's clock, as a token's other times are.
func (s *Service) checkReauth(ctx context.Context, by actor.Actor, settings ssosql.SsoProvider, claims Claims) error {
	id, err := ssosql.New(s.DB).AccountOfSubject(ctx, settings.TenantID, settings.Issuer, claims.Subject)
	switch {
	case err != nil && !postgres.IsMissing(err):
		return err
	case id != by.ID:
		return refuse(anotherPerson, "")
	case claims.AuthTime.IsZero() && settings.Issuer == google:
		return nil // Google cannot be made to authenticate again, so its consent screen is all the proof there is
	case time.Since(claims.AuthTime) > maxAuthAge+authSkew:
		return refuse(notReauthenticated, "")
	}
	return nil
}
