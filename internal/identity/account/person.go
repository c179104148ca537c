package account

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Limits of what a person types, in characters.
const (
	MaxName     = 200
	MinPassword = 10
	MaxPassword = 1024
)

// Newcomer is what a person says of themselves on joining. Language and TimeZone may be empty.
type Newcomer struct {
	Name     string `json:"name" form:"name"`
	Password string `json:"password" form:"password"`
	Language string `json:"language,omitempty" form:"language"`
	TimeZone string `json:"time_zone,omitempty" form:"time_zone"`
}

// Person is a checked Newcomer.
type Person struct {
	Name, PasswordHash, TimeZone string
	Language                     *locales.Language
}

// Check reports every field that is wrong. It hashes the password, so call it outside a transaction.
func (n Newcomer) Check() (Person, error) {
	name, nameErr := input.Line("name", n.Name, MaxName)
	language, languageErr := readLanguage(n.Language)
	zone, zoneErr := readZone(cmp.Or(strings.TrimSpace(n.TimeZone), "UTC"))
	hash, passwordErr := HashNewPassword("password", n.Password)
	return Person{name, hash, zone, language}, errors.Join(nameErr, passwordErr, languageErr, zoneErr)
}

// HashNewPassword checks a password's length, which is the only rule, and hashes it.
func HashNewPassword(field, password string) (string, error) {
	switch length := utf8.RuneCountInString(password); {
	case length < MinPassword:
		return "", fault.Field(field, "account.password_short", fault.Args{Count: MinPassword})
	case length > MaxPassword:
		return "", fault.Field(field, "input.too_long", fault.Args{Count: MaxPassword})
	}
	return secret.HashPassword(password), nil
}

// AddPerson stores a person under a checked address. The caller audits how they came to join.
// Someone who was expected gets the groups and grants that waited for them. An address in use is a Conflict.
func AddPerson(
	ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, now time.Time, email string, role actor.Role, p Person,
) (Account, error) {
	switch expected, err := accountsql.New(tx).LockPending(ctx, tenantID, email); {
	case postgres.IsMissing(err):
	case err != nil:
		return Account{}, err
	case expected.Barred:
		return Account{}, errBarred(email)
	default:
		row, err := accountsql.New(tx).Arrive(ctx, accountsql.ArriveParams{
			ID: expected.ID, Name: p.Name, Role: string(role), PasswordHash: p.PasswordHash,
			Language: (*string)(p.Language), TimeZone: p.TimeZone, CreatedAt: now,
		})
		return fromRow(row), err
	}
	row, err := accountsql.New(tx).Insert(ctx, accountsql.InsertParams{
		ID: uuid.New(), TenantID: tenantID, Kind: string(actor.Person), Email: email, Name: p.Name, Role: string(role),
		PasswordHash: p.PasswordHash, Language: (*string)(p.Language), TimeZone: p.TimeZone, CreatedAt: now,
	})
	return fromRow(row), fault.Duplicate(err, "email", email)
}

func readLanguage(value string) (*locales.Language, error) {
	if strings.TrimSpace(value) == "" {
		return nil, nil
	}
	language, err := input.Choice("language", value, locales.Languages...)
	return &language, err
}

// SetPassword stores a person's new password and ends what the old one let them into. The caller audits it.
func SetPassword(ctx context.Context, tx pgx.Tx, now time.Time, id uuid.UUID, hash string) error {
	if err := accountsql.New(tx).SetPassword(ctx, id, hash); err != nil {
		return err
	}
	_, err := credential.End(ctx, tx, now, credential.NewPassword, id)
	return err
}
