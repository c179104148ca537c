// Package cluster registers clusters, keeps Curfew's credential for each and watches their health.
package cluster

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service keeps the clusters.
type Service struct {
	DB       *postgres.DB
	Conns    *upstream.Pool
	Bindings *binding.Service
}

// Cluster is a registered cluster, without its credential.
type Cluster struct {
	ID                  uuid.UUID  `json:"id"`
	Name                string     `json:"name"`
	Server              string     `json:"server"`
	Context             string     `json:"context" doc:"The kubeconfig context that was used"`
	Version             string     `json:"version"`
	UnverifiedTLS       bool       `json:"unverified_tls" doc:"The kubeconfig turned certificate checks off"`
	Healthy             bool       `json:"healthy"`
	Problem             Problem    `json:"problem,omitempty"`
	ProblemDetail       string     `json:"problem_detail,omitempty"`
	CheckedAt           time.Time  `json:"checked_at"`
	CredentialExpiresAt *time.Time `json:"credential_expires_at"`
	ForeignBindings     int        `json:"foreign_bindings" doc:"How many bindings made by others name this workspace's subjects"`
	CreatedAt           time.Time  `json:"created_at"`
	DeletedAt           *time.Time `json:"deleted_at,omitempty" doc:"Set while a deleted cluster's bindings wait to be pruned"`

	Namespaces []string `json:"-"`
}

func fromRow(row clustersql.ListRow) Cluster {
	return Cluster{
		ID: row.ID, Name: row.Name, Server: row.Server, Context: row.Context, Version: row.Version,
		UnverifiedTLS: row.UnverifiedTls, Healthy: row.Problem == "", Problem: Problem(row.Problem),
		ProblemDetail: row.ProblemDetail, CheckedAt: row.CheckedAt, CredentialExpiresAt: row.CredentialExpiresAt,
		ForeignBindings: int(row.ForeignBindings), CreatedAt: row.CreatedAt,
		DeletedAt: row.DeletedAt, Namespaces: row.Namespaces,
	}
}

// List gives admins and auditors the clusters by name, and apart from them those that are deleted
// but whose bindings could not be pruned yet.
func (s *Service) List(ctx context.Context, by actor.Actor) (present, leaving []Cluster, err error) {
	if err := by.MayOversee(); err != nil {
		return nil, nil, err
	}
	rows, err := clustersql.New(s.DB).List(ctx, by.TenantID, nil)
	present, leaving = []Cluster{}, []Cluster{}
	for _, c := range paging.Map(rows, fromRow) {
		if c.DeletedAt == nil {
			present = append(present, c)
		} else {
			leaving = append(leaving, c)
		}
	}
	return present, leaving, err
}

// Names gives anyone in the workspace its clusters' names, as their kubeconfig does.
func (s *Service) Names(ctx context.Context, by actor.Actor) ([]string, error) {
	return clustersql.New(s.DB).Names(ctx, by.TenantID)
}

// EverNamed gives admins and auditors the names of present and deleted clusters, for reading history.
func (s *Service) EverNamed(ctx context.Context, by actor.Actor) ([]string, error) {
	if err := by.MayOversee(); err != nil {
		return nil, err
	}
	return clustersql.New(s.DB).EverNamed(ctx, by.TenantID)
}

// Get gives admins and auditors one cluster, and the foreign bindings found in it.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Cluster, []binding.Foreign, error) {
	if err := by.MayOversee(); err != nil {
		return Cluster{}, nil, err
	}
	found, err := get(ctx, s.DB, by.TenantID, id)
	if err != nil {
		return Cluster{}, nil, err
	}
	foreign, err := s.Bindings.Foreign(ctx, id)
	return found, foreign, err
}

func get(ctx context.Context, db clustersql.DBTX, tenantID, id uuid.UUID) (Cluster, error) {
	rows, err := clustersql.New(db).List(ctx, tenantID, &id)
	if err != nil {
		return Cluster{}, err
	}
	if len(rows) == 0 || rows[0].DeletedAt != nil {
		return Cluster{}, fault.ErrNotFound
	}
	return fromRow(rows[0]), nil
}
