package binding

import (
	"context"
	"errors"
	"math"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"
	rbacv1 "k8s.io/api/rbac/v1"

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

// Least picks, among some needs, the one within the cluster's ceiling that allows a call and the least besides. It
// gives -1 if none does, or the cluster does not say.
func (s *Service) Least(ctx context.Context, clusterID uuid.UUID, needs []Need, call upstream.Request) (int, error) {
	cluster, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return -1, err
	}
	least, leastBreadth := -1, math.MaxInt
	for i, need := range needs {
		if !cluster.fits(need) {
			continue
		}
		rules := s.rulesOf(ctx, conn, roleKey{clusterID, need.ClusterRole})
		if slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool { return allows(rule, call) }) &&
			breadth(rules) < leastBreadth {
			least, leastBreadth = i, breadth(rules)
		}
	}
	return least, nil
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
