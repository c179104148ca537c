// Package cluster registers clusters, keeps Curfew's credential for each and watches their health.
package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

// Service keeps the clusters.
type Service struct {
	DB         *postgres.DB
	Conns      *upstream.Pool
	Bindings   *binding.Service
	Connectors Connectors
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
	UnreachableSince    *time.Time `json:"unreachable_since,omitempty"`

	Connection   Connection         `json:"connection" enum:"direct,connector"`
	Connectors   []tunnel.Connector `json:"connectors"`
	Ceiling      *ceiling.Ceiling   `json:"ceiling" doc:"null for a direct cluster, and until a connector has connected"`
	TokenWaiting bool               `json:"connector_token_waiting,omitempty" doc:"A new connector token has not connected yet"`
	RefusalText  string             `json:"connector_refusal,omitempty" doc:"Why the last connector that called was turned away"`

	Labels              map[string]string `json:"labels"`
	ProtectedNamespaces []string          `json:"protected_namespaces"`

	Refusal    *fault.Error `json:"-"`
	Namespaces []string     `json:"-"`
}

// Trouble says what is wrong with a cluster that is not healthy.
func (c Cluster) Trouble() *fault.Error {
	return c.Problem.Fault(c.Connection, c.Context, c.ProblemDetail)
}

func fromRow(row clustersql.ListRow, connectors []tunnel.Connector) (c Cluster, err error) {
	c = Cluster{
		ID: row.ID, Name: row.Name, Server: row.Server, Context: row.Context, Version: row.Version,
		UnverifiedTLS: row.UnverifiedTls, Problem: Problem(row.Problem), UnreachableSince: row.DownSince,
		ProblemDetail: row.ProblemDetail, CheckedAt: row.CheckedAt, CredentialExpiresAt: row.CredentialExpiresAt,
		ForeignBindings: int(row.ForeignBindings), CreatedAt: row.CreatedAt, DeletedAt: row.DeletedAt,
		Namespaces: row.Namespaces, Connection: Direct, TokenWaiting: row.TokenWaiting,
		Connectors: append([]tunnel.Connector{}, connectors...),
	}
	c.ProtectedNamespaces = row.Protected
	if err := json.Unmarshal(row.Labels, &c.Labels); err != nil {
		return c, fmt.Errorf("read the labels of cluster %s: %w", row.ID, err)
	}
	if row.ThroughConnector {
		c.Connection = ViaConnector
		if len(connectors) == 0 { // which need not wait for the next check
			c.Problem, c.ProblemDetail = ConnectorAway, ""
		}
	}
	c.Healthy = c.Problem == ""
	c.Refusal, err = readRefusal(row.ConnectorRefusal)
	if err != nil {
		return c, err
	} else if c.Refusal != nil {
		c.RefusalText = c.Refusal.In(locales.English)
	}
	if row.Ceiling != nil {
		c.Ceiling = new(ceiling.Ceiling)
		*c.Ceiling, err = ceiling.Read(row.Ceiling)
	}
	return c, err
}

// list reads a workspace's clusters, or with id just that one.
func list(ctx context.Context, db clustersql.DBTX, tenantID uuid.UUID, id *uuid.UUID) ([]Cluster, error) {
	rows, err := clustersql.New(db).List(ctx, tenantID, id)
	if err != nil {
		return nil, err
	}
	present, err := tunnel.Present(ctx, db, paging.Map(rows, func(row clustersql.ListRow) uuid.UUID { return row.ID })...)
	clusters := make([]Cluster, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		clusters[i], err = fromRow(rows[i], present[rows[i].ID])
	}
	return clusters, err
}

// List gives admins and auditors the clusters by name, and apart from them those that are deleted
// but whose bindings could not be pruned yet.
func (s *Service) List(ctx context.Context, by actor.Actor) (present, leaving []Cluster, err error) {
	if err := by.MayReadAll(); err != nil {
		return nil, nil, err
	}
	all, err := list(ctx, s.DB, by.TenantID, nil)
	present, leaving = []Cluster{}, []Cluster{}
	for _, c := range all {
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

// Offered gives anyone in the workspace its clusters with only their names and ceilings, so that forms offer what fits.
func (s *Service) Offered(ctx context.Context, by actor.Actor) ([]Cluster, error) {
	rows, err := clustersql.New(s.DB).Ceilings(ctx, by.TenantID)
	offered := make([]Cluster, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		offered[i] = Cluster{Name: rows[i].Name, Ceiling: new(ceiling.Ceiling)}
		*offered[i].Ceiling, err = ceiling.Read(rows[i].Ceiling)
	}
	return offered, err
}

// EverNamed gives admins and auditors the names of present and deleted clusters, for reading history.
func (s *Service) EverNamed(ctx context.Context, by actor.Actor) ([]string, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return clustersql.New(s.DB).EverNamed(ctx, by.TenantID)
}

// Get gives admins and auditors one cluster, and the foreign bindings found in it.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Cluster, []binding.Foreign, error) {
	if err := by.MayReadAll(); err != nil {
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
	rows, err := list(ctx, db, tenantID, &id)
	if err != nil {
		return Cluster{}, err
	}
	if len(rows) == 0 || rows[0].DeletedAt != nil {
		return Cluster{}, fault.ErrNotFound
	}
	return rows[0], nil
}

// Unreachable gives anyone in the workspace the names of the clusters that no call gets to now.
func (s *Service) Unreachable(ctx context.Context, by actor.Actor) (names []string, err error) {
	all, err := list(ctx, s.DB, by.TenantID, nil)
	for _, c := range all {
		if c.DeletedAt == nil && (c.Problem == ConnectorAway || c.UnreachableSince != nil) {
			names = append(names, c.Name)
		}
	}
	return names, err
}
