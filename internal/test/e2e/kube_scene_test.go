package e2e

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// kubeScene is the workspace "acme" with the cluster "prod", a pod of its own, and ana, who has a
// kubeconfig and no grant yet.
type kubeScene struct {
	*kubeUser
	curfew     *harness.Curfew
	admin, ana *harness.Client
	pod        *kubecluster.Pod
	pods       string // the path of the namespace's pods
}

func newKubeScene(t *testing.T, options ...harness.Option) *kubeScene {
	return newKubeSceneAt(t, sharedCluster(t).URL, sharedCluster(t).CA, options...)
}

func newKubeSceneAt(t *testing.T, server string, ca []byte, options ...harness.Option) *kubeScene {
	t.Helper()
	return newKubeSceneOn(t, harness.Start(t, options...), server, ca)
}

func newKubeSceneOn(t *testing.T, curfew *harness.Curfew, server string, ca []byte) *kubeScene {
	t.Helper()
	s := &kubeScene{curfew: curfew, pod: newPod(t)}
	s.pods = "/api/v1/namespaces/" + s.pod.Namespace + "/pods"
	s.admin = s.curfew.Workspace("acme")
	kubeconfig := kubecluster.Kubeconfig(server, ca, gatewayCredential(t))
	switch connectionOf(t) {
	case "connector":
		harness.Connect(t, harness.ConnectorConfig(t, s.admin.AddConnectorCluster("prod").Connector, kubeconfig))
	case "peer":
		harness.Connect(t,
			harness.ConnectorConfig(t, s.admin.On(curfew.Replica()).AddConnectorCluster("prod").Connector, kubeconfig))
	default:
		s.admin.AddCluster("prod", kubeconfig)
	}
	s.ana = s.admin.Colleague("ana@acme.example", actor.Member)
	s.kubeUser = newKubeUser(t, s.ana.Kubeconfig(), s.pod.Namespace)
	return s
}

// grant gives ana a role on the pod's namespace.
func (s *kubeScene) grant(role, duration string) grant.Grant {
	return s.admin.Grant(s.ana, "prod", role, s.pod.Namespace, duration)
}

func (s *kubeScene) revoke(g grant.Grant) { s.admin.Delete("/tenants/me/grants/" + g.ID.String()) }

// via is ana calling another replica.
func (s *kubeScene) via(replica *harness.Curfew) *kubeUser {
	return newKubeUser(s.t, s.ana.On(replica).Kubeconfig(), s.pod.Namespace)
}

var gatewayAccount struct {
	once  sync.Once
	token string
	err   error
}

// gatewayCredential is the token of the ServiceAccount that the cluster page tells admins to make.
func gatewayCredential(t *testing.T) string {
	cluster := sharedCluster(t)
	gatewayAccount.once.Do(func() {
		gatewayAccount.token, gatewayAccount.err = cluster.GatewayToken(context.Background())
	})
	must(t, gatewayAccount.err)
	return gatewayAccount.token
}

// kubeUser holds a kubeconfig from Curfew, for real clients and for requests made by hand.
type kubeUser struct {
	t         *testing.T
	ctx       context.Context
	shell     *kubecluster.Shell
	namespace string
	config    *rest.Config
	client    *http.Client
}

func newKubeUser(t *testing.T, kubeconfigPath, namespace string) *kubeUser {
	t.Helper()
	text, err := os.ReadFile(kubeconfigPath)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	u := &kubeUser{t: t, ctx: ctx, namespace: namespace}
	u.shell, err = sharedCluster(t).NewShell(string(text))
	must(t, err)
	u.config, err = clientcmd.RESTConfigFromKubeConfig(text)
	must(t, err)
	secure, err := rest.TLSConfigFor(u.config)
	must(t, err)
	secure.NextProtos = nil
	u.client = &http.Client{
		Transport:     &http.Transport{TLSClientConfig: secure, DisableCompression: true, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return u
}

// over returns the user with kubectl held to one of its two streaming protocols.
func (u *kubeUser) over(t *testing.T, protocol string) *kubeUser {
	held, shell := *u, *u.shell
	if protocol == "SPDY" {
		shell.Env = append([]string{
			"KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false", "KUBECTL_PORT_FORWARD_WEBSOCKETS=false",
		}, shell.Env...)
	}
	held.t, held.shell = t, &shell
	return &held
}

var streamProtocols = []string{"WebSocket", "SPDY"}

func (u *kubeUser) command(args ...string) *exec.Cmd {
	return u.shell.Kubectl(u.ctx, append([]string{"-n", u.namespace}, args...)...)
}

// outcome is how a client command ended.
type outcome struct {
	stdout, stderr string
	err            error
}

func finish(cmd *exec.Cmd) outcome {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return outcome{stdout.String(), stderr.String(), err}
}

// kubectl must succeed.
func (u *kubeUser) kubectl(args ...string) outcome {
	u.t.Helper()
	o := finish(u.command(args...))
	if o.err != nil {
		u.t.Fatalf("kubectl %v: %v\n%s", args, o.err, o.stderr)
	}
	return o
}

// refused must fail, and returns what kubectl printed.
func (u *kubeUser) refused(args ...string) string {
	u.t.Helper()
	o := finish(u.command(args...))
	if o.err == nil {
		u.t.Fatalf("kubectl %v succeeded:\n%s", args, o.stdout)
	}
	return o.stderr
}

// request takes headers as name, value, name, value.
func (u *kubeUser) request(method, path string, body io.Reader, headers ...string) *http.Request {
	u.t.Helper()
	r, err := http.NewRequestWithContext(u.ctx, method, u.config.Host+path, body)
	must(u.t, err)
	r.Header.Set("Authorization", "Bearer "+u.config.BearerToken)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func (u *kubeUser) get(path string, headers ...string) harness.Response {
	u.t.Helper()
	return harness.Send(u.t, u.client, u.request(http.MethodGet, path, nil, headers...))
}

func (u *kubeUser) post(path, json string) harness.Response {
	u.t.Helper()
	return harness.Send(u.t, u.client,
		u.request(http.MethodPost, path, strings.NewReader(json), "Content-Type", "application/json"))
}

// open returns the body of an answer with that status, unread.
func (u *kubeUser) open(status int, path string, headers ...string) io.ReadCloser {
	u.t.Helper()
	response, err := u.client.Do(u.request(http.MethodGet, path, nil, headers...))
	must(u.t, err)
	context.AfterFunc(u.ctx, func() { _ = response.Body.Close() })
	if response.StatusCode != status {
		u.t.Fatalf("GET %s: %s", path, response.Status)
	}
	return response.Body
}

// awaitEnd reads a stream that should end now. The bound is far above the promised second, since tests share the
// machine, and the benchmarks hold Curfew to that.
func (u *kubeUser) awaitEnd(stream io.Reader) {
	u.t.Helper()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, stream)
	}()
	select {
	case <-ended:
		must(u.t, u.ctx.Err())
	case <-time.After(15 * time.Second):
		u.t.Fatal("the stream stayed open")
	}
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.2000q\nwant %.2000q", what, got, want)
	}
}

func wantWithin(t *testing.T, what, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("%s:\n  got %.2000q\nlacks %q", what, got, part)
	}
}
