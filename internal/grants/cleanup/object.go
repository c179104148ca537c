// Package cleanup deletes, when a grant ends, the credentials and debugging pods that were made under it, and checks
// in the cluster what else may outlive it. It acts as the grant's group, so it needs no right of its own.
package cleanup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// AnchorType is the type of the empty Secret to which a token is bound, so that deleting it ends the token.
const AnchorType corev1.SecretType = "curfew/token-anchor"

// WarningHeader marks an answer whose Warning says that the object will be deleted, for clients that reword it.
const WarningHeader = "Curfew-Cleanup"

// The kubectl commands whose pods may exist only to be a shell.
const (
	debugCommand = "debug"
	runCommand   = "run"
)

// Object is what clean-up needs to know of a Secret, a pod or a binding.
type Object struct {
	metav1.ObjectMeta
	Subjects []rbacv1.Subject
	// Removable means that clean-up deletes it, if it was made under a grant that cleans up.
	Removable bool
	// TokenSecret holds for a ServiceAccount's token, which belongs on the receipt even if it is not removable.
	TokenSecret bool
}

// Concerns reports whether a call could make something removable. command is kubectl's, such as "debug".
func Concerns(q upstream.Request, command string) bool {
	if q.Subresource != "" {
		return q.MintsToken() && q.Verb == "create"
	}
	switch q.Verb {
	case "create":
		return IsBinding(q) || q.Is("secrets") || q.Is("pods") && (command == debugCommand || command == runCommand)
	case "patch":
		return IsBinding(q) || q.Is("secrets")
	case "update":
		return IsBinding(q)
	}
	return false
}

// IsBinding holds for a call about RoleBindings or ClusterRoleBindings.
func IsBinding(q upstream.Request) bool {
	return q.APIGroup == rbacv1.GroupName && (q.Resource == "rolebindings" || q.Resource == "clusterrolebindings")
}

// Classify judges an object, in JSON or protobuf, that a command has made. It is the one place that says what clean-up
// may delete.
func Classify(resource, command string, body []byte) (object Object, err error) {
	switch resource {
	case "secrets":
		var secret corev1.Secret
		_, err = codec.Decode(body, &secret)
		if secret.Type == AnchorType && len(secret.Data) == 0 {
			return Object{ObjectMeta: secret.ObjectMeta, Removable: true}, err
		}
		token := secret.Type == corev1.SecretTypeServiceAccountToken
		object = Object{ObjectMeta: secret.ObjectMeta, Removable: token, TokenSecret: token}
	case "pods":
		var pod corev1.Pod
		_, err = codec.Decode(body, &pod)
		interactive := slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Stdin && c.TTY })
		shell := command == debugCommand || command == runCommand && interactive
		object = Object{ObjectMeta: pod.ObjectMeta, Removable: shell && metav1.GetControllerOf(&pod) == nil}
	case "rolebindings", "clusterrolebindings":
		var bound rbacv1.RoleBinding
		_, err = codec.Decode(body, &bound)
		object = Object{ObjectMeta: bound.ObjectMeta, Subjects: bound.Subjects, Removable: letsSomeoneIn(bound)}
	}
	object.Removable = object.Removable && err == nil && !ofHelm(object.ObjectMeta)
	return object, err
}

func letsSomeoneIn(bound rbacv1.RoleBinding) bool {
	clusterAdmin := bound.RoleRef.Kind == "ClusterRole" && bound.RoleRef.Name == binding.ClusterAdmin
	return slices.ContainsFunc(bound.Subjects, func(s rbacv1.Subject) bool {
		return clusterAdmin || s.Kind != rbacv1.ServiceAccountKind
	})
}

// ofHelm goes by what Helm puts on a release's objects and hooks. A copy of a release's pod has neither.
func ofHelm(meta metav1.ObjectMeta) bool {
	return meta.Annotations["meta.helm.sh/release-name"] != "" || meta.Annotations["helm.sh/hook"] != ""
}
