package tenant

import (
	"context"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/tenant/tenantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// These would clash with the public routes beside /mcp/{slug}.
var reservedSlugs = []string{"health", "registry-manifest"}

var errSetUp = fault.New(fault.Gone, "tenant.already_set_up")

// Draft is a new workspace and its first admin.
type Draft struct {
	Slug       string `form:"slug"`
	Workspace  string `form:"workspace"`
	AdminEmail string `form:"email"`
	account.Newcomer
}

// Create adds a workspace, for the operator. A slug in use is a Conflict.
func (s *Service) Create(ctx context.Context, now time.Time, draft Draft) (account.Account, error) {
	return s.create(ctx, now, draft, func(*tenantsql.Queries) error { return nil })
}

// SetupToken is the last part of the set-up link, or "" once a workspace exists. It is derived
// from the secret key, so every replica prints the same one and nothing need be stored.
func (s *Service) SetupToken(ctx context.Context) (string, error) {
	if exists, err := tenantsql.New(s.DB).Any(ctx); err != nil || exists {
		return "", err
	}
	return hex.EncodeToString(s.Keys.Derive("set-up link")[:20]), nil
}

// CheckSetupToken fails with Gone once a workspace exists, and with NotFound for a wrong token.
func (s *Service) CheckSetupToken(ctx context.Context, token string) error {
	switch want, err := s.SetupToken(ctx); {
	case err != nil:
		return err
	case want == "":
		return errSetUp
	case subtle.ConstantTimeCompare([]byte(token), []byte(want)) != 1:
		return fault.New(fault.NotFound, "tenant.bad_setup_link")
	}
	return nil
}

// SetUp adds the install's first workspace, for whoever has the set-up link.
func (s *Service) SetUp(ctx context.Context, now time.Time, token string, draft Draft) (account.Account, error) {
	if err := s.CheckSetupToken(ctx, token); err != nil {
		return account.Account{}, err
	}
	return s.create(ctx, now, draft, func(q *tenantsql.Queries) error {
		exists, err := q.Any(ctx)
		if err == nil && exists {
			return errSetUp
		}
		return err
	})
}

func (s *Service) create(
	ctx context.Context, now time.Time, draft Draft, allowed func(*tenantsql.Queries) error,
) (admin account.Account, err error) {
	name, nameErr := input.Line("workspace", draft.Workspace, MaxName)
	slug, slugErr := input.Label("slug", draft.Slug)
	if slices.Contains(reservedSlugs, slug) {
		slugErr = fault.Field("slug", "tenant.reserved_slug", fault.Args{Value: slug})
	}
	email, emailErr := input.Email("email", draft.AdminEmail)
	person, personErr := draft.Check()
	if err := errors.Join(nameErr, slugErr, emailErr, personErr); err != nil {
		return account.Account{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		q, id := tenantsql.New(tx), uuid.New()
		if err := q.LockInstall(ctx); err != nil {
			return err
		}
		if err := allowed(q); err != nil {
			return err
		}
		if err := q.Insert(ctx, id, slug, name, now); err != nil {
			return fault.Duplicate(err, "slug", slug)
		}
		if err := role.Seed(ctx, tx, id, now); err != nil {
			return err
		}
		admin, err = account.AddPerson(ctx, tx, id, now, email, actor.Admin, person)
		if err != nil {
			return err
		}
		event := admin.Event(audit.TenantCreate)
		event.Name = name
		return audit.Record(ctx, tx, actor.Operator(id), now, event)
	})
	return admin, err
}
