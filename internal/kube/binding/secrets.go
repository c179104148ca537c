package binding

import (
	"context"
	"net/url"
	"slices"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// ExposesCredential reports whether a need lets its holders read Secrets in
// Curfew's own namespace, where a credential that outlives any grant is kept. When the cluster
// cannot be asked, every role but "view" is taken to.
func (s *Service) ExposesCredential(ctx context.Context, clusterID uuid.UUID, need Need) (bool, error) {
	cluster, conn, err := s.open(ctx, clusterID)
	read := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
		Verb: "get", Resource: "secrets", Namespace: cluster.OwnNamespace,
	})
	if err != nil || !scope.Reaches(need.Namespace, read.Namespace, cluster.Protected) ||
		need.ExcludedFrom(read, cluster.Protected) {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, ensureTimeout)
	defer cancel()
	role, err := clusterRole(ctx, conn, need.ClusterRole)
	unknown := err != nil && !apierrors.IsNotFound(err)
	return (unknown && need.ClusterRole != View) || slices.ContainsFunc(role.Rules, readsSecrets), nil
}

func readsSecrets(rule rbacv1.PolicyRule) bool {
	return has(rule.APIGroups, "") && has(rule.Resources, "secrets") && has(rule.Verbs, "get", "list", "watch")
}

func clusterRole(ctx context.Context, conn *upstream.Conn, name string) (rbacv1.ClusterRole, error) {
	return upstream.Get[rbacv1.ClusterRole](ctx, conn, rbacPath+"/clusterroles/"+url.PathEscape(name))
}
