package e2e

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/link"
)

func TestAnAbsentConnectorIsNamedAnnouncedAndEndsNoGrantLate(t *testing.T) {
	t.Parallel()
	posts := &harness.Log{}
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(posts, r.Body)
	}))
	t.Cleanup(chat.Close)
	s, config := newConnectorScene(t,
		harness.Start(t, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1"} }))
	s.admin.Do(http.MethodPut, "/tenants/me/webhook", `{"url":"`+chat.URL+`"}`).Want(http.StatusOK)
	s.grant("viewer", "1h")
	s.get(s.pods).Want(http.StatusBadGateway, "the connector of prod is away, and has never connected")

	first := harness.Connect(t, config)
	s.get(s.pods).Want(http.StatusOK) // the binding was made as it connected
	s.admin.Page("/admin/clusters/"+s.cluster().ID.String(), "Healthy", "127.0.0.1", "Stays in the cluster")
	first.Stop()
	wantWithin(t, "kubectl", s.refused("get", "pods"), "curfew: the connector of prod has been away since ")
	s.admin.Page("/admin/clusters", "Connector away")
	s.sync()
	s.admin.Get("/me/notifications").Want(http.StatusOK, `"clusters":[]`)

	s.curfew.Clock.Advance(time.Hour)
	s.get(s.pods).Want(http.StatusForbidden, "ended at")
	s.sync()
	s.admin.Page("/notifications/bell", "Unreachable since")
	awaitLog(t, posts, "The cluster prod has been unreachable since")
	harness.Connect(t, config)
	s.admin.Page("/notifications/bell", "Reachable again")
	awaitLog(t, posts, "The cluster prod is reachable again")
	if down, back := s.admin.Events(audit.ClusterDown), s.admin.Events(audit.ClusterBack); len(down) != 1 ||
		len(back) != 1 {
		t.Errorf("%d outages and %d returns were announced", len(down), len(back))
	}
	for _, text := range []string{s.curfew.Log.String(), first.Log.String(), s.admin.Get("/tenants/me/audit").Body} {
		if strings.Contains(text, config.Token) {
			t.Error("the token leaked")
		}
	}
}

func TestAClusterMovesToAConnectorAndRotatesItsTokenWithNoGap(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	other := s.curfew.Replica()
	users := []*kubeUser{s.kubeUser, s.via(other)}
	s.grant("developer", "")
	users[1].awaitAllowed(s.pods)
	stop := load(s.ctx, 5*time.Millisecond, func(context.Context) (calls []func() bool) {
		for _, u := range users {
			calls = append(calls, func() bool {
				answer := u.post("/api/v1/namespaces/"+s.namespace+"/configmaps?dryRun=All", `{"metadata":{"name":"w"}}`)
				if answer.Status != http.StatusCreated {
					t.Errorf("a write got %d: %s", answer.Status, answer.Body)
				}
				return true
			})
		}
		return calls
	})
	defer stop()

	old := harness.Connect(t, s.newToken(gatewayKubeconfig(t)))
	var stored int
	must(t, s.curfew.DB.QueryRow(s.ctx, "SELECT length(credential) FROM clusters").Scan(&stored))
	if moved := s.cluster(); moved.Connection != cluster.ViaConnector || !moved.Healthy || stored != 0 {
		t.Errorf("got %+v, with %d bytes of credential", moved, stored)
	}
	next := s.newToken(gatewayKubeconfig(t))
	next.URL = other.KubeURL()
	current := harness.Connect(t, next)
	awaitLog(t, old.Log, "token is not known")
	stop()

	prod := s.cluster()
	s.admin.Delete(s.clusterPath())
	awaitLog(t, current.Log, "token is not known")
	wantText(t, "its bindings", bindingsOf(t, prod), "")
}

func TestLosingOneOfTwoConnectorsRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	config, wire := f.newToken(kubecluster.Kubeconfig(f.server.URL, f.ca(), gatewayCredential(t))),
		link.New(t, "tcp", f.curfew.KubeAddr)
	config.URL = "https://" + wire.Address
	harness.Connect(t, config)
	config.URL = f.curfew.Replica().KubeURL()
	harness.Connect(t, config)

	var writes, reads atomic.Int32
	f.handle(f.pods, func(_ http.ResponseWriter, r *http.Request) {
		count := &writes
		if r.Method == http.MethodGet {
			count = &reads
		}
		if count.Add(1) == 1 {
			wire.Cut()
			<-r.Context().Done()
		}
	})
	harness.Send(t, f.client, f.request(http.MethodDelete, f.pods+"/web", nil)).Want(http.StatusBadGateway)
	f.write().Want(http.StatusCreated)
	wire.Restore()
	f.awaitConnectors(2)
	f.get(f.pods).Want(http.StatusOK)
	if writes.Load() != 1 || reads.Load() != 2 {
		t.Errorf("the cluster saw %d writes and %d reads", writes.Load(), reads.Load())
	}
}

