package e2e

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

func (f *front) dropIdentities() {
	f.handle("/", func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Impersonate-User")
		r.Header.Del("Impersonate-Group")
		f.pass(w, r)
	})
}

func TestNothingIsForwardedToAClusterThatDoesNotSeeWhoCalls(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.awaitAllowed(f.pods)
	watch := f.open(http.StatusOK, f.pods+"?watch=true")
	f.dropIdentities()
	f.sync()
	f.awaitEnd(watch)
	forwarded := len(f.seen())
	f.get("/api/v1/namespaces").Want(http.StatusBadGateway, "does not see who is calling")
	f.admin.Page("/admin/clusters/"+f.cluster().ID.String(), "dropping the Impersonate-User", "curfew-system:curfew")
	again := harness.JSON(cluster.Draft{
		Name: "again", Kubeconfig: kubecluster.Kubeconfig(f.server.URL, f.ca(), gatewayCredential(t)),
	})
	f.admin.Do(http.MethodPost, "/tenants/me/clusters", again).Want(http.StatusUnprocessableEntity, "does not see who")

	// A check that fails in another way proves nothing.
	f.handle("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	f.sync()
	f.get("/api/v1/namespaces").Want(http.StatusBadGateway, "does not see who is calling")
	if len(f.seen()) != forwarded {
		t.Errorf("%s was forwarded", f.last().URL)
	}

	// Kubernetes before 1.28 has no SelfSubjectReview.
	f.handle("/apis/authentication.k8s.io/v1/selfsubjectreviews", http.NotFound)
	f.dropIdentities()
	f.admin.Do(http.MethodPost, "/tenants/me/clusters", again).Want(http.StatusUnprocessableEntity, "does not see who")
	f.handle("/", f.pass)
	f.sync()
	f.get(f.pods).Want(http.StatusOK)
}

func TestAClustersGrantsDoNotMoveToAnotherUnasked(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	const fingerprint = "/apis/rbac.authorization.k8s.io/v1/clusterroles/cluster-admin"
	f.handle(fingerprint, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"metadata":{"uid":"of-another-cluster"}}`))
	})
	f.grant("viewer", "")
	f.sync()
	f.get(f.pods).Want(http.StatusBadGateway, "no longer the same cluster")

	path, other := "/tenants/me/clusters/", kubecluster.Kubeconfig(f.server.URL, f.ca(), gatewayCredential(t))
	replace := func(c cluster.Cluster, rebuilt bool) harness.Response {
		return f.admin.Do(http.MethodPatch, path+c.ID.String(),
			harness.JSON(cluster.Replacement{Kubeconfig: other, Rebuilt: rebuilt}))
	}
	replace(f.cluster(), false).Want(http.StatusUnprocessableEntity, `"field":"rebuilt"`,
		"ana@acme.example (viewer, "+f.namespace+")")
	replace(f.cluster(), true).Want(http.StatusOK)
	f.awaitAllowed(f.pods)

	staging := f.admin.AddCluster("staging", sharedCluster(t).Kubeconfig())
	replace(staging, true).Want(http.StatusUnprocessableEntity, "This is the cluster prod, not staging")
}

func TestACredentialAboutToExpireIsInTheAdminsBell(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.admin.Get("/me/notifications").Want(http.StatusOK, `"clusters":[]`)
	brief := asAdmin(t, "-n", "curfew-system", "create", "token", "curfew", "--duration=48h")
	s.admin.AddCluster("brief", kubecluster.Kubeconfig(sharedCluster(t).URL, sharedCluster(t).CA, brief))
	s.admin.Page("/notifications/bell", "brief", "credential for this cluster")
	s.ana.Get("/me/notifications").Want(http.StatusOK, `"clusters":[]`)
	s.admin.Page("/admin/clusters/new/direct", "curfew login "+s.curfew.URL()+" --tenant acme")
}

func TestADoubledPrefixAndATokenInASubprotocolAreTaken(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.awaitAllowed(f.pods)
	f.get("/k8s/acme/prod"+f.pods).Want(http.StatusOK, "PodList")

	encoded := base64.RawURLEncoding.EncodeToString([]byte(f.config.BearerToken))
	_ = f.open(http.StatusSwitchingProtocols, f.pods+"?watch=true", "Authorization", "",
		"Connection", "Upgrade", "Upgrade", "websocket", "Origin", "https://app.example", "Sec-WebSocket-Version", "13",
		"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ==",
		"Sec-WebSocket-Protocol", "base64url.bearer.authorization.k8s.io."+encoded+", base64.binary.k8s.io").Close()
	if offered := f.last().Header.Get("Sec-WebSocket-Protocol"); strings.Contains(offered, encoded) {
		t.Error("the token reached the cluster")
	}
}

func TestARefusedImpersonationIsKnownWhateverItsWording(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.handle("/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "reworded", http.StatusForbidden) })
	f.get(f.pods).Want(http.StatusBadGateway, "may no longer impersonate on prod")
}
