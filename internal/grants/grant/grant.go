// Package grant gives an account or a group a role on a cluster until a given time, and keeps the history.
package grant

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service makes, changes and lists grants.
type Service struct {
	DB       *postgres.DB
	Bindings *binding.Service
}

// Status is where a grant stands.
type Status string

// The statuses.
const (
	Scheduled Status = "scheduled"
	Active    Status = "active"
	Ended     Status = "ended"
	Revoked   Status = "revoked"
)

// Statuses lists them for filters.
var Statuses = []Status{Active, Scheduled, Ended, Revoked}

// Over reports whether a grant with this status has ended or was revoked. It then never changes again.
func (s Status) Over() bool { return s == Ended || s == Revoked }

// StatusOf says where a grant stands, or anything else that has a start, an end and a revoke.
func StatusOf(times term.Term, now time.Time) Status {
	switch {
	case times.Live(now):
		return Active
	case !times.Over(now):
		return Scheduled
	case times.RevokedAt.IsZero():
		return Ended
	default:
		return Revoked
	}
}

// Grant is a grant as of some moment.
type Grant struct {
	ID        uuid.UUID      `json:"id"`
	AccountID *uuid.UUID     `json:"account_id" nullable:"true"`
	GroupID   *uuid.UUID     `json:"group_id" nullable:"true"`
	Account   string         `json:"account,omitempty" doc:"The holder's e-mail address, or bot:<name>"`
	Group     string         `json:"group,omitempty"`
	Cluster   string         `json:"cluster" doc:"Its name, or the selector"`
	Role      string         `json:"role"`
	Namespace string         `json:"namespace" doc:"* for the whole cluster, or the list as text"`
	StartsAt  time.Time      `json:"starts_at"`
	EndsAt    *time.Time     `json:"ends_at" doc:"Null for a permanent grant"`
	RevokedAt *time.Time     `json:"revoked_at,omitempty"`
	Status    Status         `json:"status" enum:"scheduled,active,ended,revoked"`
	GivenBack bool           `json:"given_back,omitempty" doc:"It was revoked by its own holder"`
	Reason    string         `json:"reason"`
	GrantedBy string         `json:"granted_by"`
	Binding   *binding.State `json:"binding,omitempty" doc:"Present while an active grant's binding is not in place"`

	ClusterSelector string   `json:"cluster_selector,omitempty"`
	Namespaces      []string `json:"namespaces,omitempty"`
	Clusters        []string `json:"clusters" doc:"The clusters that it reaches now, or did when it stopped"`

	EndsWithMembership bool       `json:"ends_with_membership,omitempty" doc:"The end is that of the holder's membership of the group"`
	JoinsAt            *time.Time `json:"joins_at,omitempty" doc:"While it is scheduled: the start of the holder's membership, if that is later than the grant's"`

	Cleanup    bool     `json:"cleanup" doc:"The credentials and debugging pods that were made under it are deleted when it ends"`
	WillDelete []string `json:"will_delete,omitempty" doc:"In one account's list: which those are so far"`

	Reaches []ReachedCluster `json:"-"`
	// PlaceID and ScopeKey stand for the cluster or selector and for the scope, where these must fit an index.
	PlaceID    uuid.UUID  `json:"-"`
	ScopeKey   string     `json:"-"`
	LastUsedAt *time.Time `json:"last_used_at,omitempty" doc:"In the workspace's list: the last call that could have come under it"`

	ClusterID   uuid.UUID `json:"-"` // zero with a selector
	RoleID      uuid.UUID `json:"-"`
	ClusterRole string    `json:"-"`
	// TargetDeleted is set once its cluster or its role is deleted.
	TargetDeleted bool `json:"-"`

	waitsUntil *time.Time
}

// Holder names the account or the group.
func (g Grant) Holder() string { return g.Account + g.Group }

// Target is what the grant opens.
func (g Grant) Target() Target {
	return Target{
		g.ClusterID, g.ClusterSelector, binding.Need{RoleID: g.RoleID, ClusterRole: g.ClusterRole, Namespace: g.Namespace},
	}
}

// Access is Target by names.
func (g Grant) Access() Access { return Typed(g.Cluster, g.ClusterSelector, g.Role, g.Namespace) }

// load reads a grant with all that it reaches.
func load(ctx context.Context, db grantsql.DBTX, tenantID, id uuid.UUID, now time.Time) (Grant, error) {
	row, err := grantsql.New(db).Get(ctx, tenantID, id)
	if err != nil {
		return Grant{}, fault.Missing(err)
	}
	found := []Grant{fromRow(row, now)}
	err = locate(ctx, db, found)
	return found[0], err
}

func fromRow(row grantsql.NamedGrant, now time.Time) Grant {
	g := Grant{
		ID: row.ID, AccountID: row.AccountID, GroupID: row.GroupID, Account: row.Account, Group: row.GroupName,
		Cluster: row.Cluster, Role: row.Role, Namespace: row.Namespace, StartsAt: row.StartsAt, EndsAt: row.EndsAt,
		RevokedAt: row.RevokedAt, GivenBack: row.GivenBack, TargetDeleted: row.TargetDeleted, waitsUntil: row.WaitsUntil,

		Reason: row.Reason, Cleanup: row.Cleanup, GrantedBy: row.GrantedByHandle,
		RoleID: row.RoleID, ClusterRole: row.ClusterRole, PlaceID: row.PlaceID, ScopeKey: row.ScopeKey,
		ClusterSelector: row.ClusterSelector, Namespaces: scope.Entries(row.Namespace), Clusters: []string{},
	}
	if row.ClusterID != nil {
		g.ClusterID, g.Clusters, g.Reaches = *row.ClusterID, []string{
			row.Cluster,
		}, []ReachedCluster{{ID: *row.ClusterID, Name: row.Cluster}}
	}
	times := g.ForNotice().Term
	g.Status = StatusOf(times, now)
	if g.Status == Scheduled && !times.JoinsAt.IsZero() {
		g.JoinsAt = &times.JoinsAt
	}
	if g.Status == Active && row.BindingProblem != "" {
		g.Binding = &binding.State{Problem: binding.Problem(row.BindingProblem), Detail: row.BindingDetail}
	}
	return g
}

// Event starts an audit event about the grant.
func (g Grant) Event(action audit.Action) audit.Event {
	return audit.Event{Action: action, AccountID: g.AccountID, Cluster: g.Cluster, Details: audit.Details{
		TargetID: &g.ID, Account: g.Account, Group: g.Group, Role: g.Role, Namespace: scope.ForAudit(g.Namespace),
		StartsAt: g.waitsUntil, EndsAt: g.EndsAt,
	}}
}
