// Package account keeps a workspace's people and bots.
package account

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Service keeps the accounts.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring
}

// Account is a person or a bot, without its password.
type Account struct {
	ID                   uuid.UUID         `json:"id"`
	TenantID             uuid.UUID         `json:"tenant_id"`
	Kind                 actor.Kind        `json:"kind" enum:"person,bot"`
	Email                string            `json:"email" doc:"Empty for a bot"`
	Name                 string            `json:"name"`
	Role                 actor.Role        `json:"role" enum:"member,auditor,admin"`
	Language             *locales.Language `json:"language" doc:"Null until the person picks one"`
	TimeZone             string            `json:"time_zone"`
	EmailNotifications   bool              `json:"email_notifications"`
	RequestNotifications bool              `json:"request_notifications"`
	SlackNotifications   bool              `json:"slack_notifications"`
	Disabled             bool              `json:"disabled"`
	OwnerID              *uuid.UUID        `json:"owner_id,omitempty" doc:"The person who answers for a bot"`
	CreatedAt            time.Time         `json:"created_at"`

	Pending bool `json:"pending,omitempty" doc:"A configuration file names them, and they have not joined"`

	Handle string `json:"-"`
}

func fromRow(row accountsql.Account) Account {
	return Account{
		ID: row.ID, TenantID: row.TenantID, Kind: actor.Kind(row.Kind), Email: row.Email, Name: row.Name,
		Role: actor.Role(row.Role), Language: (*locales.Language)(row.Language), TimeZone: row.TimeZone,
		EmailNotifications: row.EmailNotifications, RequestNotifications: row.RequestNotifications,
		SlackNotifications: row.SlackNotifications, Disabled: row.DisabledAt != nil, OwnerID: row.OwnerID,
		CreatedAt: row.CreatedAt, Handle: row.Handle, Pending: row.Pending,
	}
}

// LanguageOr is the language that the person chose, or fallback if they never did.
func (a Account) LanguageOr(fallback locales.Language) locales.Language {
	if a.Language == nil {
		return fallback
	}
	return *a.Language
}

// Actor is the account acting from an address.
func (a Account) Actor(tenantSlug, address string) actor.Actor {
	return actor.Actor{
		TenantID: a.TenantID, TenantSlug: tenantSlug, ID: a.ID, Kind: a.Kind,
		Role: a.Role, Handle: a.Handle, Address: address,
	}
}

// Event starts an audit event about the account.
func (a Account) Event(action audit.Action) audit.Event {
	return audit.Event{
		Action: action, AccountID: &a.ID, Details: audit.Details{Account: a.Handle},
		Sensitivity: audit.Sensitivity{Admin: a.Role == actor.Admin},
	}
}

// Load reads an account for a caller that has decided who may. A deleted one is NotFound.
func Load(ctx context.Context, db accountsql.DBTX, tenantID, id uuid.UUID) (Account, error) {
	row, err := accountsql.New(db).Get(ctx, tenantID, id)
	return fromRow(row), fault.Missing(err)
}

// LoadEvenDeleted is Load for one that may have been deleted, and then reads as disabled.
func LoadEvenDeleted(ctx context.Context, db accountsql.DBTX, tenantID, id uuid.UUID) (Account, error) {
	row, err := accountsql.New(db).GetEvenDeleted(ctx, tenantID, id)
	return fromRow(row), fault.Missing(err)
}

// LoadByHandle is Load by e-mail address, or by bot:<name>.
func LoadByHandle(ctx context.Context, db accountsql.DBTX, tenantID uuid.UUID, handle string) (Account, error) {
	row, err := accountsql.New(db).ByHandle(ctx, tenantID, input.Fold(handle))
	return fromRow(row), fault.Missing(err)
}

// Get gives an account to itself, admins and auditors.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Account, error) {
	if id != by.ID {
		if err := by.MayReadAll(); err != nil {
			return Account{}, err
		}
	}
	return Load(ctx, s.DB, by.TenantID, id)
}

// Find gives admins and auditors the account that was typed into field. An unknown one is Invalid.
func (s *Service) Find(ctx context.Context, by actor.Actor, field, handle string) (Account, error) {
	if err := by.MayReadAll(); err != nil {
		return Account{}, err
	}
	found, err := LoadByHandle(ctx, s.DB, by.TenantID, handle)
	if fault.Is(err, fault.NotFound) {
		return Account{}, fault.Field(field, "account.unknown", fault.Args{Value: input.Excerpt(handle)})
	}
	return found, err
}

// EverNamed gives admins and auditors every account that has or had an address or a bot's name.
func (s *Service) EverNamed(ctx context.Context, by actor.Actor, handle string) ([]uuid.UUID, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return accountsql.New(s.DB).EverNamed(ctx, by.TenantID, input.Fold(handle))
}

// List gives admins and auditors the accounts whose address or name holds search, by address.
func (s *Service) List(
	ctx context.Context, by actor.Actor, search string, page paging.Request,
) (paging.Page[Account], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Account]{}, err
	}
	after, err := page.After()
	if err != nil {
		return paging.Page[Account]{}, err
	}
	rows, err := accountsql.New(s.DB).List(ctx, by.TenantID, after, input.Fold(search), page.Fetch())
	return paging.Cut(page, rows, fromRow, func(a Account) string { return a.Handle }), err
}
