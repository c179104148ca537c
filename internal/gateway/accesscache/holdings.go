package accesscache

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/gateway/accesscache/accesscachesql"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
)

// Holdings are what an account holds on one cluster. It is shared: do not change it.
type Holdings struct {
	Actor    actor.Actor
	User     string // the name to impersonate
	Disabled bool
	Cluster  Cluster
	// Confirmation is how long the identity provider's word holds; zero if the account does not depend on one.
	Confirmation notice.Confirmation
	// ShellNotices is the workspace's setting.
	ShellNotices bool
	// ShellRecording is another.
	ShellRecording recording.Mode
	// Grants are those that are not over, those that stopped in the last day, and the last that stopped before.
	Grants []Grant
}

// Cluster is what the gateway needs to know of one.
type Cluster struct {
	ID                uuid.UUID
	Name              string
	CredentialVersion int32
	Deleted           bool
	Withheld          bool // a check found that it does not see who calls, or that it is another cluster
}

// Grant is one that the account holds or held, directly or through a group.
type Grant struct {
	notice.Grant
	ClusterRole string
	Cleanup     bool
	Group       string // the group to impersonate while it is live
}

// Holdings looks up an account and a cluster of the same workspace.
func (c *Cache) Holdings(ctx context.Context, now time.Time, accountID, clusterID uuid.UUID) (*Holdings, error) {
	if err := c.CheckFresh(ctx); err != nil {
		return nil, err
	}
	var holdings *Holdings
	c.mu.RLock()
	if entry := c.accounts[accountID]; entry != nil {
		holdings = entry.holdings[clusterID]
	}
	generation := c.generation
	c.mu.RUnlock()
	if holdings != nil {
		return holdings, nil
	}
	key := loadKey{generation: generation, accountID: accountID, clusterID: clusterID}
	return shared(ctx, c, key, func(ctx context.Context) (*Holdings, error) {
		holdings, err := c.loadHoldings(ctx, now, accountID, clusterID)
		if err == nil {
			c.keep(generation, holdings.Actor.TenantID, accountID, func(entry *accountEntry) {
				entry.holdings[clusterID] = holdings
			})
		}
		return holdings, err
	})
}

func (c *Cache) loadHoldings(ctx context.Context, now time.Time, accountID, clusterID uuid.UUID) (*Holdings, error) {
	q := accesscachesql.New(c.db)
	holder, err := q.Holder(ctx, accountID, clusterID)
	if err != nil {
		return nil, unknownIfMissing(err)
	}
	rows, err := q.Grants(ctx, accountID, clusterID, now.Add(-notice.LapseMemory))
	if err != nil {
		return nil, err
	}
	holdings := &Holdings{
		Actor: actor.Actor{
			TenantID: holder.TenantID, TenantSlug: holder.Slug, ID: accountID,
			Kind: actor.Kind(holder.Kind), Role: actor.Role(holder.Role), Handle: holder.Handle,
		},
		User: binding.User(holder.Slug, holder.Handle), Disabled: holder.DisabledAt != nil, ShellNotices: holder.ShellNotices,
		ShellRecording: recording.Mode(holder.ShellRecording),
		Confirmation:   notice.Confirmation{WarnFrom: orZero(holder.ConfirmFrom), End: orZero(holder.ConfirmedUntil)},
		Cluster: Cluster{
			ID: clusterID, Name: holder.Cluster, CredentialVersion: holder.CredentialVersion, Deleted: holder.DeletedAt != nil,
			Withheld: holder.Withheld,
		},
	}
	for _, row := range rows {
		g := notice.Grant{Term: term.Of(row.StartsAt, row.WaitsUntil, row.EndsAt, row.RevokedAt)}
		if row.LeftAt != nil && (row.RevokedAt == nil || row.LeftAt.Before(g.RevokedAt)) {
			g.RevokedAt, g.Unmatched = *row.LeftAt, true
		}
		g.ID, g.Cluster, g.Role, g.Scope = row.GrantID, holder.Cluster, row.Role, row.Namespace
		g.Selector, g.Protected, g.Reached = row.ClusterSelector, holder.Protected, row.Reached
		g.GivenBack, g.Deletes = row.GivenBack, row.Deletes
		holdings.Grants = append(holdings.Grants, Grant{
			Grant: g, ClusterRole: row.ClusterRole, Cleanup: row.Cleanup,
			Group: binding.Group(clusterID, row.RoleID, row.Namespace),
		})
	}
	return holdings, nil
}

func orZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// Need is the grant's role and scope.
func (g Grant) Need() binding.Need {
	return binding.Need{ClusterRole: g.ClusterRole, Namespace: g.Scope}
}

// Applies reports whether the grant could be what allows a request.
func (g Grant) Applies(q upstream.Request) bool {
	return g.Reaches(q.Namespace) && !g.Need().ExcludedFrom(q, g.Protected)
}

// GroupFor is the group to send with a request. A grant that is withheld from it gets a group that nothing binds.
func (g Grant) GroupFor(q upstream.Request) string {
	if g.Need().ExcludedFrom(q, g.Protected) {
		return g.Group + ".protected"
	}
	return g.Group
}
