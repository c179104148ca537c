package scim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/scim/scimsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// UserSchema is the schema of a User.
const UserSchema = "urn:ietf:params:scim:schemas:core:2.0:User"

// User is a person as a directory sees them. It has no field for a password, so one that is sent is never read.
type User struct {
	Schemas     []string `json:"schemas,omitempty"`
	ID          string   `json:"id,omitempty"`
	ExternalID  string   `json:"externalId,omitempty"`
	UserName    string   `json:"userName"`
	DisplayName string   `json:"displayName,omitempty"`
	Name        Name     `json:"name,omitzero"`
	Emails      []Email  `json:"emails,omitempty"`
	Active      *Bool    `json:"active,omitempty"`
	Meta        *Meta    `json:"meta,omitempty"`
}

// Name is a person's name in parts.
type Name struct {
	Formatted  string `json:"formatted,omitempty"`
	GivenName  string `json:"givenName,omitempty"`
	FamilyName string `json:"familyName,omitempty"`
}

// Email is one of a person's addresses.
type Email struct {
	Value   string `json:"value"`
	Type    string `json:"type,omitempty"`
	Primary Bool   `json:"primary,omitempty"`
}

// workEmail is the place of the address that counts, or -1.
func (u User) workEmail() int {
	if at := slices.IndexFunc(u.Emails, func(e Email) bool { return strings.EqualFold(e.Type, "work") }); at >= 0 {
		return at
	}
	return max(slices.IndexFunc(u.Emails, func(e Email) bool { return bool(e.Primary) }), min(len(u.Emails)-1, 0))
}

// address is the work e-mail or, without one, the user name.
func (u User) address() (string, error) {
	candidates := []string{u.UserName}
	if at := u.workEmail(); at >= 0 {
		candidates = []string{u.Emails[at].Value, u.UserName}
	}
	for _, candidate := range candidates {
		if address, err := invite.ReadAddress(candidate); err == nil {
			return address, nil
		}
	}
	return "", fault.Field("userName", "scim.no_address")
}

func (u User) fullName() string {
	name := cmp.Or(u.DisplayName, u.Name.Formatted, u.Name.GivenName+" "+u.Name.FamilyName)
	line, _ := input.Line("", input.Clip(name, account.MaxName-1), account.MaxName) // one that is no name changes none
	return line
}

func (d Directory) userOf(row scimsql.UsersRow) (user User, err error) {
	if row.Attributes == nil {
		user = User{UserName: row.Email, DisplayName: row.Name, Emails: []Email{{row.Email, "work", true}}}
	} else if err := json.Unmarshal(row.Attributes, &user); err != nil {
		return User{}, fmt.Errorf("read what the directory said of %s: %w", row.ID, err)
	}
	user.Schemas, user.ID, user.Active = []string{UserSchema}, row.ID.String(), new(Bool(row.Enabled))
	user.Meta = d.meta("User", row.ID, row.CreatedAt)
	return user, nil
}

func (d Directory) userRows(
	ctx context.Context, ids []uuid.UUID, skip, most int32,
) (rows []scimsql.UsersRow, err error) {
	err = postgres.WithCustomPlans(ctx, d.DB, func(tx pgx.Tx) (err error) {
		rows, err = scimsql.New(tx).Users(ctx, d.by.TenantID, ids, skip, most)
		return err
	})
	return rows, err
}

func (d Directory) userRow(ctx context.Context, ids ...uuid.UUID) (scimsql.UsersRow, error) {
	rows, err := d.userRows(ctx, append([]uuid.UUID{}, ids...), 0, 1)
	if err != nil {
		return scimsql.UsersRow{}, err
	} else if len(rows) == 0 {
		return scimsql.UsersRow{}, fault.ErrNotFound
	}
	return rows[0], nil
}

// User gives any of the workspace's people, so that a directory finds those who joined without it.
func (d Directory) User(ctx context.Context, id uuid.UUID) (User, error) {
	row, err := d.userRow(ctx, id)
	if err != nil {
		return User{}, err
	}
	return d.userOf(row)
}

// Users lists them, oldest first.
func (d Directory) Users(ctx context.Context, query Query) (list List[User], err error) {
	ids, err := d.matchingUsers(ctx, query.Filter)
	if err != nil {
		return list, err
	}
	rows, total, err := page(query, func(skip, most int32) ([]scimsql.UsersRow, error) {
		return d.userRows(ctx, ids, skip, most)
	}, func(row scimsql.UsersRow) int64 { return row.Total })
	users := make([]User, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		users[i], err = d.userOf(rows[i])
	}
	return ListOf(users, query.StartIndex, total), err
}

// matchingUsers gives nil for no filter.
func (d Directory) matchingUsers(ctx context.Context, filter string) (ids []uuid.UUID, err error) {
	conditions, err := readFilter(filter)
	for i := 0; i < len(conditions) && err == nil; i++ {
		var found []uuid.UUID
		switch c := conditions[i]; c.attribute {
		case "username", "emails":
			found, err = scimsql.New(d.DB).UsersNamed(ctx, d.by.TenantID, input.Fold(c.value))
		case "externalid":
			found, err = scimsql.New(d.DB).UsersByExternalID(ctx, d.by.TenantID, c.value)
		case "id":
			found = []uuid.UUID{ID(c.value)}
		default:
			err = ErrFilter
		}
		ids = slices.DeleteFunc(append([]uuid.UUID{}, found...), func(id uuid.UUID) bool {
			return i > 0 && !slices.Contains(ids, id)
		})
	}
	return ids, err
}
