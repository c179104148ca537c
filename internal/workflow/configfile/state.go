package configfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Kind is a sort of thing that a file names.
type Kind string

// The kinds.
const (
	KindCluster Kind = "cluster"
	KindRole    Kind = "role"
	KindBot     Kind = "bot"
	KindTrust   Kind = "trust"
	KindGroup   Kind = "group"
	KindMember  Kind = "member"
	KindRule    Kind = "rule"
	KindGrant   Kind = "grant"
)

type ref struct {
	kind Kind
	name string
}

type mark struct {
	id   uuid.UUID
	made bool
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
	marks       map[ref]mark

	// Only a plan needs these.
	ceilings  map[uuid.UUID]ceiling.Ceiling // by cluster
	unmatched map[uuid.UUID]rule.Unmatched  // by grant: what rules gave, and the file's labels would take back
}

func (s *Service) load(ctx context.Context, by actor.Actor, now time.Time) (w state, err error) {
	q := configfilesql.New(s.DB)
	var failed [8]error
	w.fleet, failed[0] = grant.LoadFleet(ctx, s.DB, by.TenantID)
	w.roles, failed[1] = s.Roles.List(ctx, by)
	var accounts []configfilesql.AccountsRow
	accounts, failed[2] = q.Accounts(ctx, by.TenantID)
	w.accounts = map[uuid.UUID]configfilesql.AccountsRow{}
	for _, a := range accounts {
		w.accounts[a.ID] = a
	}
	w.groups, failed[3] = q.Groups(ctx, by.TenantID)
	w.memberships, failed[4] = q.Memberships(ctx, by.TenantID)
	w.rules, failed[5] = q.Rules(ctx, by.TenantID)
	w.grants, failed[6] = q.Grants(ctx, by.TenantID, now)
	w.trusts, failed[7] = trust.All(ctx, s.DB, by.TenantID)
	managed, err := q.Managed(ctx, by.TenantID)
	w.marks = map[ref]mark{}
	for _, row := range managed {
		w.marks[ref{Kind(row.Kind), row.Name}] = mark{row.TargetID, row.Made}
	}
	return w, errors.Join(append(failed[:], err)...)
}

// survey reads all that a plan needs.
func (j job) survey(ctx context.Context) (state, error) {
	w, err := j.load(ctx, j.by, j.now)
	if err != nil {
		return w, err
	}
	rows, err := configfilesql.New(j.DB).Ceilings(ctx, j.by.TenantID)
	if err != nil {
		return w, err
	}
	w.ceilings, w.unmatched = map[uuid.UUID]ceiling.Ceiling{}, map[uuid.UUID]rule.Unmatched{}
	for _, row := range rows {
		if w.ceilings[row.ID], err = ceiling.Read(row.Ceiling); err != nil {
			return w, err
		}
	}
	entries := map[string]Cluster{}
	for _, c := range j.file.Clusters {
		entries[input.Fold(c.Name)] = c
	}
	for _, was := range w.fleet {
		if !entries[was.Name].relabels(was) {
			continue
		}
		unmatched, err := rule.UnmatchedBy(ctx, j.DB, j.now, was.ID, was.Labels, entries[was.Name].Labels)
		if err != nil {
			return w, err
		}
		for _, taken := range unmatched {
			w.unmatched[taken.GrantID] = taken
		}
	}
	return w, nil
}

// ManagedIDs tells admins and auditors which of the workspace's things a file names, so that pages can mark them.
func ManagedIDs(ctx context.Context, db configfilesql.DBTX, by actor.Actor) (map[uuid.UUID]bool, error) {
	if err := by.MayOversee(); err != nil {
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
	if row.Cleanup == g.Permanent && !strings.HasPrefix(row.Account, "bot:") { // it is not the default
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

// Export gives admins and auditors the file that the workspace matches. It leaves out what is meant to pass: grants
// that were requested, and memberships that have a term or that single sign-on keeps.
func (s *Service) Export(ctx context.Context, by actor.Actor, now time.Time) ([]byte, error) {
	if err := by.MayOversee(); err != nil {
		return nil, err
	}
	var w state
	if err := s.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		w, err = s.load(ctx, by, now)
		return err
	}); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(w.file(now, s.Trusts.PublicURL)), encoder.Close()); err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	return text.Bytes(), nil
}

func (w state) file(now time.Time, publicURL string) (file File) {
	names := map[uuid.UUID]string{}
	for r, m := range w.marks {
		names[m.id] = r.name
	}
	named := func(id uuid.UUID, holder, role string) Entry {
		holder, _, _ = strings.Cut(strings.TrimPrefix(holder, "bot:"), "@")
		return Entry{Name: cmp.Or(names[id], input.Fold(holder+"-"+role+"-"+id.String()[:8]))}
	}
	for _, c := range w.fleet {
		file.Clusters = append(file.Clusters, Cluster{Entry{Name: c.Name}, c.Labels, c.Protected})
	}
	for _, r := range w.roles {
		if !r.BuiltIn {
			file.Roles = append(file.Roles, Role{Entry{Name: r.Name}, r.ClusterRole})
		}
	}
	for _, a := range w.accounts {
		if actor.Kind(a.Kind) == actor.Bot {
			file.Bots = append(file.Bots, Bot{Entry{Name: a.Name}})
		}
	}
	slices.SortFunc(file.Bots, func(a, b Bot) int { return strings.Compare(a.Name, b.Name) })
	for _, t := range w.trusts {
		entry := w.trustOf(t)
		if entry.Entry = named(t.ID, entry.Bot, string(KindTrust)); t.Audience == publicURL {
			entry.Audience = "" // so that the file suits another install too
		}
		file.Trusts = append(file.Trusts, entry)
	}
	slices.SortFunc(file.Trusts, func(a, b Trust) int { return strings.Compare(a.Name, b.Name) })
	members := map[uuid.UUID][]string{}
	for _, m := range w.memberships {
		if m.Standing {
			members[m.GroupID] = append(members[m.GroupID], m.Handle)
		}
	}
	for _, g := range w.groups {
		file.Groups = append(file.Groups, Group{Entry{Name: g.Name}, members[g.ID]})
	}
	for _, row := range w.rules {
		r := ruleOf(row)
		r.Entry = named(row.ID, r.Group, r.Role)
		file.Rules = append(file.Rules, r)
	}
	for _, row := range w.grants {
		if g := grantOf(row, now); !row.Requested || names[row.ID] != "" {
			g.Entry = named(row.ID, g.Group+g.Account, g.Role)
			file.Grants = append(file.Grants, g)
		}
	}
	return file
}
