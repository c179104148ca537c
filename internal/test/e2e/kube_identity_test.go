package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

const anaInCluster = "curfew:acme:ana@acme.example"

// awaitAllowed waits for the cluster's RBAC to learn of a binding.
func (u *kubeUser) awaitAllowed(path string) {
	u.t.Helper()
	harness.Eventually(u.t, "access to "+path, func() bool { return u.get(path).Status == http.StatusOK })
}

func TestNoHeaderRemovesOrAddsAnIdentity(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.get(f.pods,
		"Connection", "Impersonate-User, Impersonate-Group, Authorization, Audit-Id",
		"X-Remote-User", "admin", "X-Remote-Group", "system:masters", "X-Remote-Extra-Scopes", "all",
		"X-Forwarded-For", "203.0.113.9", "X-Real-Ip", "203.0.113.9", "Audit-Id", "chosen",
		"Sec-WebSocket-Protocol", "base64url.bearer.authorization.k8s.io.c2VjcmV0, v5.channel.k8s.io")
	got := f.last().Header
	wantText(t, "user", strings.Join(got["Impersonate-User"], ","), anaInCluster)
	wantText(t, "credential", got.Get("Authorization"), "Bearer "+gatewayCredential(t))
	wantText(t, "address", got.Get("X-Forwarded-For"), "127.0.0.1")
	wantText(t, "protocols", got.Get("Sec-WebSocket-Protocol"), "v5.channel.k8s.io")
	if groups := got["Impersonate-Group"]; len(groups) != 1 || !strings.HasSuffix(groups[0], ":"+f.namespace) ||
		len(got.Get("Audit-Id")) != 36 {
		t.Errorf("headers: %v", got)
	}
	for name := range got {
		if strings.HasPrefix(name, "X-Remote-") || name == "X-Real-Ip" {
			t.Errorf("%s reached the cluster", name)
		}
	}
}

func TestActingAsSomeoneElseIsRefusedInOneLine(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("cluster-admin", "")
	wantText(t, "--as", f.refused("get", "pods", "--as", "admin", "--as-group", "system:masters"),
		"Error from server (Forbidden): curfew: acting as someone else (--as, --as-group) is not allowed "+
			"through this gateway; see "+f.curfew.URL()+"/?tenant=acme\n")
	f.get(f.pods, "Impersonate-Extra-Scopes", "all").Want(http.StatusForbidden)
	f.get("/version", "Impersonate-Uid", "0").Want(http.StatusOK)
	for _, r := range f.seen() {
		if strings.Contains(r.URL.Path, "pods") || r.Header.Get("Impersonate-User") != anaInCluster ||
			len(r.Header["Impersonate-Group"]) != 1 || r.Header.Get("Impersonate-Uid") != "" {
			t.Errorf("%s reached the cluster with %v", r.URL.Path, r.Header["Impersonate-Group"])
		}
	}
}

func TestWithoutAGrantOnlyDiscoveryReachesTheCluster(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	for _, path := range []string{f.pods, "/metrics", "/logs/", "/api/v1/namespaces", "/apis/apps/v1/deployments", "/"} {
		f.get(path).Want(http.StatusForbidden, "you have no grant on prod")
	}
	f.post(reviewsPath, "{}").Want(http.StatusForbidden)
	f.post("/api", "{}").Want(http.StatusForbidden)
	f.get("/version", "Connection", "Upgrade", "Upgrade", "websocket").Want(http.StatusForbidden)
	f.wantNothingForwarded()

	f.get("/apis/apps/v1").Want(http.StatusOK, "deployments")
	if header := f.last().Header; header.Get("Impersonate-User") != anaInCluster || header["Impersonate-Group"] != nil {
		t.Errorf("discovery went as %v, %v", header["Impersonate-User"], header["Impersonate-Group"])
	}
}

func TestOnlyAKubeconfigTokenOpensItsOwnCluster(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.admin.AddCluster("staging", sharedCluster(t).Kubeconfig())
	for _, credential := range []string{
		"", "Bearer ", "Bearer nonsense", "Bearer " + f.admin.Bearer(), "Basic " + f.config.BearerToken,
	} {
		f.get(f.pods, "Authorization", credential).Want(http.StatusUnauthorized, "kubeconfig at "+f.curfew.URL())
	}
	for _, prefix := range []string{"/k8s/acme/staging", "/k8s/other/prod", "/k8s/acme"} {
		f.config.Host = f.curfew.KubeURL() + prefix
		f.get(f.pods).Want(http.StatusForbidden, "this token is for prod")
	}
	f.wantNothingForwarded()

	f.config.Host = f.curfew.KubeURL()
	f.awaitAllowed(f.pods)
	if strings.Contains(f.curfew.Log.String(), f.config.BearerToken) {
		t.Error("the token is in the log")
	}
}

func TestTwoWorkspacesOnOneClusterShareNoRights(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	other, otherPod := s.curfew.Workspace("other"), newPod(t)
	other.AddCluster("prod", kubecluster.Kubeconfig(sharedCluster(t).URL, sharedCluster(t).CA, gatewayCredential(t)))
	s.admin.Create("/tenants/me/roles", `{"name":"support","cluster_role":"view"}`)
	other.Create("/tenants/me/roles", `{"name":"support","cluster_role":"admin"}`)
	namesake := other.Colleague("ana@acme.example", actor.Member)
	s.grant("support", "")
	other.Grant(namesake, "prod", "support", otherPod.Namespace, "")
	theirs := other.Grant(namesake, "prod", "support", s.namespace, "")
	u, secrets := newKubeUser(t, namesake.Kubeconfig(), s.namespace), "/api/v1/namespaces/"+s.namespace+"/secrets"

	u.awaitAllowed(secrets)
	s.awaitAllowed(s.pods)
	s.get(secrets).Want(http.StatusForbidden, anaInCluster)
	s.get("/api/v1/namespaces/" + otherPod.Namespace + "/pods").Want(http.StatusForbidden)

	other.Delete("/tenants/me/grants/" + theirs.ID.String())
	u.get(s.pods).Want(http.StatusForbidden, "curfew:other:ana@acme.example")
	s.get(s.pods).Want(http.StatusOK)
}

func TestOnlyAnAdminOfTheNamespaceMintsServiceAccountTokens(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.admin.Grant(s.ana, "prod", "admin", "default", "")
	s.kubectl("create", "serviceaccount", "ci")
	wantWithin(t, "as developer", s.refused("create", "token", "ci"), "a ServiceAccount token would outlive your grant")
	s.grant("admin", "")
	wantWithin(t, "as admin", s.kubectl("create", "token", "ci").stdout, "eyJ")
}
