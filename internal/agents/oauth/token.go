package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth/oauthsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	codeLife   = 5 * time.Minute
	accessLife = time.Hour
)

// ErrInvalidGrant is the one answer to a code or a refresh token that does not work.
var ErrInvalidGrant = fault.New(fault.Invalid, "oauth.invalid_grant")

// Exchange is a request to the token endpoint.
type Exchange struct {
	Ticket                string // the code or the refresh token
	ClientID, Resource    string
	Verifier, RedirectURI string // with a code
	Address               string
}

// Tokens is the endpoint's answer.
type Tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
}

// Redeem exchanges a code. A second use ends the session, since someone else has seen the code.
func (s *Service) Redeem(ctx context.Context, now time.Time, e Exchange) (Tokens, error) {
	return s.exchange(ctx, func(tx pgx.Tx) (Tokens, error) {
		q := oauthsql.New(tx)
		code, err := q.LockCode(ctx, secret.Hash(e.Ticket))
		if err != nil {
			return Tokens{}, err
		}
		session, err := agent.Usable(ctx, tx, now, code.SessionID)
		switch {
		case err != nil:
			return Tokens{}, err
		case code.UsedAt != nil:
			by := actor.System(session.Holder.TenantID)
			by.Address = e.Address
			return Tokens{}, agent.End(ctx, tx, by, now, session, "code_reused")
		case !e.proves(code, now):
			return Tokens{}, ErrInvalidGrant
		}
		if err := q.UseCode(ctx, code.Hash, &now); err != nil {
			return Tokens{}, err
		}
		refresh, err := credential.IssueRefreshToken(ctx, tx, credential.Renews{
			AgentSessionID: &session.ID, ClientID: code.ClientID,
		})
		if err != nil {
			return Tokens{}, err
		}
		return s.issue(ctx, tx, now, e, session, refresh)
	})
}

func (e Exchange) proves(code oauthsql.OauthTicket, now time.Time) bool {
	proof := sha256.Sum256([]byte(e.Verifier))
	// OAuth 2.1 lets PKCE stand in for the redirect.
	sameRedirect := e.RedirectURI == code.RedirectUri || e.RedirectURI == "" || code.RedirectUri == ""
	return code.ClientID == e.ClientID && now.Sub(code.CreatedAt) < codeLife && sameRedirect &&
		base64.RawURLEncoding.EncodeToString(proof[:]) == code.Challenge
}

// Refresh exchanges a refresh token. A spent one is refused and ends nothing, because a client's idle window keeps
// an old token for as long as it is idle.
func (s *Service) Refresh(ctx context.Context, now time.Time, e Exchange) (Tokens, error) {
	return s.exchange(ctx, func(tx pgx.Tx) (Tokens, error) {
		next, renews, err := credential.Refresh(ctx, tx, e.Ticket)
		if err != nil {
			return Tokens{}, err
		} else if renews.AgentSessionID == nil || renews.ClientID != e.ClientID {
			return Tokens{}, ErrInvalidGrant
		}
		session, err := agent.Usable(ctx, tx, now, *renews.AgentSessionID)
		if err != nil {
			return Tokens{}, err
		}
		return s.issue(ctx, tx, now, e, session, next)
	})
}

// exchange gives one answer to everything that does not work. A trade may refuse and still commit, by returning
// no tokens and no error.
func (s *Service) exchange(ctx context.Context, trade func(pgx.Tx) (Tokens, error)) (tokens Tokens, err error) {
	err = s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		tokens, err = trade(tx)
		return err
	})
	if err == nil && tokens == (Tokens{}) || postgres.IsMissing(err) || errors.Is(err, agent.ErrEnded) ||
		errors.Is(err, credential.ErrUnknownRefreshToken) || errors.Is(err, credential.ErrSpentRefreshToken) {
		return Tokens{}, ErrInvalidGrant
	}
	return tokens, err
}

func (s *Service) issue(
	ctx context.Context, tx pgx.Tx, now time.Time, e Exchange, session agent.Session, refresh string,
) (Tokens, error) {
	if err := s.checkResource(e.Resource, session.Holder.TenantSlug); err != nil {
		return Tokens{}, err
	}
	life := min(accessLife, session.EndsAt.Sub(now))
	access, err := credential.IssueAgentToken(ctx, tx, session.ID, now.Add(life))
	// Clients read an expires_in of 0 as never.
	return Tokens{Access: access, Type: "Bearer", ExpiresIn: max(int(life.Seconds()), 1), Refresh: refresh}, err
}
