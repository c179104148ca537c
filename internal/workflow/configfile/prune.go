package configfile

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// prune removes what a file made and this one does not name, and forgets the rest of what it does not name. A group, a
// bot or a role stays while anything else needs it, since that would go with it.
func (r *run) prune() {
	unnamed := slices.SortedFunc(maps.Keys(r.marks), func(a, b ref) int { return strings.Compare(a.name, b.name) })
	unnamed = slices.DeleteFunc(unnamed, func(it ref) bool { return r.named[it] })
	for _, kind := range []Kind{KindGrant, KindRule, KindMember, KindTrust, KindGroup, KindBot, KindRole, KindCluster} {
		for _, it := range unnamed {
			if it.kind == kind && r.failure == nil && (!r.marks[it].made || r.remove(it, r.marks[it].id)) {
				r.release(it)
			}
		}
	}
}

// remove reports whether the thing is gone. Someone may have removed it already.
func (r *run) remove(it ref, id uuid.UUID) bool {
	switch it.kind {
	case KindGrant:
		if at := slices.IndexFunc(r.grants, func(g configfilesql.GrantsRow) bool { return g.ID == id }); at >= 0 {
			return r.removed(it, grantOf(r.grants[at], r.now).describe(), r.Grants.Revoke(r.ctx, r.by, r.now, id))
		}
	case KindRule:
		if at := slices.IndexFunc(r.rules, func(one configfilesql.RulesRow) bool { return one.ID == id }); at >= 0 {
			return r.removed(it, ruleOf(r.rules[at]).describe(), r.Rules.Delete(r.ctx, r.by, r.now, id))
		}
	case KindMember:
		if at := slices.IndexFunc(r.memberships, func(m configfilesql.MembershipsRow) bool { return m.ID == id }); at >= 0 {
			return r.removed(it, "", r.Groups.Remove(r.ctx, r.by, r.now, r.memberships[at].GroupID, r.memberships[at].AccountID))
		}
	case KindTrust:
		if t, exists := r.trusts[id]; exists {
			return r.removed(it, r.trustOf(t).describe(), r.Trusts.Delete(r.ctx, r.by, r.now, t.AccountID, id))
		}
	default:
		var used bool
		if used, r.failure = configfilesql.New(r.DB).InUse(r.ctx, r.by.TenantID, id, r.now); used || r.failure != nil {
			return false
		}
		remove := map[Kind]func(context.Context, actor.Actor, time.Time, uuid.UUID) error{
			KindGroup: r.Groups.Delete, KindBot: r.Accounts.Delete, KindRole: r.Roles.Delete,
		}[it.kind]
		return r.removed(it, "", remove(r.ctx, r.by, r.now, id))
	}
	return true
}

func (r *run) removed(it ref, detail string, err error) bool {
	if err == nil {
		r.changed(Delete, it, detail)
	} else if !fault.Is(err, fault.NotFound) {
		r.failure = err
	}
	return r.failure == nil
}

func (r *run) release(it ref) {
	if delete(r.marks, it); r.failure == nil {
		r.failure = configfilesql.New(r.DB).Release(r.ctx, r.by.TenantID, string(it.kind), it.name)
	}
}
