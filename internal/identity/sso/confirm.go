package sso

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
)

const (
	retryAfter     = 5 * time.Minute
	confirmsAtOnce = 16
)

// checkEvery leaves most of the window for a provider's outage to pass.
func checkEvery(p ssosql.SsoProvider) time.Duration { return min(time.Hour, window(p)/12) }

// Confirm asks providers about some of the people who are due. Replicas may call it at once. No answer and
// no refusal moves an end: the person's access runs out when it would have anyway.
func (s *Service) Confirm(ctx context.Context, now time.Time) error {
	due, err := ssosql.New(s.DB).ClaimDue(ctx, now.Add(retryAfter), now, confirmsAtOnce)
	var all errgroup.Group
	for _, identity := range due {
		// A stop waits for the answer, which holds the only copy of the next refresh token.
		all.Go(func() error { return s.confirm(context.WithoutCancel(ctx), now, identity) })
	}
	return errors.Join(err, all.Wait())
}

func (s *Service) confirm(ctx context.Context, now time.Time, identity ssosql.SsoIdentity) error {
	ctx, cancel := context.WithTimeout(ctx, 2*providerTimeout)
	defer cancel()
	p, err := ssosql.New(s.DB).Provider(ctx, identity.TenantID)
	if err != nil || p.Issuer != identity.Issuer {
		return err
	}
	claims, next, err := s.refreshClaims(ctx, p, identity)
	r, refused := errors.AsType[*refusal](err)
	if err != nil && !refused {
		return err
	}
	outcome := ssosql.CheckedParams{
		AccountID: identity.AccountID, Seen: identity.ConfirmedAt, RefreshToken: next,
		ConfirmedAt: now, CheckAt: now.Add(checkEvery(p)),
	}
	// A client that is refused, as with an expired secret, says nothing about the person.
	final := refused && !r.outage() && (r.reason != grantRefused || r.detail == "invalid_grant")
	if refused {
		outcome.ConfirmedAt, outcome.CheckAt = identity.ConfirmedAt, identity.CheckAt
		if final && r.reason == grantRefused {
			outcome.RefreshToken = nil
		} else {
			s.Log.WarnContext(ctx, "sso: not confirmed", "account", identity.AccountID, "reason", r.reason, "detail", r.detail)
		}
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		switch stored, err := ssosql.New(tx).Checked(ctx, outcome); {
		case err != nil || stored == 0:
			return err
		case final:
			person, err := account.Load(ctx, tx, p.TenantID, identity.AccountID)
			if err != nil {
				return err
			}
			return audit.Record(ctx, tx, actor.System(p.TenantID), now, r.describe(person.Event(audit.SSOUnconfirmed)))
		case claims != nil:
			return mapGroups(ctx, tx, now, p.TenantID, identity.AccountID, claims.Groups)
		}
		return nil
	})
}

// refreshClaims uses the refresh token, and returns the sealed one to keep even when it fails later on. The claims are
// nil unless they settle the person's groups.
func (s *Service) refreshClaims(
	ctx context.Context, settings ssosql.SsoProvider, identity ssosql.SsoIdentity,
) (*Claims, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	keep := identity.RefreshToken
	refreshToken, err := s.SignIns.Keys.Decrypt(refreshLabel(identity.AccountID), keep)
	if err != nil {
		return nil, keep, err
	}
	p, err := s.discover(ctx, settings)
	if err != nil {
		return nil, keep, err
	}
	token, err := p.oauth.TokenSource(p.ctx, &oauth2.Token{RefreshToken: string(refreshToken)}).Token()
	if err != nil {
		return nil, keep, tokenFailure(err)
	}
	keep = s.encryptRefresh(identity.AccountID, token.RefreshToken) // the old one, if the provider sent none
	claims := Claims{Subject: *identity.Subject}
	raw, _ := token.Extra("id_token").(string)
	if raw != "" {
		id, err := p.verify(raw)
		if err != nil {
			return nil, keep, err
		}
		claims, err = readClaims(id, settings.GroupsClaim)
		if err != nil || claims.Subject != *identity.Subject {
			return nil, keep, refuse(wrongSubject, "")
		}
	}
	if settings.GroupsClaim != "" && !claims.HasGroups {
		claims, err = p.complete(claims, token)
		if err != nil || raw == "" && !claims.HasGroups {
			return nil, keep, err
		}
	}
	return &claims, keep, nil
}
