package token

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	kubePrefix = "curfew_kube_"
	// APIPrefix starts a bot's API token.
	APIPrefix = "curfew_api_"
)

// Issued is a new token. Its value is shown this once.
type Issued struct {
	ID        uuid.UUID `json:"id"`
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Terms are what may be asked of a new token.
type Terms struct {
	Duration string `json:"duration,omitempty" example:"15m" doc:"How long it works. By default, and at most, the workspace's token lifetime"`
}

func (t Terms) life(holder tokensql.HolderRow) (time.Duration, error) {
	longest := time.Duration(holder.TokenLifetimeDays) * input.Day
	if strings.TrimSpace(t.Duration) == "" {
		return longest, nil
	}
	return input.DurationBetween("duration", t.Duration, time.Second, longest)
}

// BotAPIToken issues an API token for a bot. Admins only.
func (s *Service) BotAPIToken(
	ctx context.Context, by actor.Actor, now time.Time, botID uuid.UUID, terms Terms,
) (issued Issued, err error) {
	if err := by.MayManage(); err != nil {
		return Issued{}, err
	}
	err = s.issuing(ctx, by, botID, actor.Bot, func(tx pgx.Tx, holder tokensql.HolderRow) (err error) {
		issued, err = issue(ctx, tx, by, now, holder, nil, terms)
		return err
	})
	return issued, err
}

// issuing holds the account's row meanwhile, so a token cannot slip past its being disabled.
func (s *Service) issuing(
	ctx context.Context, by actor.Actor, accountID uuid.UUID, kind actor.Kind, do func(pgx.Tx, tokensql.HolderRow) error,
) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		switch holder, err := tokensql.New(tx).Holder(ctx, by.TenantID, accountID); {
		case err != nil:
			return fault.Missing(err)
		case actor.Kind(holder.Kind) != kind:
			return fault.Field("id", "token.bots_only")
		case holder.DisabledAt != nil:
			return fault.New(fault.Conflict, "grant.holder_disabled")
		default:
			return do(tx, holder)
		}
	})
}

// issue makes a token for a cluster or, without one, for the API.
func issue(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time,
	holder tokensql.HolderRow, cluster *tokensql.ClustersRow, terms Terms,
) (Issued, error) {
	life, err := terms.life(holder)
	if err != nil {
		return Issued{}, err
	}
	parent, err := credential.ParentOf(ctx, tx, by, holder.ID)
	if err != nil {
		return Issued{}, err
	}
	issued := Issued{ID: uuid.New(), ExpiresAt: parent.Limit(now.Add(life))}
	row := credential.NewToken{
		ID: issued.ID, TenantID: by.TenantID, AccountID: holder.ID, CreatedBy: by.ID,
		CreatedAt: now, ExpiresAt: issued.ExpiresAt, ParentID: parent.ID, TrustID: parent.TrustID, Run: parent.Run,
	}
	event := audit.Event{
		Action: audit.TokenCreate, AccountID: &holder.ID,
		Details: audit.Details{TargetID: &issued.ID, Account: holder.Handle, EndsAt: &issued.ExpiresAt},
	}
	prefix := APIPrefix
	if cluster != nil {
		prefix, row.ClusterID, event.Cluster = kubePrefix, &cluster.ID, cluster.Name
	} else { // only an API token carries an admin's powers
		event.Sensitivity.Admin = actor.Role(holder.Role) == actor.Admin
	}
	issued.Token, row.Hash = secret.NewToken(prefix)
	if err := credential.StoreToken(ctx, tx, row); err != nil {
		return Issued{}, err
	}
	return issued, audit.Record(ctx, tx, by, now, event)
}
