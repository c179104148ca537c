package configfile

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/group"
)

// pruneUnnamed removes what a file made and this one does not name, and forgets the rest of what it does not name. A
// group, a bot or a role stays while anything else needs it, since that would go with it.
func (p *planner) pruneUnnamed() {
	unnamed := map[Kind][]ref{}
	byName := func(a, b ref) int { return strings.Compare(a.name, b.name) }
	for _, it := range slices.SortedFunc(maps.Keys(p.marks), byName) {
		if !p.named[it] {
			unnamed[it.kind] = append(unnamed[it.kind], it)
		}
	}
	removals := p.removals()
	remove := func(it ref) {
		if found, exists := removals[p.marks[it].id]; exists && p.marks[it].made {
			p.replaced[p.marks[it].id] = true
			p.add(Entry{}, Delete, it, found.detail, found.do)
		}
		p.release(it)
	}
	for _, it := range slices.Concat(unnamed[KindGrant], unnamed[KindRule], unnamed[KindMember], unnamed[KindTrust]) {
		remove(it)
	}
	needed := p.needed()
	for _, it := range slices.Concat(unnamed[KindGroup], unnamed[KindBot], unnamed[KindRole], unnamed[KindCluster]) {
		if !p.marks[it].made || !needed[p.marks[it].id] {
			remove(it)
		}
	}
}

type removal struct {
	detail string
	do     func(context.Context) error
}

// removals says how to remove each thing that exists, by its id.
func (p *planner) removals() map[uuid.UUID]removal {
	all := map[uuid.UUID]removal{}
	byID := func(id uuid.UUID, detail string, action func(context.Context, actor.Actor, time.Time, uuid.UUID) error) {
		all[id] = removal{detail, func(ctx context.Context) error { return action(ctx, p.by, p.now, id) }}
	}
	for _, g := range p.grants {
		byID(g.ID, grantOf(g, p.now).describe(), p.Grants.Revoke)
	}
	for _, r := range p.rules {
		byID(r.ID, ruleOf(r).describe(), p.Rules.Delete)
	}
	for _, m := range p.memberships {
		if group.Source(m.Source) != group.ByFile {
			continue
		}
		all[m.ID] = removal{do: func(ctx context.Context) error {
			return p.DB.Tx(ctx, func(tx pgx.Tx) error {
				return group.RemoveInTx(ctx, tx, p.by, p.now, group.ByFile, m.GroupID, m.AccountID)
			})
		}}
	}
	for id, t := range p.trusts {
		all[id] = removal{p.trustOf(t).describe(), func(ctx context.Context) error {
			return p.Trusts.Delete(ctx, p.by, p.now, t.AccountID, id)
		}}
	}
	for _, g := range p.groups {
		byID(g.ID, "", p.Groups.Delete)
	}
	for id := range p.accounts {
		byID(id, "", p.Accounts.Delete)
	}
	for _, r := range p.roles {
		byID(r.ID, "", p.Roles.Delete)
	}
	return all
}

// needed gives the groups, accounts and roles that the file refers to, or something that stays in the workspace does.
func (p *planner) needed() map[uuid.UUID]bool {
	needed := maps.Clone(p.mentioned)
	note := func(user uuid.UUID, used ...*uuid.UUID) {
		for _, id := range used {
			if id != nil && !p.replaced[user] {
				needed[*id] = true
			}
		}
	}
	for _, g := range p.grants {
		note(g.ID, g.AccountID, g.GroupID, &g.RoleID)
	}
	for _, r := range p.rules {
		note(r.ID, &r.GroupID, r.ApproverGroupID, &r.RoleID)
	}
	for _, m := range p.memberships {
		note(m.ID, &m.GroupID, &m.AccountID)
	}
	for _, t := range p.trusts {
		note(t.ID, &t.AccountID)
	}
	return needed
}
