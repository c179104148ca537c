package cleanup

import (
	"cmp"
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func TestOnlyCredentialsAndShellPodsAreEverRemovable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		flip := func() bool { return rapid.Bool().Draw(t, "flag") }
		helm := pick("", "meta.helm.sh/release-name", "helm.sh/hook")
		meta := metav1.ObjectMeta{Name: "node-debugger-x", Annotations: map[string]string{cmp.Or(helm, "note"): "web"}}
		command := pick("", "apply", "create", "run", "debug")
		resource := pick("secrets", "pods", "rolebindings", "clusterrolebindings", "deployments", "jobs", "configmaps")
		var object metav1.Object
		var wayIn bool
		switch resource {
		case "secrets":
			secret := &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"key": {1}}, Type: corev1.SecretType(
				pick("Opaque", "helm.sh/release.v1", "kubernetes.io/tls", string(AnchorType),
					"kubernetes.io/service-account-token"))}
			object, wayIn = secret, secret.Type == "kubernetes.io/service-account-token"
		case "rolebindings", "clusterrolebindings":
			kind, role := pick("ServiceAccount", "User", "Group"), rbacv1.RoleRef{
				Kind: pick("Role", "ClusterRole"), Name: pick("edit", "cluster-admin"),
			}
			object = &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: []rbacv1.Subject{{Kind: kind, Name: "x"}}}
			wayIn = kind != "ServiceAccount" || role == rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}
		default:
			shell, controlled := corev1.Container{Stdin: flip(), TTY: flip()}, flip()
			meta.OwnerReferences = []metav1.OwnerReference{{Controller: &controlled}}
			object = &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{shell}}}
			wayIn = resource == "pods" && !controlled && (command == "debug" || command == "run" && shell.Stdin && shell.TTY)
		}
		body, err := json.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Classify(resource, command, body); err != nil || got.Removable != (wayIn && helm == "") {
			t.Fatalf("%s made by %q is removable: %t (%v)\n%s", resource, command, got.Removable, err, body)
		}
	})
}

func TestASecretHasChangedOnlyIfItsValuesWereWrittenAfterTheRead(t *testing.T) {
	read := time.Now()
	written := func(fields string, after time.Duration) bool {
		return valuesChanged(metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{
			{Time: &metav1.Time{Time: read.Add(after)}, FieldsV1: metav1.NewFieldsV1(fields)},
		}}, read)
	}
	if !written(`{"f:data":{"f:key":{}}}`, time.Second) || written(`{"f:data":{"f:key":{}}}`, -time.Second) ||
		written(`{"f:metadata":{"f:labels":{}}}`, time.Second) {
		t.Error("a label or an earlier write counts as a rotation, or a rotation does not")
	}
	if written(`{"f:data":{"f:key":{}},"f:metadata":{"f:labels":{".":{},"f:helm.sh/chart":{}}}}`, time.Second) {
		t.Error("an upgrade that may have changed only a chart's label counts as a rotation")
	}
	const applied = `"f:annotations":{".":{},"f:kubectl.kubernetes.io/last-applied-configuration":{}}`
	if !written(`{"f:data":{"f:key":{}},"f:metadata":{`+applied+`},"f:type":{}}`, time.Second) {
		t.Error("kubectl apply of nothing but values does not count as a rotation")
	}
}
