package configfile

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
	"github.com/curfew/curfew/locales"
)

// Unmanaged is standing access that the workspace has and the file does not hold.
type Unmanaged struct {
	Kind   Kind   `json:"kind" enum:"member,grant,rule,trust,admin,owners"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty" doc:"For people to read"`
}

// sortOutUnnamed removes what the options say of all that the file does not name, and lists the standing access that
// is left. A group, a bot or a role stays while anything else needs it, since that would go with it.
func (p *planner) sortOutUnnamed() {
	unnamed, names := map[Kind][]ref{}, map[uuid.UUID]string{}
	byName := func(a, b ref) int { return strings.Compare(a.name, b.name) }
	for _, it := range slices.SortedFunc(maps.Keys(p.managed), byName) {
		names[p.managed[it]] = it.name
		if !p.named[it] && p.options.prunes() {
			unnamed[it.kind] = append(unnamed[it.kind], it)
		}
	}
	removals := p.removals()
	remove := func(it ref, id uuid.UUID) {
		if found, exists := removals[id]; exists && !p.held[id] && !p.replaced[id] {
			p.replaced[id] = true
			p.add(Entry{}, Delete, it, found.detail, found.do)
		}
	}
	for _, it := range slices.Concat(unnamed[KindGrant], unnamed[KindRule], unnamed[KindMember], unnamed[KindTrust]) {
		remove(it, p.managed[it])
		p.release(it)
	}
	for _, found := range p.standing() {
		it := ref{found.kind, cmp.Or(names[found.id], found.name)}
		switch {
		case p.held[found.id] || p.replaced[found.id]:
		case p.options.Strict:
			remove(it, found.id)
		default:
			p.unmanaged = append(p.unmanaged, Unmanaged{it.kind, it.name, removals[found.id].detail})
		}
	}
	p.sortOutOwners()
	for _, it := range unnamed[KindPerson] {
		p.dropPerson(it)
	}
	needed := p.needed()
	for _, it := range slices.Concat(unnamed[KindGroup], unnamed[KindBot], unnamed[KindRole], unnamed[KindCluster]) {
		if needed[p.managed[it]] && it.kind != KindCluster {
			p.warn("config.still_needed", locales.Args{Name: string(it.kind) + " " + it.name})
			continue
		}
		remove(it, p.managed[it])
		p.release(it)
	}
	p.sortOutAccounts(needed, remove)
}

type standingAccess struct {
	ref
	id uuid.UUID
}

// standing leaves out what was requested, and what a schedule, SCIM or sign-on keeps.
func (p *planner) standing() (all []standingAccess) {
	groupNames := map[uuid.UUID]string{}
	for _, g := range p.groups {
		groupNames[g.ID] = input.Fold(g.Name)
	}
	for _, g := range p.grants {
		if !g.Requested {
			all = append(all, standingAccess{ref{KindGrant, exportedName(g.ID, g.GroupName+g.Account, g.Role)}, g.ID})
		}
	}
	for _, r := range p.rules {
		all = append(all, standingAccess{ref{KindRule, exportedName(r.ID, r.GroupName, r.Role)}, r.ID})
	}
	for _, m := range p.memberships {
		if m.Standing {
			all = append(all, standingAccess{ref{KindMember, groupNames[m.GroupID] + "/" + m.Handle}, m.ID})
		}
	}
	byID := func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }
	for _, id := range slices.SortedFunc(maps.Keys(p.trusts), byID) {
		all = append(all, standingAccess{ref{KindTrust, exportedName(id, p.trustOf(p.trusts[id]).Bot, "trust")}, id})
	}
	return all
}

// mustStay reports whether an account is the caller's or the last admin's, which no file takes away in passing.
func (p *planner) mustStay(a configfilesql.AccountsRow) bool {
	return a.ID == p.by.ID || isWorkingAdmin(a) && p.admins == 1
}

// dropPerson disables someone whom the file no longer lists, or withdraws their invitation.
func (p *planner) dropPerson(it ref) {
	person, exists := p.accounts[p.managed[it]]
	sent, invited := p.invitations[person.Handle]
	switch {
	case !exists || p.held[person.ID]:
	case person.Pending && invited:
		p.withdraw(Entry{}, it, sent)
	case person.Pending || person.Disabled:
	case p.mustStay(person):
		p.warn("config.must_stay", locales.Args{Name: person.Handle})
		return
	default:
		if isWorkingAdmin(person) {
			p.admins--
		}
		p.replaced[person.ID] = true
		p.add(Entry{}, Delete, it, "is disabled", func(ctx context.Context) error {
			_, err := p.Accounts.Update(ctx, p.by, p.now, person.ID, account.Changes{Disabled: new(true)})
			return err
		})
	}
	p.release(it)
}

// sortOutAccounts deals with the admins whom the file does not make admins, and with the accounts that wait for
// someone whom nothing names any more.
func (p *planner) sortOutAccounts(needed map[uuid.UUID]bool, remove func(ref, uuid.UUID)) {
	byHandle := func(a, b configfilesql.AccountsRow) int { return strings.Compare(a.Handle, b.Handle) }
	for _, a := range slices.SortedFunc(maps.Values(p.accounts), byHandle) {
		if planned, changed := p.changed[p.ids[anyAccount][a.Handle]]; changed && !a.Pending {
			a = planned // such as an admin whom the file enables
		}
		switch {
		case a.Pending && p.options.prunes() && !needed[a.ID]:
			remove(ref{KindPerson, a.Handle}, a.ID)
		case actor.Role(a.Role) != actor.Admin || a.Disabled || p.statedRoles[a.ID] || p.replaced[a.ID]:
		case p.options.Strict && !p.mustStay(a):
			if isWorkingAdmin(a) {
				p.admins--
			}
			p.add(Entry{}, Delete, ref{KindAdmin, a.Handle}, "becomes a member", func(ctx context.Context) error {
				_, err := p.Accounts.Update(ctx, p.by, p.now, a.ID, account.Changes{Role: new(string(actor.Member))})
				return err
			})
		default:
			if p.options.Strict {
				p.warn("config.must_stay", locales.Args{Name: a.Handle})
			}
			p.unmanaged = append(p.unmanaged, Unmanaged{Kind: KindAdmin, Name: a.Handle})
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
		source := group.Source(m.Source)
		if source != group.ByFile && source != group.ByAdmin {
			continue
		}
		all[m.ID] = removal{do: func(ctx context.Context) error {
			return p.DB.Tx(ctx, func(tx pgx.Tx) error {
				return group.RemoveInTx(ctx, tx, p.by, p.now, source, m.GroupID, m.AccountID)
			})
		}}
	}
	for id, t := range p.trusts {
		all[id] = removal{p.trustOf(t).describe(), func(ctx context.Context) error {
			return p.Trusts.Delete(ctx, p.by, p.now, t.AccountID, id)
		}}
	}
	for _, g := range p.groups {
		if !g.Provisioned {
			byID(g.ID, "", p.Groups.Delete)
		}
	}
	for id := range p.accounts {
		if id != p.by.ID {
			byID(id, "", p.Accounts.Delete)
		}
	}
	for _, r := range p.roles {
		if !r.BuiltIn {
			byID(r.ID, "", p.Roles.Delete)
		}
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
