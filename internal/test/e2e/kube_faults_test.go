package e2e

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func (s *kubeScene) dialGateway() *tls.Conn {
	conn, err := tls.Dial("tcp", s.curfew.KubeAddr, s.client.Transport.(*http.Transport).TLSClientConfig)
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	deadline, _ := s.ctx.Deadline()
	must(s.t, conn.SetDeadline(deadline))
	return conn
}

func TestTroubleWithCurfewsOwnCredentialIsNotBlamedOnTheCaller(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	f.awaitAllowed(f.pods)
	f.kubectl("get", "pods")

	f.handle(f.pods+"/web/proxy", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the pod's own", http.StatusUnauthorized)
	})
	f.get(f.pods+"/web/proxy/").Want(http.StatusUnauthorized, "the pod's own")
	f.handle("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	const refused = "curfew: prod refused the gateway's own credential, not yours; an admin must replace it"
	f.get(f.pods+"/web/proxy/").Want(http.StatusBadGateway, refused)
	wantWithin(t, "kubectl", f.refused("get", "pods"), "Error from server (BadGateway): "+refused)
	wantWithin(t, "kubectl, cold cache", f.via(f.curfew).refused("get", "pods"), refused)

	f.server.Close()
	answer := f.get(f.pods).Want(http.StatusBadGateway, "the cluster prod cannot be reached").
		Without(f.server.Listener.Addr().String())
	wantWithin(t, "the log", f.curfew.Log.String(), "request_id="+answer.Header.Get("Audit-Id")+" cluster=prod")
}

func TestACredentialThatMayNoLongerImpersonateIsNamedAndCanBeReplaced(t *testing.T) {
	t.Parallel()
	s, cluster := newKubeScene(t), sharedCluster(t)
	s.grant("viewer", "")
	admin := func(args ...string) string {
		o := finish(cluster.Admin.Kubectl(s.ctx, append([]string{"-n", s.namespace}, args...)...))
		must(t, o.err)
		return o.stdout
	}
	admin("create", "serviceaccount", "gateway")
	admin("create", "clusterrolebinding", s.namespace, "--clusterrole=curfew-gateway",
		"--serviceaccount="+s.namespace+":gateway")
	id := harness.Decode[struct{ Clusters []struct{ ID string } }](s.admin.Get("/tenants/me/clusters")).Clusters[0].ID
	replace := func(token string) {
		s.admin.Do(http.MethodPatch, "/tenants/me/clusters/"+id, harness.JSON(struct {
			Kubeconfig string `json:"kubeconfig"`
		}{kubecluster.Kubeconfig(cluster.URL, cluster.CA, token)})).Want(http.StatusOK)
	}
	replace(admin("create", "token", "gateway"))
	admin("delete", "clusterrolebinding", s.namespace)
	harness.Eventually(t, "the loss of the right", func() bool { return s.get(s.pods).Status == http.StatusBadGateway })
	s.get(s.pods).Want(http.StatusBadGateway, "may no longer impersonate on prod")
	replace(gatewayCredential(t))
	s.get(s.pods).Want(http.StatusOK)
}

func TestEveryReplicaFollowsGrantsAndRevokes(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	elsewhere := s.via(s.curfew.Replica())
	for range 5 {
		elsewhere.get(s.pods).Want(http.StatusForbidden, "curfew: ")
		g := s.grant("viewer", "")
		// The cluster's RBAC may lag, but Curfew's own refusal must not outlive the grant's making.
		s.get(s.pods).Without("curfew: ")
		elsewhere.get(s.pods).Without("curfew: ")
		elsewhere.awaitAllowed(s.pods)
		watch := elsewhere.open(http.StatusOK, s.pods+"?watch=true")

		s.revoke(g)
		s.get(s.pods).Want(http.StatusForbidden, "was revoked at")
		s.awaitEnd(watch)
	}
}

func TestAReplicaThatAloneIsCutOffRefusesAndThenRecovers(t *testing.T) {
	t.Parallel()
	for how, fail := range map[string]func(*pgtest.Relay){"down": (*pgtest.Relay).Cut, "stalled": (*pgtest.Relay).Stall} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			f := newFront(t)
			f.grant("developer", "")
			link := pgtest.NewRelay(t, f.curfew.Config.Storage.DatabaseURL)
			u := f.via(f.curfew.Replica(func(c *server.Config) { c.Storage.DatabaseURL = link.URL }))
			defer link.Restore()
			u.awaitAllowed(f.pods)
			watch := u.open(http.StatusOK, f.pods+"?watch=true")

			fail(link)
			forwarded := len(f.seen())
			u.post(f.pods, "{}").Want(http.StatusServiceUnavailable, "cannot reach its database")
			u.awaitEnd(watch)
			u.get(f.pods).Want(http.StatusServiceUnavailable, "cannot reach its database")
			if len(f.seen()) != forwarded {
				t.Errorf("%s %s was forwarded", f.last().Method, f.last().URL)
			}

			link.Restore()
			u.awaitAllowed(f.pods)
		})
	}
}
