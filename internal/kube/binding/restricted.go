package binding

import (
	"slices"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
)

// Restricted holds for a role on the whole cluster that may only view in protected namespaces. Whoever can write or
// read Secrets there can become cluster-admin.
func (n Need) Restricted() bool {
	return n.Namespace == input.WholeCluster && n.ClusterRole != ClusterAdmin
}

// ExcludedFrom reports whether a need must play no part in a request, because of the cluster's protected namespaces.
// RBAC cannot leave namespaces out of a ClusterRoleBinding, and a list may still have its binding in one that was
// protected a moment ago.
func (n Need) ExcludedFrom(q upstream.Request, protected []string) bool {
	inProtected := q.Namespace != "" && scope.Protects(protected, q.Namespace)
	switch {
	case !n.Restricted():
		return inProtected && scope.IsList(n.Namespace) && !scope.Reaches(n.Namespace, q.Namespace, protected)
	case q.ReadsAllSecrets():
		return slices.ContainsFunc(protected, func(name string) bool { return !slices.Contains(q.Excluded, name) })
	case q.ExecsViaNodeProxy():
		return len(protected) > 0
	}
	return inProtected && !q.OnlyViews() && !q.Evicts()
}

// MintsTokens reports whether a need may make ServiceAccount tokens, which would outlive a grant.
func (n Need) MintsTokens() bool { return n.ClusterRole == Admin || n.ClusterRole == ClusterAdmin }
