// Package sso signs people in through their workspace's OpenID Connect provider, and keeps asking it whether
// they are still there. The view confirmations is how the gateway, sign-ins and agent sessions learn the answer.
package sso

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

var errNotSetUp = fault.New(fault.Conflict, "sso.not_set_up")

// Service keeps the providers and the people who are linked to them.
type Service struct {
	DB      *postgres.DB
	SignIns *signin.Service
	Client  *http.Client // from netguard
	Log     *slog.Logger
}

// Settings are what an admin chooses, the client's secret aside.
type Settings struct {
	Name           string      `json:"name,omitempty" doc:"On the sign-in button; the issuer's host by default"`
	Issuer         string      `json:"issuer"`
	ClientID       string      `json:"client_id"`
	Scopes         []string    `json:"scopes,omitempty" doc:"Instead of those that Curfew picks from what the provider offers"`
	Domains        []string    `json:"domains,omitempty" doc:"Addresses in these join as members without an invitation"`
	TrustAddresses bool        `json:"trust_addresses,omitempty" doc:"Take an address that the provider does not call verified"`
	GroupsClaim    string      `json:"groups_claim,omitempty"`
	Groups         []GroupLink `json:"groups,omitempty"`
	ConfirmHours   int         `json:"confirm_hours,omitempty" doc:"How long access lasts after the provider's last confirmation; 12 by default"`
}

// GroupLink puts those whose groups claim has Value in a group.
type GroupLink struct {
	Value string `json:"value"`
	Group string `json:"group"`
}

// Provider is a workspace's, without its secret.
type Provider struct {
	Settings
	RedirectURL string     `json:"redirect_url"`
	TestedAt    *time.Time `json:"tested_at" doc:"Null until these settings have let an admin in"`
	Required    bool       `json:"required"`
}

// RedirectURL is where a workspace's provider sends browsers back to. Each workspace has its own, so that
// one's provider cannot be handed another's code.
func (s *Service) RedirectURL(slug string) string {
	return s.SignIns.PublicURL + "/sso/" + slug + "/callback"
}

// Get gives admins and auditors the provider, or nil when there is none.
func (s *Service) Get(ctx context.Context, by actor.Actor) (*Provider, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	q := ssosql.New(s.DB)
	row, err := q.Provider(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	links, err := q.GroupLinks(ctx, by.TenantID)
	return &Provider{
		RedirectURL: s.RedirectURL(by.TenantSlug), TestedAt: row.TestedAt, Required: row.RequiredAt != nil,
		Settings: Settings{
			Name: row.Name, Issuer: row.Issuer, ClientID: row.ClientID, Scopes: row.Scopes, Domains: row.Domains,
			TrustAddresses: row.TrustAddresses, GroupsClaim: row.GroupsClaim, ConfirmHours: int(row.ConfirmHours),
			Groups: paging.Map(links, func(l ssosql.GroupLinksRow) GroupLink { return GroupLink{l.Value, l.Name} }),
		},
	}, err
}

// SignInOption is what a sign-in page shows anyone. Name is empty when the workspace has no provider.
type SignInOption struct {
	Name      string
	Required  bool
	Elsewhere bool // it has none, but another workspace has
}

// SignInOption looks a workspace up as signing in does: no slug is the first one.
func (s *Service) SignInOption(ctx context.Context, slug string) (offer SignInOption, err error) {
	_, row, err := s.bySlug(ctx, slug)
	if fault.Is(err, fault.Conflict) {
		offer.Elsewhere, err = ssosql.New(s.DB).AnyProvider(ctx)
		return offer, err
	}
	return SignInOption{Name: row.Name, Required: row.RequiredAt != nil}, err
}

// bySlug does not tell a workspace without a provider from one that does not exist.
func (s *Service) bySlug(
	ctx context.Context, slug string,
) (workspace tenant.Tenant, row ssosql.SsoProvider, err error) {
	workspace, err = tenant.LoadBySlug(ctx, s.DB, slug)
	if err == nil {
		row, err = ssosql.New(s.DB).Provider(ctx, workspace.ID)
	}
	return workspace, row, setUp(err)
}

func setUp(err error) error {
	if postgres.IsMissing(err) || fault.Is(err, fault.NotFound) {
		return errNotSetUp
	}
	return err
}

func window(p ssosql.SsoProvider) time.Duration { return time.Duration(p.ConfirmHours) * time.Hour }

func secretLabel(tenantID uuid.UUID) string { return "sso client secret " + tenantID.String() }

func refreshLabel(accountID uuid.UUID) string { return "sso refresh token " + accountID.String() }
