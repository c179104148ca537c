package scim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/scim/scimsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// maxAttributes bounds what is kept of one person, in bytes.
const maxAttributes = 8 << 10

// CreateUser adds a member, or takes over the account that has the address. One that the directory has already is a
// Conflict.
func (d Directory) CreateUser(ctx context.Context, user User) (made User, err error) {
	address, err := user.address()
	if err != nil {
		return User{}, err
	}
	name, err := input.Line("userName", user.UserName, maxName)
	if err != nil {
		return User{}, err
	}
	err = d.DB.InOneTx(ctx, func(ctx context.Context) error {
		q := scimsql.New(d.DB)
		if err := q.LockName(ctx, d.by.TenantID, address); err != nil {
			return err
		}
		var ids []uuid.UUID
		for _, known := range []string{input.Fold(name), address} {
			found, err := q.UsersNamed(ctx, d.by.TenantID, known)
			if err != nil {
				return err
			}
			ids = append(ids, found...)
		}
		row, err := d.userRow(ctx, ids...)
		if fault.Is(err, fault.NotFound) {
			row, err = d.provision(ctx, address, cmp.Or(user.fullName(), input.Clip(address, account.MaxName-1)))
		}
		if err != nil {
			return err
		} else if row.Attributes != nil {
			return fault.New(fault.Conflict, "fault.duplicate", fault.Args{Value: input.Excerpt(name)}).On("userName")
		}
		made, err = d.save(ctx, row, user, user)
		return err
	})
	return made, err
}

// maxName is the longest user name or external id.
const maxName = 320

func (d Directory) provision(ctx context.Context, address, name string) (scimsql.UsersRow, error) {
	var person account.Account
	if err := d.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		if err := invite.WithdrawFor(ctx, tx, d.by, d.now, address); err != nil {
			return err
		}
		person, err = account.AddPerson(ctx, tx, d.by.TenantID, d.now, address, actor.Member,
			account.Person{Name: name, TimeZone: "UTC"})
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, d.by, d.now, person.Event(audit.AccountProvision))
	}); err != nil {
		return scimsql.UsersRow{}, err
	}
	return d.userRow(ctx, person.ID)
}

// ReplaceUser is a PUT.
func (d Directory) ReplaceUser(ctx context.Context, id uuid.UUID, user User) (User, error) {
	return d.changeUser(ctx, id, func(User) (User, error) { return user, nil })
}

// PatchUser is a PATCH. Attributes that Curfew does not keep are passed by.
func (d Directory) PatchUser(ctx context.Context, id uuid.UUID, patch Patch) (User, error) {
	steps, err := patch.steps()
	if err != nil {
		return User{}, err
	}
	return d.changeUser(ctx, id, func(user User) (User, error) {
		user.Active, user.Emails = nil, slices.Clone(user.Emails)
		for _, step := range steps {
			if err := user.apply(step); err != nil {
				return User{}, err
			}
		}
		return user, nil
	})
}

func (u *User) apply(step Operation) error {
	switch step.Path {
	case "active":
		return set(step, &u.Active)
	case "username":
		return set(step, &u.UserName)
	case "externalid":
		return set(step, &u.ExternalID)
	case "displayname":
		return set(step, &u.DisplayName)
	case "name":
		return set(step, &u.Name)
	case "name.formatted":
		return set(step, &u.Name.Formatted)
	case "name.givenname":
		return set(step, &u.Name.GivenName)
	case "name.familyname":
		return set(step, &u.Name.FamilyName)
	case "emails":
		u.Emails = nil
		return set(step, &u.Emails)
	case `emails[type eq "work"].value`, `emails[primary eq true].value`:
		if u.workEmail() < 0 {
			u.Emails = []Email{{Type: "work", Primary: true}}
		}
		return set(step, &u.Emails[u.workEmail()].Value)
	}
	return nil
}

