// Package endpoint keeps the API keys of a workspace's knowledge MCP server, checks them, and counts their calls.
package endpoint

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/endpoint/endpointsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service manages endpoints and reports their use.
type Service struct {
	DB        *postgres.DB
	PublicURL string
}

// Status says whether an endpoint's key is accepted.
type Status string

// A disabled endpoint keeps its key, which works again once it is active.
const (
	Active   Status = "active"
	Disabled Status = "disabled"
	deleted  Status = "deleted"
)

// Endpoint is a named API key.
type Endpoint struct {
	ID           uuid.UUID  `json:"id"`
	TenantID     uuid.UUID  `json:"tenant_id"`
	Name         string     `json:"name"`
	Description  string     `json:"description"`
	KeyPrefix    string     `json:"api_key_prefix"`
	Hosted       bool       `json:"hosted"`
	Status       Status     `json:"status" enum:"active,disabled"`
	TotalQueries int64      `json:"total_queries"`
	LastUsedAt   *time.Time `json:"last_used_at,omitempty"`
	CreatedAt    time.Time  `json:"created_at"`
	URL          string     `json:"endpoint_url"`
}

// URL is where the actor's workspace serves its knowledge.
func (s *Service) URL(by actor.Actor) string { return s.PublicURL + "/mcp/" + by.TenantSlug }

func (s *Service) endpointOf(by actor.Actor, row endpointsql.Endpoint) Endpoint {
	return Endpoint{
		ID: row.ID, TenantID: row.TenantID, Name: row.Name, Description: row.Description,
		KeyPrefix: row.KeyPrefix, Hosted: true,
		Status: Status(row.Status), TotalQueries: row.TotalQueries,
		LastUsedAt: row.LastUsedAt, CreatedAt: row.CreatedAt, URL: s.URL(by),
	}
}

// List gives them oldest first, to admins and auditors.
func (s *Service) List(ctx context.Context, by actor.Actor) ([]Endpoint, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := endpointsql.New(s.DB).List(ctx, by.TenantID)
	return paging.Map(rows, func(row endpointsql.Endpoint) Endpoint { return s.endpointOf(by, row) }), err
}

// Get gives one to admins and auditors. It fails with NotFound.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Endpoint, error) {
	if err := by.MayReadAll(); err != nil {
		return Endpoint{}, err
	}
	row, err := endpointsql.New(s.DB).Get(ctx, by.TenantID, id)
	return s.endpointOf(by, row), fault.Missing(err)
}

// KeyedBy gives admins and auditors the endpoints whose present key an account made, and so has seen.
func (s *Service) KeyedBy(ctx context.Context, by actor.Actor, accountID uuid.UUID) ([]Endpoint, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := endpointsql.New(s.DB).WithKeyFrom(ctx, by.TenantID, &accountID)
	return paging.Map(rows, func(row endpointsql.Endpoint) Endpoint { return s.endpointOf(by, row) }), err
}
