package review

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
)

func TestAProposalNeverWidensAndRefusesNoCallUnlessItsRuleGivesIt(t *testing.T) {
	cluster := grant.Labelled{ID: uuid.New(), Name: "prod", Protected: grant.UsuallyProtected()}
	roles := []role.Role{
		{Name: "viewer", ClusterRole: binding.View}, {Name: "operator", ClusterRole: binding.Operator},
		{Name: "developer", ClusterRole: binding.Edit}, {Name: "cluster-admin", ClusterRole: binding.ClusterAdmin},
	}
	verbs, start := []string{"list", "delete", "create", "escalate"}, time.Now()
	rank := func(clusterRole string) int {
		return slices.IndexFunc(roles, func(r role.Role) bool { return r.ClusterRole == clusterRole })
	}
	rbac := func(clusterRole string, c call) bool { return slices.Index(verbs, c.Verb) <= rank(clusterRole) }
	allows := func(target grant.Target, c call) bool {
		return scope.Reaches(target.Namespace, c.Namespace, cluster.Protected) && rbac(target.ClusterRole, c) &&
			!target.ExcludedFrom(c.Request, cluster.Protected)
	}
	proposed := 0
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		held := rapid.SampledFrom(roles).Draw(t, "role")
		h := history{fleet: grant.Fleet{cluster}, roles: roles, allows: rbac, grant: grant.Grant{
			ClusterID: cluster.ID, Role: held.Name, ClusterRole: held.ClusterRole, GroupID: &cluster.ID,
			Namespace: pick("*", "**", "pay-*", "pay-api", "pay-api, kube-system"),
		}}
		for range rapid.IntRange(0, 8).Draw(t, "calls") {
			c := call{upstream.RequestFromReview(authorizationv1.ResourceAttributes{
				Verb: pick(verbs...), Resource: "pods", Namespace: pick("", "pay-api", "pay-web", "kube-system"),
			}), pick("ana", "bo", "bot:ci"), cluster, []time.Time{
				start.Add(time.Duration(rapid.IntRange(0, 30).Draw(t, "hour")) * time.Hour),
			}}
			if allows(h.grant.Target(), c) {
				h.calls = append(h.calls, c)
			}
		}
		_, proposal := h.propose()
		if proposal == nil {
			return
		}
		proposed++
		named := func(name string) grant.Target {
			return h.target(roles[slices.IndexFunc(roles, func(r role.Role) bool { return r.Name == name })], proposal.Scope())
		}
		standing, most := named(proposal.Role), named(proposal.Role)
		if proposal.OnDemand != nil {
			most = named(proposal.OnDemand.Role)
		}
		if !h.fleet.Covers(h.grant.Target(), standing) || !h.fleet.Covers(h.grant.Target(), most) {
			t.Fatalf("%s is wider than %+v", proposal, h.grant.Target())
		}
		for _, c := range h.calls {
			if !allows(standing, c) && (!allows(most, c) || c.account == "bot:ci") {
				t.Fatalf("%s refuses %+v", proposal, c)
			}
		}
	})
	if proposed == 0 {
		t.Error("nothing was ever proposed")
	}
}
