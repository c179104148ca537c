// Package role names the ClusterRoles that a workspace may grant.
package role

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role/rolesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// longestClusterRole is the longest name that Kubernetes allows.
const longestClusterRole = 253

// Service keeps the roles.
type Service struct{ DB *postgres.DB }

// Role is a name for a ClusterRole. Its ClusterRole never changes, so history keeps its meaning.
type Role struct {
	ID          uuid.UUID `json:"id"`
	Name        string    `json:"name"`
	ClusterRole string    `json:"cluster_role"`
	BuiltIn     bool      `json:"built_in"`
	Rules       int64     `json:"rules" doc:"How many rules name it. They go when it is deleted"`
}

// Draft is a role as an admin asks for it.
type Draft struct {
	Name        string `json:"name"`
	ClusterRole string `json:"cluster_role"`
}

var (
	builtIn = []Draft{
		{"viewer", binding.View}, {"developer", binding.Edit}, {"admin", binding.Admin},
		{"cluster-admin", binding.ClusterAdmin},
		{"operator", binding.Operator}, {"debugger", binding.Debugger}, {"cluster-viewer", binding.ClusterViewer},
	}

	clusterRoleName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:._@+-]*$`)
)

// Seed gives a new workspace the built-in roles.
func Seed(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, now time.Time) error {
	for _, draft := range builtIn {
		if err := rolesql.New(tx).Insert(ctx, rolesql.InsertParams{
			ID: uuid.Must(uuid.NewV7()), TenantID: tenantID, Name: draft.Name,
			ClusterRole: draft.ClusterRole, BuiltIn: true, CreatedAt: now,
		}); err != nil {
			return err
		}
	}
	return nil
}

// List gives anyone in the workspace its roles, the built-in ones first.
func (s *Service) List(ctx context.Context, by actor.Actor) ([]Role, error) {
	rows, err := rolesql.New(s.DB).List(ctx, by.TenantID)
	return paging.Map(rows, func(row rolesql.ListRow) Role { return Role(row) }), err
}

// Check gives the draft as it would be stored.
func (d Draft) Check() (Draft, error) {
	name, err := input.Label("name", d.Name)
	clusterRole := strings.TrimSpace(d.ClusterRole)
	if len(clusterRole) > longestClusterRole || !clusterRoleName.MatchString(clusterRole) {
		err = errors.Join(err, fault.Field("cluster_role", "role.bad_cluster_role"))
	}
	return Draft{name, clusterRole}, err
}

// Create adds a role. Admins only. A name in use is a Conflict.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Role, error) {
	if err := by.MayManage(); err != nil {
		return Role{}, err
	}
	draft, err := draft.Check()
	if err != nil {
		return Role{}, err
	}
	made := Role{ID: uuid.Must(uuid.NewV7()), Name: draft.Name, ClusterRole: draft.ClusterRole}
	return made, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		err := rolesql.New(tx).Insert(ctx, rolesql.InsertParams{
			ID: made.ID, TenantID: by.TenantID, Name: made.Name, ClusterRole: made.ClusterRole, CreatedAt: now,
		})
		if err != nil {
			return fault.Duplicate(err, "name", made.Name)
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.RoleCreate, Details: audit.Details{TargetID: &made.ID, Role: made.Name, Value: made.ClusterRole},
		})
	})
}

// Delete removes a role and revokes its grants. Admins only. A built-in role is a Conflict.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		deleted, err := rolesql.New(tx).Delete(ctx, by.TenantID, id, &now)
		if err != nil {
			return fault.Missing(err)
		}
		if deleted.BuiltIn {
			return fault.New(fault.Conflict, "role.built_in_stays")
		}
		if err := grant.RevokeAllOf(ctx, tx, by, now, id); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.RoleDelete, Details: audit.Details{TargetID: &id, Role: deleted.Name},
		})
	})
}
