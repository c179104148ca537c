// Package binding keeps, in each cluster, one RBAC binding per (role, scope) that a live grant uses.
// A binding names a group and never a person, so access ends when the gateway stops sending the
// group, whether or not the cluster can be reached for clean-up.
package binding

import (
	"net/url"
	"strings"

	"github.com/google/uuid"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/platform/input"
)

// ClusterLabel marks Curfew's bindings with the id of the cluster that they were made for.
const ClusterLabel = "curfew/cluster"

const rbacPath = "/apis/rbac.authorization.k8s.io/v1"

// User is the name that the gateway impersonates for an account.
func User(tenantSlug, handle string) string { return "curfew:" + tenantSlug + ":" + handle }

// Group is the group that the gateway sends for a live (role, scope).
func Group(clusterID, roleID uuid.UUID, scope string) string {
	return groupPrefix(clusterID) + roleID.String() + ":" + scope
}

func groupPrefix(clusterID uuid.UUID) string { return "curfew:" + clusterID.String() + ":" }

// Need is a (role, scope) that must be bound in a cluster.
type Need struct {
	RoleID      uuid.UUID
	ClusterRole string
	Namespace   string
}

// object is a RoleBinding or, without a namespace, a ClusterRoleBinding: their JSON is alike.
type object = rbacv1.RoleBinding

func (n Need) object(clusterID uuid.UUID) object {
	want := object{
		ObjectMeta: metav1.ObjectMeta{
			Name:   namePrefix(clusterID) + n.RoleID.String(),
			Labels: map[string]string{"app.kubernetes.io/managed-by": "curfew", ClusterLabel: clusterID.String()},
		},
		RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: n.ClusterRole},
		Subjects: []rbacv1.Subject{
			{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: Group(clusterID, n.RoleID, n.Namespace)},
		},
	}
	if n.Namespace != input.WholeCluster {
		want.Namespace = n.Namespace
	}
	return want
}

func namePrefix(clusterID uuid.UUID) string { return "curfew-" + clusterID.String() + "-" }

// ours goes by the name. The label proves nothing, as anyone who copies a binding copies it too.
func ours(clusterID uuid.UUID, o object) bool {
	role, found := strings.CutPrefix(o.Name, namePrefix(clusterID))
	return found && uuid.Validate(role) == nil
}

func collectionOf(o object) string {
	if o.Namespace == "" {
		return rbacPath + "/clusterrolebindings"
	}
	return rbacPath + "/namespaces/" + o.Namespace + "/rolebindings"
}

func pathOf(o object) string { return collectionOf(o) + "/" + url.PathEscape(o.Name) }

func scopeOf(o object) string {
	if o.Namespace == "" {
		return input.WholeCluster
	}
	return o.Namespace
}
