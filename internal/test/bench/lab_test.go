package bench

import (
	"bufio"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/nginx"
	"github.com/curfew/curfew/internal/workflow/storage"
)

const (
	configMaps = "/api/v1/namespaces/default/configmaps"
	small      = configMaps + "/small"
)

// route is one way to the cluster.
type route struct {
	name, url string
	client    *http.Client
	config    *rest.Config
}

// newRoute connects as kubectl does, over HTTP/2 where that is offered.
func newRoute(b *testing.B, name string, config *rest.Config) route {
	config.DisableCompression = true
	client, err := rest.HTTPClientFor(config)
	must(b, err)
	r := route{name, config.Host, client, config}
	harness.Eventually(b, name+" to answer", func() bool { return r.call(http.MethodGet, small, "") == nil })
	return r
}

// plain is the same route for a Go client that speaks only HTTP/1.1.
func (r route) plain(b *testing.B) route {
	config := rest.CopyConfig(r.config)
	if config.Transport == nil {
		config.NextProtos = []string{"http/1.1"}
	}
	return newRoute(b, r.name, config)
}

type refusal string

func (r refusal) Error() string { return string(r) }

func (r route) open(method, path, body string) (io.ReadCloser, error) {
	request, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		_ = response.Body.Close()
		return nil, refusal(r.name + " answered " + response.Status)
	}
	return response.Body, nil
}

func (r route) call(method, path, body string) error {
	answer, err := r.open(method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	_, err = io.Copy(io.Discard, answer)
	return err
}

// lab is a cluster, and an account on it that RBAC lets edit the default namespace.
type lab struct {
	*kubecluster.Cluster
	token string
	front *httptest.Server // if set, Curfew reaches the cluster through it
}

func newLab(b *testing.B) lab {
	cluster, err := kubecluster.Start(b.Context())
	must(b, err)
	b.Cleanup(cluster.Stop)
	var token []byte
	for _, command := range []string{
		"create configmap small --from-literal=a=b", "create serviceaccount direct",
		"create rolebinding direct --clusterrole=edit --serviceaccount=default:direct", "create token direct --duration=2h",
	} {
		token, err = cluster.Admin.Kubectl(b.Context(), strings.Fields(command)...).Output()
		must(b, err)
	}
	return lab{Cluster: cluster, token: string(token)}
}

// kubeconfig has Curfew's own credential.
func (l lab) kubeconfig(b *testing.B) string {
	token, err := l.GatewayToken(b.Context())
	must(b, err)
	if l.front != nil {
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: l.front.Certificate().Raw})
		return kubecluster.Kubeconfig(l.front.URL, authority, token)
	}
	return kubecluster.Kubeconfig(l.URL, l.CA, token)
}

func (l lab) direct(b *testing.B) route {
	config := l.Config()
	config.BearerToken = l.token
	return newRoute(b, "direct", config)
}

func (l lab) kubectlProxy(b *testing.B) route {
	shell, err := l.NewShell(kubecluster.Kubeconfig(l.URL, l.CA, l.token))
	must(b, err)
	command := shell.Kubectl(b.Context(), "proxy", "--port=0", "--reject-paths=^$")
	out, err := command.StdoutPipe()
	must(b, err)
	must(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() })
	said, err := bufio.NewReader(out).ReadString('\n')
	must(b, err)
	// Go's default of two idle connections would make it reconnect under 16 clients.
	return newRoute(b, "kubectl-proxy", &rest.Config{
		Host:      "http://" + strings.TrimSpace(said[strings.LastIndex(said, " "):]),
		Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true},
	})
}

func (l lab) nginx(b *testing.B, name, token string, headers ...string) route {
	proxy := nginx.Start(b, strings.TrimPrefix(l.URL, "https://"), headers...)
	return newRoute(b, name, &rest.Config{
		Host: proxy.URL, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAFile: proxy.CAFile},
	})
}

// floor is nginx with Curfew's credential and the Impersonate headers that an install sends for its one grant.
func (l lab) floor(b *testing.B, like install) route {
	token, err := l.GatewayToken(b.Context())
	must(b, err)
	var clusterID, roleID uuid.UUID
	must(b, like.DB.QueryRow(b.Context(), "SELECT cluster_id, role_id FROM grants").Scan(&clusterID, &roleID))
	return l.nginx(b, "nginx-impersonating", token,
		"Impersonate-User "+binding.User("acme", "ana@acme.example"),
		"Impersonate-Group "+binding.Group(clusterID, roleID, "default"))
}

// install is a Curfew in a process of its own.
type install struct {
	*harness.Curfew
	process    *harness.Process
	admin, ana *harness.Client
}

func (l lab) install(b *testing.B, env ...string) (i install) {
	database, err := embedded.Start(b.Context(), b.TempDir())
	must(b, err)
	b.Cleanup(func() { _ = database.Stop() })
	i.Curfew, i.process = harness.Spawn(b, storage.Config{
		DatabaseURL: database.URL(), SecretKey: secret.NewKey(),
	}, append(env, "CURFEW_METRICS_LISTEN=127.0.0.1:0")...)
	i.admin = i.Workspace("acme")
	i.admin.AddCluster("prod", l.kubeconfig(b))
	i.ana = i.admin.Colleague("ana@acme.example", actor.Member)
	return i
}

// gateway gives ana a grant that is inside its notice window, so that every answer carries a Warning.
func (i install) gateway(b *testing.B, name string) route {
	g := i.admin.Grant(i.ana, "prod", "developer", "default", "55m")
	_, err := i.DB.Exec(b.Context(), `UPDATE grants SET starts_at = starts_at - '7 hours'::interval WHERE id = $1`, g.ID)
	must(b, err)
	return routeOf(b, name, i.ana)
}

func routeOf(b *testing.B, name string, holder *harness.Client) route {
	return newRoute(b, name, configOf(b, holder))
}

func configOf(b *testing.B, holder *harness.Client) *rest.Config {
	kubeconfig, err := clientcmd.LoadFromFile(holder.Kubeconfig())
	must(b, err)
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, &clientcmd.ConfigOverrides{
		CurrentContext: "prod",
	}).ClientConfig()
	must(b, err)
	return config
}

func (i install) residentKiB(b *testing.B) float64 {
	return harness.Metric(b, i.process.MetricsURL, "process_resident_memory_bytes") / 1024
}

// liveKiB is the heap and the stacks after a collection.
func (i install) liveKiB(b *testing.B) float64 {
	metrics := i.process.MetricsURL
	for range 2 { // pooled buffers last through one collection
		must(b, route{name: "metrics", url: metrics, client: http.DefaultClient}.call(http.MethodGet,
			"/debug/pprof/heap?gc=1", ""))
	}
	return (harness.Metric(b, metrics, "go_memstats_heap_alloc_bytes") +
		harness.Metric(b, metrics, "go_memstats_stack_inuse_bytes")) / 1024
}
