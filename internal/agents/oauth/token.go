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
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	codeLife   = 5 * time.Minute
	accessLife = time.Hour
	// refreshGrace is how long a used refresh token stays good: a client's windows refresh all at once.
	refreshGrace = 30 * time.Second

	codeKind    = "code"
	refreshKind = "refresh"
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

// Redeem exchanges a code. A second use ends the session.
func (s *Service) Redeem(ctx context.Context, now time.Time, e Exchange) (Tokens, error) {
	proof := sha256.Sum256([]byte(e.Verifier))
	return s.exchange(ctx, now, codeKind, e, func(code oauthsql.OauthTicket) bool {
		return now.Sub(code.CreatedAt) < codeLife && base64.RawURLEncoding.EncodeToString(proof[:]) == code.Challenge &&
			// OAuth 2.1 lets PKCE stand in for it
			(e.RedirectURI == code.RedirectUri || e.RedirectURI == "" || code.RedirectUri == "")
	})
}

// Refresh exchanges a refresh token. A second use after its grace ends the session.
func (s *Service) Refresh(ctx context.Context, now time.Time, e Exchange) (Tokens, error) {
	return s.exchange(ctx, now, refreshKind, e, func(oauthsql.OauthTicket) bool { return true })
}

func (s *Service) exchange(
	ctx context.Context, now time.Time, kind string, e Exchange, proven func(oauthsql.OauthTicket) bool,
) (tokens Tokens, err error) {
	var reused bool
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		ticket, err := oauthsql.New(tx).LockTicket(ctx, secret.Hash(e.Ticket), kind)
		if err != nil {
			return err
		}
		session, err := agent.Usable(ctx, tx, now, ticket.SessionID)
		if err != nil {
			return err
		}
		if reused = ticket.UsedAt != nil && (kind == codeKind || now.Sub(*ticket.UsedAt) > refreshGrace); reused {
			by := actor.System(session.Holder.TenantID)
			by.Address = e.Address
			return agent.End(ctx, tx, by, now, session, kind+"_reused")
		}
		if ticket.ClientID != e.ClientID || !proven(ticket) {
			return ErrInvalidGrant
		}
		if err := s.checkResource(e.Resource, session.Holder.TenantSlug); err != nil {
			return err
		}
		tokens, err = rotate(ctx, tx, now, ticket, session)
		return err
	})
	if reused && err == nil || postgres.IsMissing(err) || errors.Is(err, agent.ErrEnded) {
		return Tokens{}, ErrInvalidGrant
	}
	return tokens, err
}

func rotate(
	ctx context.Context, tx pgx.Tx, now time.Time, used oauthsql.OauthTicket, session agent.Session,
) (Tokens, error) {
	q, life := oauthsql.New(tx), min(accessLife, session.EndsAt.Sub(now))
	if err := q.UseTicket(ctx, now, used.Hash); err != nil {
		return Tokens{}, err
	}
	access, err := agent.IssueToken(ctx, tx, session.ID, now.Add(life))
	if err != nil {
		return Tokens{}, err
	}
	refresh, hash := secret.NewToken("curfew_refresh_")
	// Clients read an expires_in of 0 as never.
	return Tokens{Access: access, Type: "Bearer", ExpiresIn: max(int(life.Seconds()), 1), Refresh: refresh},
		q.InsertTicket(ctx, oauthsql.InsertTicketParams{
			Hash: hash, Kind: refreshKind, ClientID: used.ClientID, SessionID: session.ID, CreatedAt: now,
		})
}
