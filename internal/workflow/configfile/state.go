package configfile

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Kind is a sort of thing that a file names.
type Kind string

// The kinds.
const (
	KindSettings Kind = "settings"
	KindSignOn   Kind = "sign_on_groups"
	KindPerson   Kind = "person"
	KindOwners   Kind = "owners"
	KindAdmin    Kind = "admin"
	KindCluster  Kind = "cluster"
	KindRole     Kind = "role"
	KindBot      Kind = "bot"
	KindTrust    Kind = "trust"
	KindGroup    Kind = "group"
	KindMember   Kind = "member"
	KindRule     Kind = "rule"
	KindGrant    Kind = "grant"
)

type ref struct {
	kind Kind
	name string
}

// state is the workspace as a file sees it.
type state struct {
	fleet       grant.Fleet
	roles       []role.Role
	accounts    map[uuid.UUID]configfilesql.AccountsRow
	groups      []configfilesql.GroupsRow
	memberships []configfilesql.MembershipsRow
	rules       []configfilesql.RulesRow
	grants      []configfilesql.GrantsRow
	trusts      map[uuid.UUID]trust.Trust
	managed     map[ref]uuid.UUID // what earlier files named, and so is the file's to remove
	workspace   tenant.Tenant
	invitations map[string]configfilesql.InvitationsRow // by address
	owners      map[uuid.UUID][]string                  // by group
	mapping     []sso.GroupLink
	mapsGroups  bool

	// Only a plan needs these.
	deleted    []string                      // the addresses of people who were deleted
	namespaces map[uuid.UUID][]string        // by cluster
	ceilings   map[uuid.UUID]ceiling.Ceiling // by cluster
	unmatched  map[uuid.UUID]rule.Unmatched  // by grant: what rules gave, and the file's labels would take back
}

func (s *Service) load(ctx context.Context, by actor.Actor, now time.Time) (stored state, err error) {
	q := configfilesql.New(s.DB)
	var failed [12]error
	stored.fleet, failed[0] = grant.LoadFleet(ctx, s.DB, by.TenantID)
	stored.roles, failed[1] = s.Roles.List(ctx, by)
	var accounts []configfilesql.AccountsRow
	accounts, failed[2] = q.Accounts(ctx, by.TenantID)
	stored.accounts = map[uuid.UUID]configfilesql.AccountsRow{}
	for _, a := range accounts {
		stored.accounts[a.ID] = a
	}
	stored.groups, failed[3] = q.Groups(ctx, by.TenantID)
	stored.memberships, failed[4] = q.Memberships(ctx, by.TenantID)
	stored.rules, failed[5] = q.Rules(ctx, by.TenantID)
	stored.grants, failed[6] = q.Grants(ctx, by.TenantID, now)
	stored.trusts, failed[7] = trust.All(ctx, s.DB, by.TenantID)
	stored.workspace, failed[8] = tenant.Load(ctx, s.DB, by.TenantID)
	stored.mapping, stored.mapsGroups, failed[9] = sso.Mapping(ctx, s.DB, by.TenantID)
	var invitations []configfilesql.InvitationsRow
	invitations, failed[10] = q.Invitations(ctx, by.TenantID, now)
	stored.invitations = map[string]configfilesql.InvitationsRow{}
	for _, invitation := range invitations {
		stored.invitations[invitation.Email] = invitation
	}
	var owners []configfilesql.OwnersRow
	owners, failed[11] = q.Owners(ctx, by.TenantID)
	stored.owners = map[uuid.UUID][]string{}
	for _, owner := range owners {
		stored.owners[owner.GroupID] = append(stored.owners[owner.GroupID], owner.Handle)
	}
	managed, err := q.Managed(ctx, by.TenantID)
	stored.managed = map[ref]uuid.UUID{}
	for _, row := range managed {
		stored.managed[ref{Kind(row.Kind), row.Name}] = row.TargetID
	}
	return stored, errors.Join(append(failed[:], err)...)
}

// loadState reads all that a plan needs.
func (j job) loadState(ctx context.Context) (state, error) {
	stored, err := j.load(ctx, j.by, j.now)
	if err != nil {
		return stored, err
	}
	rows, err := configfilesql.New(j.DB).Ceilings(ctx, j.by.TenantID)
	if err != nil {
		return stored, err
	}
	stored.deleted, err = configfilesql.New(j.DB).Deleted(ctx, j.by.TenantID)
	if err != nil {
		return stored, err
	}
	stored.namespaces = map[uuid.UUID][]string{}
	stored.ceilings, stored.unmatched = map[uuid.UUID]ceiling.Ceiling{}, map[uuid.UUID]rule.Unmatched{}
	for _, row := range rows {
		stored.namespaces[row.ID] = row.Namespaces
		stored.ceilings[row.ID], err = ceiling.Read(row.Ceiling)
		if err != nil {
			return stored, err
		}
	}
	entries := map[string]Cluster{}
	for _, c := range j.file.Clusters {
		entries[input.Fold(c.Name)] = c
	}
	for _, was := range stored.fleet {
		if !entries[was.Name].relabels(was) {
			continue
		}
		unmatched, err := rule.UnmatchedBy(ctx, j.DB, j.now, was.ID, was.Labels, entries[was.Name].Labels)
		if err != nil {
			return stored, err
		}
		for _, taken := range unmatched {
			stored.unmatched[taken.GrantID] = taken
		}
	}
	return stored, nil
}

// ManagedIDs tells admins and auditors which of the workspace's things a file names, so that pages can mark them.
func ManagedIDs(ctx context.Context, db configfilesql.DBTX, by actor.Actor) (map[uuid.UUID]bool, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	ids, err := configfilesql.New(db).ManagedIDs(ctx, by.TenantID)
	managed := make(map[uuid.UUID]bool, len(ids))
	for _, id := range ids {
		managed[id] = true
	}
	return managed, err
}

func ruleOf(row configfilesql.RulesRow) Rule {
	var cleanup *bool
	if !row.Cleanup {
		cleanup = new(false)
	}
	var approvals *int
	if row.Approvals > 1 {
		approvals = new(int(row.Approvals))
	}
	return Rule{
		Cleanup: cleanup, Group: row.GroupName, Access: accessOf(row.Cluster, row.ClusterSelector, row.Role, row.Namespace),
		AtOnce: input.Seconds(row.AtOnceSeconds).String(), PerDay: input.Seconds(row.PerDaySeconds).String(),
		ApproverGroup: row.ApproverGroup, Emergency: row.Emergency, Approvals: approvals,
		AtMost: input.Seconds(row.AtMostSeconds).String(), ReasonPattern: row.ReasonPattern, SlackChannel: row.SlackChannel,
	}
}

func grantOf(row configfilesql.GrantsRow, now time.Time) Grant {
	g := Grant{
		Group: row.GroupName, Account: row.Account,
		Access:    accessOf(row.Cluster, row.ClusterSelector, row.Role, row.Namespace),
		Permanent: row.EndsAt == nil, Reason: row.Reason, cleansUp: row.Cleanup,
	}
	if row.Cleanup == g.Permanent && !actor.IsBot(row.Account) { // it is not the default
		g.Cleanup = new(row.Cleanup)
	}
	if row.WaitsUntil != nil && row.WaitsUntil.After(now) {
		g.StartsAt = row.WaitsUntil.Format(time.RFC3339Nano)
	}
	if row.EndsAt != nil {
		g.EndsAt = row.EndsAt.Format(time.RFC3339Nano)
	}
	return g
}
