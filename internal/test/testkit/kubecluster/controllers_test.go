package kubecluster

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// The end-to-end tests cover the cluster with kube-controller-manager, where there is one.
func TestWorksWithoutAControllerManager(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	programs, err := tools.FindKubernetes(t.Context())
	must(err)
	programs.ControllerManager = ""
	c, err := start(t.Context(), programs)
	must(err)
	defer c.Stop()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	must(c.CreateNamespace(ctx, "apps"))
	_, err = c.RunPod(ctx, "apps", "web", "nginx")
	must(err)
	must(c.Admin.Apply(ctx, `
apiVersion: v1
kind: ServiceAccount
metadata: {name: ci, namespace: apps}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: {name: ci, namespace: apps, annotations: {kubernetes.io/service-account.name: ci}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ci, namespace: apps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: ci}]`))
	var secret corev1.Secret
	must(c.await(ctx, func(ctx context.Context) error {
		if err := c.Do(ctx, http.MethodGet, "/api/v1/namespaces/apps/secrets/ci", nil, &secret); err != nil ||
			secret.Data["token"] == nil {
			return errors.New("the Secret has no token")
		}
		return nil
	}))
	shell, err := c.NewShell(Kubeconfig(c.URL, c.CA, string(secret.Data["token"])))
	must(err)
	if out, err := shell.Kubectl(ctx, "-n", "apps", "exec", "web", "--", "printenv", "HOSTNAME").
		CombinedOutput(); string(out) != "web\n" {
		t.Errorf("exec with the token: %s, %v", out, err)
	}
	if out, err := c.Admin.Kubectl(ctx, "delete", "namespace", "apps").CombinedOutput(); err != nil {
		t.Errorf("delete the namespace: %s, %v", out, err)
	}
}
