// Package scim lets a directory, such as Okta or Entra ID, keep a workspace's people and some of its groups by SCIM
// 2.0. It changes them through the same actions as an admin.
package scim

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/scim/scimsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// MaxResults is the longest page of a list.
const MaxResults = 500

// ErrToken is the answer to a call with no token or a wrong one.
var ErrToken = fault.New(fault.Unauthenticated, "scim.bad_token")

// Service is the directory's side of a workspace.
type Service struct {
	DB        *postgres.DB
	Accounts  *account.Service
	Groups    *group.Service
	PublicURL string
}

// Connection is what a directory is set up with. The token is shown once.
type Connection struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Status is how the directory's calls have gone.
type Status struct {
	LastCallAt *time.Time
	LastError  string
	FailedAt   *time.Time
}

// Directory is a caller that has shown a workspace's token. It can do nothing but what this package offers.
type Directory struct {
	*Service
	by  actor.Actor
	now time.Time
}

// URL is where a workspace's directory calls.
func (s *Service) URL(slug string) string { return s.PublicURL + "/scim/v2/" + slug }

// NewToken gives the workspace a token in place of any that it had. Admins only.
func (s *Service) NewToken(ctx context.Context, by actor.Actor, now time.Time) (Connection, error) {
	if err := by.MayManage(); err != nil {
		return Connection{}, err
	}
	token, hash := secret.NewToken("cfw_scim_")
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := scimsql.New(tx).SetToken(ctx, by.TenantID, hash, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{Action: audit.SCIMToken})
	}); err != nil {
		return Connection{}, err
	}
	return Connection{s.URL(by.TenantSlug), token}, nil
}

// DeleteToken cuts the directory off, and leaves what it made. Admins only.
func (s *Service) DeleteToken(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := scimsql.New(tx).DeleteToken(ctx, by.TenantID); err != nil {
			return fault.Missing(err)
		}
		return audit.Record(ctx, tx, by, now, audit.Event{Action: audit.SCIMDisconnect})
	})
}

// Status is for admins and auditors. It is nil while there is no token.
func (s *Service) Status(ctx context.Context, by actor.Actor) (*Status, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	row, err := scimsql.New(s.DB).Status(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return new(Status(row)), err
}

// Authenticate finds the directory behind a token, and notes its call.
func (s *Service) Authenticate(ctx context.Context, now time.Time, slug, token, address string) (Directory, error) {
	q := scimsql.New(s.DB)
	tenantID, err := q.Authenticate(ctx, secret.Hash(token), input.Excerpt(slug))
	if postgres.IsMissing(err) {
		return Directory{}, ErrToken
	} else if err != nil {
		return Directory{}, err
	}
	by := actor.Actor{TenantID: tenantID, TenantSlug: slug, Role: actor.Admin, Handle: "scim", Address: address}
	return Directory{s, by, now}, q.NoteCall(ctx, now, tenantID)
}

// NoteError keeps what a call was refused for, for Settings.
func (d Directory) NoteError(ctx context.Context, text string) error {
	return scimsql.New(d.DB).NoteError(ctx, d.by.TenantID, input.Clip(text, 500), &d.now)
}

// Meta is what SCIM says of any resource.
type Meta struct {
	ResourceType string    `json:"resourceType"`
	Created      time.Time `json:"created"`
	Location     string    `json:"location"`
}

func (d Directory) meta(kind string, id uuid.UUID, created time.Time) *Meta {
	return &Meta{kind, created, d.URL(d.by.TenantSlug) + "/" + kind + "s/" + id.String()}
}

// Query asks for a page of a list. StartIndex counts from 1.
type Query struct {
	Filter            string
	StartIndex, Count int
	WithoutMembers    bool
}

// List is a page of resources.
type List[T any] struct {
	Schemas      []string `json:"schemas"`
	TotalResults int      `json:"totalResults"`
	StartIndex   int      `json:"startIndex"`
	ItemsPerPage int      `json:"itemsPerPage"`
	Resources    []T      `json:"Resources"`
}

// ListOf is the page that starts at an index of a list of some length.
func ListOf[T any](resources []T, start, total int) List[T] {
	schemas := []string{"urn:ietf:params:scim:api:messages:2.0:ListResponse"}
	return List[T]{schemas, total, start, len(resources), append([]T{}, resources...)}
}

// page reads the rows of a query's page and counts all. A page that is empty has no row to carry the count.
func page[Row any](q Query, read func(skip, most int32) ([]Row, error), total func(Row) int64) ([]Row, int, error) {
	rows, err := read(int32(q.StartIndex-1), int32(q.Count))
	counted := rows
	if err == nil && len(rows) == 0 && (q.StartIndex > 1 || q.Count == 0) {
		counted, err = read(0, 1)
	}
	if len(counted) == 0 {
		return nil, 0, err
	}
	return rows, int(total(counted[0])), err
}
