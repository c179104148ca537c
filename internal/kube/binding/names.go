// Package binding keeps, in each cluster, one RBAC binding per (role, scope) that a live grant uses.
// A binding names a group and never a person, so access ends when the gateway stops sending the
// group, whether or not the cluster can be reached for clean-up.
package binding

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/uuid"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
)

// ClusterLabel marks Curfew's bindings with the id of the cluster that they were made for.
const ClusterLabel = "curfew/cluster"

const rbacPath = "/apis/rbac.authorization.k8s.io/v1"

// User is the name that the gateway impersonates for an account.
func User(tenantSlug, handle string) string { return "curfew:" + tenantSlug + ":" + handle }

// IsCurfews reports whether a binding's subject is a user or a group that a Curfew impersonates.
func IsCurfews(subject rbacv1.Subject) bool {
	return subject.Kind != rbacv1.ServiceAccountKind && strings.HasPrefix(subject.Name, "curfew:")
}

// Group is the group that the gateway sends for a live (role, scope).
func Group(clusterID, roleID uuid.UUID, namespaces string) string {
	if scope.IsList(namespaces) {
		return listGroup(clusterID, roleID, listKey(namespaces))
	}
	return groupPrefix(clusterID) + roleID.String() + ":" + namespaces
}

// listGroup has a dot, which no namespace has. A list is one group, however many namespaces have its binding.
func listGroup(clusterID, roleID uuid.UUID, key string) string {
	return groupPrefix(clusterID) + roleID.String() + ":list." + key
}

func listKey(list string) string {
	digest := sha256.Sum256([]byte(list))
	return hex.EncodeToString(digest[:16])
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

// member is the binding that a list has in one of its namespaces.
func (n Need) member(clusterID uuid.UUID, key, namespace string) object {
	n.Namespace = namespace
	want := n.object(clusterID)
	want.Name += "-" + key
	want.Subjects[0].Name = listGroup(clusterID, n.RoleID, key)
	return want
}

var nameTail = regexp.MustCompile(`^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:-([0-9a-f]{32}))?$`)

// readName gives the role in the name of one of Curfew's bindings and, if it is a list's, the list's key.
func readName(clusterID uuid.UUID, name string) (roleID uuid.UUID, key string, ok bool) {
	tail, found := strings.CutPrefix(name, namePrefix(clusterID))
	parts := nameTail.FindStringSubmatch(tail)
	if !found || parts == nil {
		return uuid.Nil, "", false
	}
	return uuid.MustParse(parts[1]), parts[2], true
}

func namePrefix(clusterID uuid.UUID) string { return "curfew-" + clusterID.String() + "-" }

// ours goes by the name. The label proves nothing, as anyone who copies a binding copies it too.
func ours(clusterID uuid.UUID, o object) bool {
	_, _, ok := readName(clusterID, o.Name)
	return ok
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
