package connector

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
)

const rbac = "/apis/rbac.authorization.k8s.io/v1"

// mocks are a Curfew that asks for whatever a test likes, and a cluster that says yes to everything.
type mocks struct {
	curfew  http.RoundTripper
	reached chan string // the header and body of each request that got to the cluster
}

func newMocks(t *testing.T, owner tunnel.Owner, limit ceiling.Settings) mocks {
	m, links := mocks{reached: make(chan string, 100)}, make(chan *tunnel.Link, 1)
	cluster := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/api/v1" && !r.URL.Query().Has("limit") {
			m.reached <- fmt.Sprint(r.Header, string(body))
		}
		fmt.Fprint(w, `{"resources":[{"name":"secrets","namespaced":true},{"name":"nodes"}]}`)
	}))
	curfew := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if link, err := tunnel.Accept(w, r, tunnel.Hello{}); err == nil {
			links <- link
		}
	}))
	dir := t.TempDir()
	config := Config{
		URL: curfew.URL, CA: filepath.Join(dir, "ca"), Kubeconfig: filepath.Join(dir, "kube"), Settings: limit,
	}
	config.Token, _ = owner.NewToken()
	err := errors.Join(
		os.WriteFile(config.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: curfew.Certificate().Raw}), 0o600),
		os.WriteFile(config.Kubeconfig, []byte("current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\n"+
			"users: [{name: u, user: {token: its-own}}]\n"+
			"clusters: [{name: c, cluster: {certificate-authority: ca, server: '"+cluster.URL+"'}}]"), 0o600))
	c, newErr := New(config, slog.New(slog.DiscardHandler))
	if err := errors.Join(err, newErr); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- c.Run(ctx, ctx) }()
	link := <-links
	t.Cleanup(func() {
		stop()
		link.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
		cluster.Close()
		curfew.Close()
	})
	m.curfew = link.Transport()
	return m
}

// ask takes "METHOD path" and headers as name, value. It returns what reached the cluster, or "" after a refusal.
func (m mocks) ask(t *testing.T, call, body string, headers ...string) string {
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, "https://cluster"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := m.curfew.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if len(m.reached) > 0 {
		return <-m.reached
	} else if response.StatusCode != http.StatusForbidden {
		t.Errorf("%s: status %d", call, response.StatusCode)
	}
	return ""
}

func TestOnlyTheClustersOwnIdentitiesAreForwarded(t *testing.T) {
	id, role := uuid.New(), uuid.New()
	m := newMocks(t, tunnel.Owner{Workspace: "acme", ClusterID: id}, ceiling.Settings{DenyNamespaces: "kube-*"})
	const user, group, secrets = "Impersonate-User", "Impersonate-Group", "GET /api/v1/namespaces/apps/secrets"
	ana, own := "curfew:acme:ana", binding.Group(id, role, "*")
	for what, headers := range map[string][]string{
		"no identity":             nil,
		"groups alone":            {group, own},
		"an empty user":           {user, ""},
		"system:masters":          {user, ana, group, own, group, "system:masters"},
		"the same after a comma":  {user, ana, group, own + ",system:masters"},
		"a user of the cluster's": {user, "system:kube-controller-manager"},
		"another workspace":       {user, "curfew:acme-2:ana", group, own},
		"another cluster's group": {user, ana, group, binding.Group(uuid.New(), role, "*")},
		"an upgrade to h2c":       {user, ana, group, own, "Upgrade", "h2c"},
	} {
		if got := m.ask(t, secrets, "", headers...); got != "" {
			t.Errorf("%s reached the cluster: %s", what, got)
		}
	}
	for call, allowed := range map[string]bool{
		secrets: true, "GET /api/v1/nodes": true,
		"GET /api/v1/nodes/one/proxy/containerLogs/kube-system/etcd/etcd": false, "GET /api/v1/nodes/one/proxy/pods": false,
		"GET /api/v1/secrets": false, "GET /api/v1/watch/secrets": false, "GET /api/v1/namespaces/kube-system": false,
		"GET /api/v1/namespaces/kube-system/secrets": false, "GET /api/v1/namespaces/apps/../kube-system/secrets": false,
	} {
		if got := m.ask(t, call, "", user, ana, group, own); (got != "") != allowed {
			t.Errorf("%s: got %q", call, got)
		}
	}
	got := m.ask(t, secrets, "", user, ana, user, "stray", group, own, "Impersonate-Uid", "stray",
		"Impersonate-Extra-Scopes", "stray", "X-Remote-User", "stray", "Authorization", "Bearer stray")
	if strings.Contains(got, "stray") || !strings.Contains(got, "Bearer its-own") || !strings.Contains(got, own) {
		t.Errorf("the cluster got %s", got)
	}
}

