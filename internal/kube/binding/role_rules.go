package binding

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// roleMemory is how long a ClusterRole's rules serve for advice. Nothing is ever allowed by them.
const roleMemory = 30 * time.Second

type roleKey struct {
	clusterID uuid.UUID
	name      string
}

type seenRole struct {
	rules []rbacv1.PolicyRule
	at    time.Time
}

// Allowing gives the indexes of the needs that lie within the cluster's ceiling and allow all of some
// calls. The one that allows the least besides comes first. There are none if the cluster does not say.
func (s *Service) Allowing(
	ctx context.Context, clusterID uuid.UUID, needs []Need, calls ...upstream.Request,
) (indexes []int, err error) {
	cluster, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return nil, err
	}
	breadths := make([]int, len(needs))
	for i, need := range needs {
		if !cluster.fits(need) {
			continue
		}
		rules := s.rulesOf(ctx, conn, roleKey{clusterID, need.ClusterRole})
		refuses := func(call upstream.Request) bool {
			return need.Bars(call, cluster.Protected) || !Rules(rules).Allow(call)
		}
		if !slices.ContainsFunc(calls, refuses) {
			indexes, breadths[i] = append(indexes, i), breadth(rules)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(breadths[a], breadths[b]) })
	return indexes, nil
}

// Bars reports whether the gateway keeps a call from a need, whatever its ClusterRole allows.
func (n Need) Bars(call upstream.Request, protected []string) bool {
	call.Excluded = scope.Excludable(protected)
	return n.ExcludedFrom(call, protected) || call.MintsToken() && !n.MintsTokens()
}

func (s *Service) rulesOf(ctx context.Context, conn *upstream.Conn, key roleKey) []rbacv1.PolicyRule {
	if seen, known := s.roles.Load(key); known && time.Since(seen.(seenRole).at) < roleMemory {
		return seen.(seenRole).rules
	}
	role, err := clusterRole(ctx, conn, key.name)
	if !errors.Is(err, context.Canceled) { // a cluster that is down is not waited for again either
		s.roles.Store(key, seenRole{role.Rules, time.Now()})
	}
	return role.Rules
}

func allows(rule rbacv1.PolicyRule, call upstream.Request) bool {
	resources := []string{path.Join(call.Resource, call.Subresource)}
	if call.Subresource != "" {
		resources = append(resources, "*/"+call.Subresource)
	}
	return has(rule.Verbs, call.Verb) && has(rule.APIGroups, call.APIGroup) && has(rule.Resources, resources...) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, call.Name))
}

// has reports whether one of a rule's lists holds any of some values.
func has(values []string, wanted ...string) bool {
	return slices.ContainsFunc(values, func(v string) bool { return v == "*" || slices.Contains(wanted, v) })
}

// breadth counts what some rules allow, taking a wildcard for more than any list.
func breadth(rules []rbacv1.PolicyRule) (sum int) {
	size := func(values []string) int {
		if slices.Contains(values, "*") {
			return 1000
		}
		return len(values)
	}
	for _, rule := range rules {
		sum += size(rule.Verbs) * size(rule.APIGroups) * size(rule.Resources)
	}
	return sum
}

// Lacks reports whether a cluster says that it has no such ClusterRole.
func (s *Service) Lacks(ctx context.Context, clusterID uuid.UUID, name string) bool {
	_, conn, err := s.open(ctx, clusterID)
	if err == nil {
		_, err = clusterRole(ctx, conn, name)
	}
	return apierrors.IsNotFound(err)
}

// Rules are a ClusterRole's. They serve for advice, and nothing is ever allowed by them.
type Rules []rbacv1.PolicyRule

// RulesOf reads a ClusterRole. It has none if the cluster does not say.
func (s *Service) RulesOf(ctx context.Context, clusterID uuid.UUID, name string) (Rules, error) {
	_, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, ensureTimeout)
	defer cancel()
	return s.rulesOf(ctx, conn, roleKey{clusterID, name}), nil
}

// Allow reports whether any of the rules allows a call.
func (r Rules) Allow(call upstream.Request) bool {
	return slices.ContainsFunc(r, func(rule rbacv1.PolicyRule) bool { return allows(rule, call) })
}
