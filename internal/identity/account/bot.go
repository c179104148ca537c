package account

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// BotDraft is a bot as an admin asks for it.
type BotDraft struct {
	Kind string `json:"kind" doc:"Always bot: people join by invitation"`
	Name string `json:"name"`
}

// Check gives the bot's name as it would be stored.
func (d BotDraft) Check() (string, error) {
	_, kindErr := input.Choice("kind", d.Kind, actor.Bot)
	name, nameErr := input.Label("name", d.Name)
	return name, errors.Join(kindErr, nameErr)
}

// CreateBot adds a bot, as a member. Its owner is the admin who made it or, when that is a bot,
// that bot's owner. Admins only. A name in use is a Conflict.
func (s *Service) CreateBot(
	ctx context.Context, by actor.Actor, now time.Time, draft BotDraft,
) (made Account, err error) {
	if err := by.MayManage(); err != nil {
		return Account{}, err
	}
	name, err := draft.Check()
	if err != nil {
		return Account{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		owner := by.AccountID()
		if by.Kind == actor.Bot {
			maker, err := Load(ctx, tx, by.TenantID, by.ID)
			if err != nil {
				return err
			}
			owner = maker.OwnerID
		}
		row, err := accountsql.New(tx).Insert(ctx, accountsql.InsertParams{
			ID: uuid.New(), TenantID: by.TenantID, Kind: string(actor.Bot), Name: name, Role: string(actor.Member),
			TimeZone: "UTC", OwnerID: owner, CreatedBy: by.AccountID(), CreatedAt: now,
		})
		if err != nil {
			return fault.Duplicate(err, "name", name)
		}
		made = fromRow(row)
		return audit.Record(ctx, tx, by, now, made.Event(audit.AccountCreate))
	})
	return made, err
}

// BotsOf gives admins and auditors the enabled bots that an account made, owns or holds a live
// token for. They keep working when it is disabled.
func (s *Service) BotsOf(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) ([]Account, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := accountsql.New(s.DB).BotsOf(ctx, by.TenantID, id, now)
	return paging.Map(rows, fromRow), err
}

// OwnerOf gives admins and auditors the address of a bot's owner, or "" if that account is deleted.
func (s *Service) OwnerOf(ctx context.Context, by actor.Actor, bot Account) (string, error) {
	owner, err := s.Get(ctx, by, *bot.OwnerID)
	if fault.Is(err, fault.NotFound) {
		return "", nil
	}
	return owner.Handle, err
}
