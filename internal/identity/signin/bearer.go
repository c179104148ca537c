package signin

import (
	"context"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

const (
	jwtLifetime = time.Hour
	jwtAudience = "curfew-api"
	jwtPurpose  = "API JWT"
)

// JWT is a short token for the API.
type JWT struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

type claims struct {
	jwt.RegisteredClaims
	ProvedUntil *jwt.NumericDate `json:"proved_until,omitempty"`
}

// IssueJWT makes a token that points to the caller's sign-in, and works no longer than it does. It carries what is left
// of the caller's proof.
func (s *Service) IssueJWT(now time.Time, caller Caller) (JWT, error) {
	expires := now.Add(min(jwtLifetime, caller.ExpiresAt.Sub(now))).Truncate(time.Second)
	said := claims{RegisteredClaims: jwt.RegisteredClaims{
		ID: caller.SignInID.String(), Subject: caller.ID.String(), Audience: jwt.ClaimStrings{jwtAudience},
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires),
	}}
	if caller.ProvedUntil.After(now) {
		said.ProvedUntil = jwt.NewNumericDate(caller.ProvedUntil)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, said).SignedString(s.Keys.Derive(jwtPurpose))
	return JWT{token, expires}, err
}

// IssueLoginJWT is IssueJWT for a script that has just signed in. Nobody is there to ask again, and the token cannot be
// refreshed, so it is proof for as long as it works.
func (s *Service) IssueLoginJWT(now time.Time, caller Caller) (JWT, error) {
	caller.ProvedUntil = now.Add(jwtLifetime)
	return s.IssueJWT(now, caller)
}

// Bearer gives the caller of a JWT or of a bot's API token, or fault.ErrSignedOut.
// A kubeconfig's token is neither.
func (s *Service) Bearer(ctx context.Context, now time.Time, client Client, token string) (Caller, error) {
	if !strings.Contains(token, ".") {
		row, err := credential.LiveAPIToken(ctx, s.DB, now, token)
		if err != nil {
			return Caller{}, err
		}
		caller, err := s.caller(ctx, client, row)
		if err != nil {
			return Caller{}, err
		}
		origin, err := credential.TokenOrigin(ctx, s.DB, row.ID)
		if err != nil {
			return Caller{}, err
		}
		caller.TokenID = row.ID
		caller.Run, err = actor.ReadRun(origin.Run)
		return caller, err
	}
	var said claims
	_, err := jwt.ParseWithClaims(token, &said, func(*jwt.Token) (any, error) { return s.Keys.Derive(jwtPurpose), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithAudience(jwtAudience), jwt.WithStrictDecoding(),
		jwt.WithExpirationRequired(), jwt.WithTimeFunc(func() time.Time { return now }))
	id, idErr := uuid.Parse(said.ID)
	if err != nil || idErr != nil {
		return Caller{}, fault.ErrSignedOut
	}
	caller, err := s.Resume(ctx, now, client, id)
	if said.ProvedUntil != nil {
		caller.ProvedUntil = said.ProvedUntil.Time
	}
	return caller, err
}
