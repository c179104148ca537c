package review

import (
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
)

// The terms of a rule that a proposal puts in place of a standing role.
const (
	ruleAtOnce = 2 * time.Hour
	rulePerDay = 8 * time.Hour
)

// Proposal is the smaller access that would have been enough.
type Proposal struct {
	Role       string    `json:"role"`
	Namespaces []string  `json:"namespaces" doc:"Only * for the whole cluster"`
	OnDemand   *OnDemand `json:"on_demand,omitempty"`
}

// OnDemand is a rule that gives the rest at once.
type OnDemand struct {
	Role           string `json:"role"`
	WouldHaveAsked int    `json:"would_have_asked" doc:"How often the group would have taken it, never waiting"`
}

// Scope is the proposal's namespaces as a grant has them.
func (p *Proposal) Scope() string { return strings.Join(p.Namespaces, ", ") }

func (p *Proposal) String() string {
	if p == nil {
		return ""
	} else if p.OnDemand != nil {
		return p.Role + " on " + p.Scope() + ", and " + p.OnDemand.Role + " by a rule"
	}
	return p.Role + " on " + p.Scope()
}

// call is a kind of call that one account was allowed under a grant.
type call struct {
	upstream.Request
	account string
	cluster grant.Labelled
	minutes []time.Time // when, for a call that may be more than viewing
}

// authorizer says whether a ClusterRole allows a call, or false if its cluster cannot say.
type authorizer func(clusterRole string, c call) bool

// history is a grant and how it was used.
type history struct {
	grant  grant.Grant
	calls  []call
	fleet  grant.Fleet
	roles  []role.Role // from the least
	allows authorizer
}

// propose gives the least role that allows every call, and a proposal if anything can be taken away.
func (h history) propose() (leastRole string, proposal *Proposal) {
	if len(h.calls) == 0 {
		return "", nil
	}
	held := h.grant.Target()
	least, namespaces := role.Role{Name: h.grant.Role, ClusterRole: held.ClusterRole}, h.usedScope()
	for _, candidate := range h.roles {
		if candidate.ClusterRole != held.ClusterRole && h.suffices(candidate, namespaces, h.calls) {
			least = candidate
			break
		}
	}
	if !h.fleet.Covers(held, h.target(least, namespaces)) {
		namespaces = held.Namespace
	}
	proposal = &Proposal{Role: least.Name, Namespaces: scope.Split(namespaces)}
	viewer := slices.IndexFunc(h.roles, func(r role.Role) bool { return r.ClusterRole == binding.View })
	if viewer >= 0 && least.ClusterRole != binding.View {
		if takes := h.replay(h.roles[viewer], namespaces); takes > 0 {
			proposal.Role, proposal.OnDemand = h.roles[viewer].Name, &OnDemand{least.Name, takes}
		}
	}
	if proposal.Role == h.grant.Role && namespaces == held.Namespace {
		return least.Name, nil
	}
	return least.Name, proposal
}

func (h history) target(r role.Role, namespaces string) grant.Target {
	target := h.grant.Target()
	target.ClusterRole, target.Namespace = r.ClusterRole, namespaces
	return target
}

// usedScope names the namespaces of the calls, unless one was in none or the grant names no others.
func (h history) usedScope() string {
	names := slices.Compact(slices.Sorted(slices.Values(paging.Map(h.calls, func(c call) string { return c.Namespace }))))
	used := strings.Join(names, ", ")
	if names[0] == "" || len(names) > scope.MaxEntries || scope.Within(h.grant.Namespace, used, nil) {
		return h.grant.Namespace
	}
	return used
}

// suffices reports whether a role on a scope is within the grant, and allows all of some calls.
func (h history) suffices(r role.Role, namespaces string, calls []call) bool {
	target := h.target(r, namespaces)
	return h.fleet.Covers(h.grant.Target(), target) && !slices.ContainsFunc(calls, func(c call) bool {
		// Whether a binding may be written depends on all that its writer holds.
		escalates := c.APIGroup == rbacv1.GroupName && !c.Reads
		return escalates || target.Bars(c.Request, c.cluster.Protected) ||
			binding.CheckCeiling(c.cluster.Ceiling, target.Need) != nil || !h.allows(r.ClusterRole, c)
	})
}

// replay counts how often a group with only viewer would have taken more under a rule. It gives 0 if anyone would have
// waited, or if a rule is no substitute: it has no end, and a bot does not ask.
func (h history) replay(viewer role.Role, namespaces string) (takes int) {
	if h.grant.GroupID == nil || h.grant.EndsAt != nil || !h.suffices(viewer, namespaces, nil) {
		return 0
	}
	moments := map[string][]time.Time{}
	for _, c := range h.calls {
		if h.suffices(viewer, namespaces, []call{c}) {
			continue
		} else if len(c.minutes) == 0 || actor.IsBot(c.account) {
			return 0
		}
		moments[c.account] = append(moments[c.account], c.minutes...)
	}
	limits := rule.Limits{AtOnce: ruleAtOnce, PerDay: rulePerDay}
	for _, times := range moments {
		var taken []rule.Period
		for _, at := range slices.SortedFunc(slices.Values(times), time.Time.Compare) {
			next := rule.Period{From: at, Until: at.Add(ruleAtOnce)}
			if len(taken) > 0 && at.Before(taken[len(taken)-1].Until) {
				continue
			} else if !limits.Allow(taken[max(0, len(taken)-12):], next) { // no more than twelve fit in a day
				return 0
			}
			taken = append(taken, next)
		}
		takes += len(taken)
	}
	return takes
}