func TestOnlyCurfewsOwnBindingsWithinTheCeilingAreMade(t *testing.T) {
	id, role := uuid.New(), uuid.New()
	m := newMocks(t, tunnel.Owner{Workspace: "acme", ClusterID: id},
		ceiling.Settings{Roles: "edit", ClusterWideRoles: "view", DenyNamespaces: "kube-*"})
	name := "curfew-" + id.String() + "-" + role.String()
	bind := func(clusterRole, scope string) string {
		return fmt.Sprintf(`{"metadata":{"name":%q,"labels":{"curfew/cluster":%q},"finalizers":["stray"]},`+
			`"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"ClusterRole","name":%q},`+
			`"subjects":[{"apiGroup":"rbac.authorization.k8s.io","kind":"Group","name":%q}]}`,
			name, id, clusterRole, binding.Group(id, role, scope))
	}
	const inApps, wide = rbac + "/namespaces/apps/rolebindings", rbac + "/clusterrolebindings"
	good := bind("edit", "apps")
	for _, allowed := range [][2]string{
		{"POST " + inApps, good}, {"PUT " + inApps + "/" + name, good}, {"DELETE " + inApps + "/" + name, "stray"},
		{"POST " + wide, bind("view", "*")}, {"GET /version", ""},
	} {
		if got := m.ask(t, allowed[0], allowed[1]); got == "" || strings.Contains(got, "stray") {
			t.Errorf("%s: the cluster got %q", allowed[0], got)
		}
	}
	for what, refused := range map[string][2]string{
		"someone else":       {"POST " + inApps, strings.Replace(good, binding.Group(id, role, "apps"), "mallory", 1)},
		"a second subject":   {"POST " + inApps, strings.Replace(good, `}]}`, `},{"kind":"User","name":"mallory"}]}`, 1)},
		"a Role":             {"POST " + inApps, strings.Replace(good, `"ClusterRole"`, `"Role"`, 1)},
		"another name":       {"POST " + inApps, strings.Replace(good, name, "keep", 1)},
		"a higher role":      {"POST " + inApps, bind("admin", "apps")},
		"the whole cluster":  {"POST " + wide, bind("edit", "*")},
		"a denied namespace": {"POST " + rbac + "/namespaces/kube-system/rolebindings", bind("edit", "kube-system")},
		"another's binding":  {"PUT " + inApps + "/admins", good},
		"deleting that":      {"DELETE " + wide + "/cluster-admin", ""},
		"deleting them all":  {"DELETE " + inApps, ""},
		"a patch":            {"PATCH " + inApps + "/" + name, good},
		"a ClusterRole":      {"PUT " + rbac + "/clusterroles/view", "{}"},
		"a climbing path":    {"GET " + rbac + "/clusterroles/../../../../api/v1/secrets", ""},
	} {
		if got := m.ask(t, refused[0], refused[1]); got != "" {
			t.Errorf("%s reached the cluster: %s", what, got)
		}
	}
}

func TestEachBadSettingIsNamedAndNoTokenIsRepeated(t *testing.T) {
	_, err := New(Config{
		URL: "http://curfew.example/pages", Token: "curfew_connector_hush", CA: "absent.pem", Kubeconfig: "absent",
		Settings: ceiling.Settings{ClusterWideRoles: "*"},
	}, nil)
	for _, name := range []string{
		"_URL (--url)", "_TOKEN", "_CA", "_CLUSTER_WIDE_ROLES (--cluster-wide-roles)", "kubeconfig",
	} {
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
