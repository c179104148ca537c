package signin

import (
	"context"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/credential"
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

// IssueJWT makes a token that points to the caller's sign-in, and works no longer than it does.
func (s *Service) IssueJWT(now time.Time, caller Caller) (JWT, error) {
	expires := now.Add(min(jwtLifetime, caller.ExpiresAt.Sub(now))).Truncate(time.Second)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		ID: caller.SignInID.String(), Subject: caller.ID.String(), Audience: jwt.ClaimStrings{jwtAudience},
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires),
	}).SignedString(s.Keys.Derive(jwtPurpose))
	return JWT{token, expires}, err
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
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.Keys.Derive(jwtPurpose), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithAudience(jwtAudience), jwt.WithStrictDecoding(),
		jwt.WithExpirationRequired(), jwt.WithTimeFunc(func() time.Time { return now }))
	id, idErr := uuid.Parse(claims.ID)
	if err != nil || idErr != nil {
		return Caller{}, fault.ErrSignedOut
	}
	return s.Resume(ctx, now, client, id)
}