func (d Directory) changeUser(
	ctx context.Context, id uuid.UUID, change func(User) (User, error),
) (saved User, err error) {
	err = d.DB.InOneTx(ctx, func(ctx context.Context) error {
		if err := scimsql.New(d.DB).LockName(ctx, d.by.TenantID, id.String()); err != nil {
			return err
		}
		row, err := d.userRow(ctx, id)
		if err != nil {
			return err
		}
		before, err := d.userOf(row)
		if err != nil {
			return err
		}
		after, err := change(before)
		if err == nil {
			saved, err = d.save(ctx, row, before, after)
		}
		return err
	})
	return saved, err
}

// save makes an account follow what the directory now says of it.
func (d Directory) save(ctx context.Context, row scimsql.UsersRow, before, after User) (User, error) {
	name, nameErr := input.Line("userName", after.UserName, maxName)
	externalID, idErr := input.Text("externalId", after.ExternalID, maxName)
	if err := errors.Join(nameErr, idErr); err != nil {
		return User{}, err
	}
	if err := d.rename(ctx, row, before, after); err != nil {
		return User{}, err
	}
	deactivated, err := d.activate(ctx, row, after.Active)
	if err != nil {
		return User{}, err
	}
	after.Schemas, after.ID, after.Meta, after.Active = nil, "", nil, nil
	attributes, _ := json.Marshal(after) // strings always encode
	if len(attributes) > maxAttributes || bytes.Contains(attributes, []byte(`\u0000`)) {
		return User{}, fault.New(fault.Invalid, "fault.unreadable")
	}
	if err := scimsql.New(d.DB).SaveUser(ctx, scimsql.SaveUserParams{
		AccountID: row.ID, TenantID: d.by.TenantID, UserName: input.Fold(name), ExternalID: externalID,
		Attributes: attributes, Disabled: deactivated,
	}); err != nil {
		return User{}, err
	}
	return d.User(ctx, row.ID)
}

// rename changes the address only when the directory's does, since the account may have been matched by its user name.
func (d Directory) rename(ctx context.Context, row scimsql.UsersRow, before, after User) error {
	address, name := row.Email, cmp.Or(after.fullName(), row.Name)
	was, _ := before.address()
	if is, err := after.address(); err == nil && is != was {
		address = is
	} else if err == nil && was == input.Fold(before.UserName) && !strings.EqualFold(before.UserName, after.UserName) {
		// A directory that sent one address for both may change only the user name.
		if renamed, err := invite.ReadAddress(after.UserName); err == nil {
			address = renamed
		}
	}
	if address == row.Email && name == row.Name {
		return nil
	}
	err := d.DB.InOneTx(ctx, func(ctx context.Context) error {
		withdraw := func(tx pgx.Tx) error { return invite.WithdrawFor(ctx, tx, d.by, d.now, address) }
		if err := d.DB.Tx(ctx, withdraw); err != nil {
			return err
		}
		return d.Accounts.Rename(ctx, d.by, d.now, row.ID, address, name)
	})
	// A directory may archive a leaver's address, and refusing that would leave them enabled.
	leaves := after.Active != nil && !bool(*after.Active)
	if leaves && (fault.Is(err, fault.Forbidden) || fault.Is(err, fault.Conflict)) {
		return nil
	}
	return err
}

// activate enables only someone whom the directory disabled, since directories repeat "active" with every change, and
// an admin may have disabled them meanwhile. A former admin comes back as a member.
func (d Directory) activate(ctx context.Context, row scimsql.UsersRow, active *Bool) (deactivated bool, err error) {
	var changes account.Changes
	switch {
	case active == nil, bool(*active) == row.Enabled:
		return row.Deactivated && !row.Enabled, nil
	case row.Enabled:
		changes.Disabled = new(true)
	case !row.Deactivated:
		return false, nil
	default:
		changes.Disabled = new(false)
		if actor.Role(row.Role) == actor.Admin {
			changes.Role = new(string(actor.Member))
		}
	}
	_, err = d.Accounts.Update(ctx, d.by, d.now, row.ID, changes)
	return *changes.Disabled, err
}

// DeleteUser deletes the account, which revokes its grants. The last admin is a Conflict.
func (d Directory) DeleteUser(ctx context.Context, id uuid.UUID) error {
	if _, err := d.userRow(ctx, id); err != nil {
		return err
	}
	return d.Accounts.Delete(ctx, d.by, d.now, id)
}
