// Package trust lets a pipeline act as a bot with no stored secret, by showing an ID token from an issuer that the bot
// trusts.
package trust

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/trust/trustsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// maxTrusts is the most that one bot may have.
const maxTrusts = 50

// Service keeps the trusts and exchanges ID tokens.
type Service struct {
	DB        *postgres.DB
	Network   netguard.Policy
	Client    *http.Client // made by Network
	PublicURL string

	issuers sync.Map // an issuer's address → *issuerKeys
}

// Trust says whose ID tokens a bot takes.
type Trust struct {
	ID        uuid.UUID `json:"id"`
	AccountID uuid.UUID `json:"account_id"`
	Issuer    string    `json:"issuer"`
	Audience  string    `json:"audience"`
	Claims    Claims    `json:"claims"`
	CreatedAt time.Time `json:"created_at"`
}

// Draft is a trust as an admin asks for it.
type Draft struct {
	Issuer   string `json:"issuer"`
	Audience string `json:"audience,omitempty" doc:"Curfew's public URL by default"`
	Claims   Claims `json:"claims" doc:"All must match. A value may end in *"`
}

// Listing is a bot's trusts.
type Listing struct {
	Trusts      []Trust  `json:"trusts"`
	LastRefusal *Refusal `json:"last_refusal,omitempty"`
}

// Create adds a trust to a bot. Admins only.
func (s *Service) Create(
	ctx context.Context, by actor.Actor, now time.Time, botID uuid.UUID, draft Draft,
) (made Trust, err error) {
	err = s.changing(ctx, by, botID, func(tx pgx.Tx, bot account.Account) error {
		if bot.Kind != actor.Bot {
			return fault.Field("id", "trust.bots_only")
		}
		others, err := load(ctx, tx, botID)
		if err != nil {
			return err
		}
		if err := MayAdd(by, botID, len(others)); err != nil {
			return err
		}
		made, err = s.Check(draft)
		if err != nil {
			return err
		}
		made.ID, made.AccountID, made.CreatedAt = uuid.New(), botID, now
		claims, err := json.Marshal(made.Claims)
		if err != nil {
			return fmt.Errorf("write a trust's claims: %w", err)
		}
		if err := trustsql.New(tx).Insert(ctx, trustsql.InsertParams{
			ID: made.ID, TenantID: by.TenantID, AccountID: botID, Issuer: made.Issuer, Audience: made.Audience,
			Claims: claims, CreatedAt: now,
		}); err != nil {
			return fault.Duplicate(err, "claims", input.Excerpt(made.Claims.String()))
		}
		event := bot.Event(audit.TrustCreate)
		event.TargetID, event.Name, event.Value = &made.ID, made.Issuer, made.Claims.String()
		return audit.Record(ctx, tx, by, now, event)
	})
	return made, err
}

// MayAdd refuses a trust for the actor's own account, or for a bot that already has too many.
func MayAdd(by actor.Actor, botID uuid.UUID, existing int) error {
	if botID == by.ID { // a trust has no end, so it would outlive the token that made it
		return fault.New(fault.Forbidden, "trust.own")
	} else if existing >= maxTrusts {
		return fault.New(fault.Conflict, "trust.too_many", fault.Args{Count: maxTrusts})
	}
	return nil
}

// Check gives the trust that a draft would make, without its ids.
func (s *Service) Check(draft Draft) (t Trust, err error) {
	issuer, err := s.Network.ReadURL("issuer", draft.Issuer)
	if err != nil {
		return t, err
	}
	if issuer.User != nil || issuer.RawQuery != "" || issuer.Fragment != "" {
		return t, fault.Field("issuer", "trust.bad_issuer")
	}
	issuer.Host = strings.ToLower(issuer.Host)
	t.Issuer = strings.TrimRight(issuer.String(), "/")
	t.Audience, err = input.Line("audience",
		cmp.Or(strings.TrimSpace(draft.Audience), s.PublicURL), maxValue)
	if err != nil {
		return t, err
	}
	t.Claims, err = draft.Claims.tidy(issuer.Hostname())
	return t, err
}

// Delete removes a trust and ends the tokens that came from it. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, botID, id uuid.UUID) error {
	return s.changing(ctx, by, botID, func(tx pgx.Tx, bot account.Account) error {
		issuer, err := trustsql.New(tx).Delete(ctx, botID, id)
		if err != nil {
			return fault.Missing(err)
		}
		if err := credential.RevokeTrustTokens(ctx, tx, now, botID, id); err != nil {
			return err
		}
		event := bot.Event(audit.TrustDelete)
		event.TargetID, event.Name = &id, issuer
		return audit.Record(ctx, tx, by, now, event)
	})
}

// changing holds the bot's row, so that no token is being issued to it meanwhile.
func (s *Service) changing(
	ctx context.Context, by actor.Actor, botID uuid.UUID, do func(pgx.Tx, account.Account) error,
) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := trustsql.New(tx).LockBot(ctx, by.TenantID, botID); err != nil {
			return err
		}
		bot, err := account.Load(ctx, tx, by.TenantID, botID)
		if err != nil {
			return err
		}
		return do(tx, bot)
	})
}

// List is for admins and auditors.
func (s *Service) List(ctx context.Context, by actor.Actor, botID uuid.UUID) (list Listing, err error) {
	if err := by.MayReadAll(); err != nil {
		return list, err
	}
	if _, err := account.Load(ctx, s.DB, by.TenantID, botID); err != nil {
		return list, err
	}
	if row, err := trustsql.New(s.DB).LastRefusal(ctx, botID); err == nil {
		list.LastRefusal = &Refusal{row.At, Cause(row.Cause), row.Claim, row.Value}
	} else if !postgres.IsMissing(err) {
		return list, err
	}
	list.Trusts, err = load(ctx, s.DB, botID)
	return list, err
}

func load(ctx context.Context, db trustsql.DBTX, botID uuid.UUID) ([]Trust, error) {
	return fromRows(trustsql.New(db).List(ctx, botID))
}

// All gives the trusts of a workspace's bots by id, for a caller that has decided who may.
func All(ctx context.Context, db trustsql.DBTX, tenantID uuid.UUID) (map[uuid.UUID]Trust, error) {
	trusts, err := fromRows(trustsql.New(db).All(ctx, tenantID))
	byID := make(map[uuid.UUID]Trust, len(trusts))
	for _, t := range trusts {
		byID[t.ID] = t
	}
	return byID, err
}

func fromRows(rows []trustsql.Trust, err error) ([]Trust, error) {
	trusts := make([]Trust, len(rows))
	for i, row := range rows {
		trusts[i] = Trust{
			ID: row.ID, AccountID: row.AccountID, Issuer: row.Issuer, Audience: row.Audience, CreatedAt: row.CreatedAt,
		}
		if err := json.Unmarshal(row.Claims, &trusts[i].Claims); err != nil {
			return nil, fmt.Errorf("read a trust's claims: %w", err)
		}
	}
	return trusts, err
}