func TestNothingIsGrantedAboveTheCeiling(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	wide := harness.Connect(t, config)
	above := s.grant("developer", "")
	s.write().Want(http.StatusCreated)
	wide.Stop()

	secret := newPod(t).Namespace
	config.Settings = ceiling.Settings{Roles: "view", ClusterWideRoles: "view", DenyNamespaces: "kube-*," + secret}
	harness.Connect(t, config)
	wantText(t, "the bindings after lowering it", bindingsOf(t, s.cluster()), "")
	s.admin.Get("/tenants/me/grants/"+above.ID.String()).Want(http.StatusOK, string(binding.AboveCeiling))
	s.admin.Page("/admin/clusters/"+s.cluster().ID.String(), "Ceiling", "kube-*")
	for access, why := range map[[2]string]string{
		{"developer", s.namespace}: "does not allow the ClusterRole edit in a namespace. It allows: view",
		{"admin", "*"}:             "does not allow the ClusterRole admin on the whole cluster",
		{"viewer", "kube-system"}:  "kube-system out of reach",
	} {
		s.admin.Do(http.MethodPost, "/tenants/me/grants", harness.JSON(grant.Draft{
			AccountID: &s.ana.Account.ID, Cluster: "prod", Role: access[0], Namespace: access[1], End: grant.End{Duration: "1h"},
		})).Want(http.StatusUnprocessableEntity, why)
		s.ana.Do(http.MethodPost, "/me/requests", `{"cluster":"prod","role":"`+access[0]+`","namespace":"`+access[1]+
			`","duration":"1h","reason":"why"}`).Want(http.StatusUnprocessableEntity, why)
	}

	s.grant("viewer", "")
	wantWithin(t, "all of one's own namespaces", s.kubectl("get", "pods", "-A").stdout, s.namespace)

	s.admin.Grant(s.ana, "prod", "viewer", "*", "1h")
	s.kubectl("get", "pods")
	s.kubectl("get", "namespaces")
	wantWithin(t, "a denied namespace", s.refused("get", "pods", "-n", secret), secret+" is out of reach")
	wantWithin(t, "all namespaces", s.refused("get", "pods", "-A"), "name one rather than asking for all")
}

func TestAConnectorInAnotherClusterWaitsForConfirmation(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	config := f.newToken(gatewayKubeconfig(t))
	_, err := f.curfew.DB.Exec(f.ctx, "UPDATE clusters SET fingerprint = 'of the cluster before'")
	must(t, err)
	f.admin.Do(http.MethodPost, f.clusterPath()+"/rebuilt", "").Want(http.StatusConflict)
	waiting := harness.StartConnector(t, config)
	awaitLog(t, waiting.Log, "made for another cluster")
	f.admin.Page("/admin/clusters/"+f.cluster().ID.String(), "was refused", "ana@acme.example (viewer, "+f.namespace)
	if f.cluster().Connection != cluster.Direct || strings.Contains(waiting.Log.String(), "ana@") {
		t.Errorf("it took over, or learnt of the grants:\n%s", waiting.Log)
	}
	f.admin.Do(http.MethodPost, f.clusterPath()+"/rebuilt", "").Want(http.StatusNoContent)
	harness.Eventually(t, "the connector to be let in", waiting.Connected)
	f.get(f.pods).Want(http.StatusOK)

	f.dropIdentities()
	blind := harness.StartConnector(t, f.newToken(kubecluster.Kubeconfig(f.server.URL, f.ca(), gatewayCredential(t))))
	awaitLog(t, blind.Log, "does not see who is calling")
	f.get(f.pods).Want(http.StatusOK)
}

func TestAConnectorThatIsTooOldAndItsClustersPageAreToldSo(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	request := s.request(http.MethodGet, "", nil, "Authorization", "Bearer "+config.Token,
		"Curfew-Hello", `{"version":"v0","oldest_protocol":0,"newest_protocol":0}`)
	request.URL.Path = "/connector"
	harness.Send(t, s.client, request).Want(http.StatusUpgradeRequired, "upgrade the connector")
	wantWithin(t, "the cluster", s.cluster().RefusalText, "upgrade the connector")
}

func TestOnlyAReplicaMayUseAnothersTunnel(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	harness.Connect(t, config)
	id := s.cluster().ID.String()
	s.get("/version", "Authorization", "", "Curfew-Cluster", id).Want(http.StatusUnauthorized)
	gateway, err := s.curfew.Authority.Serving("localhost")(nil)
	must(t, err)
	for _, shown := range [][]tls.Certificate{nil, {*gateway}} {
		transport := s.client.Transport.(*http.Transport).Clone()
		transport.TLSClientConfig.ServerName, transport.TLSClientConfig.Certificates = "peer.curfew.invalid", shown
		if response, err := transport.RoundTrip(s.request(http.MethodGet,
			"/version", nil, "Curfew-Cluster", id)); err == nil {
			t.Errorf("with %d certificates: %s, %v", len(shown), response.Status, response.Body.Close())
		}
	}
}
