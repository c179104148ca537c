package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// podOf gives what a connector's pod would start with, from its Deployment, its Secret and its ServiceAccount.
func podOf(t *testing.T, namespace, name, ca string) connector.Config {
	env := map[string]string{}
	for pair := range strings.FieldsSeq(asAdmin(t, "-n", namespace, "get", "deployment", name, "-o",
		"jsonpath={range .spec.template.spec.containers[0].env[*]}{.name}={.value} {end}")) {
		variable, value, _ := strings.Cut(strings.TrimPrefix(pair, "CURFEW_CONNECTOR_"), "=")
		env[variable] = value
	}
	config := harness.ConnectorConfig(t, connector.Ticket{
		URL: env["URL"], CA: ca,
		Token: asAdmin(t, "-n", namespace, "get", "secret", name, "-o", "go-template={{.data.token | base64decode}}"),
	}, kubecluster.Kubeconfig(sharedCluster(t).URL, sharedCluster(t).CA,
		asAdmin(t, "-n", namespace, "create", "token", name)))
	config.Roles, config.ClusterWideRoles, config.DenyNamespaces =
		env["ROLES"], env["CLUSTER_WIDE_ROLES"], env["DENY_NAMESPACES"]
	return config
}

func bindableBy(t *testing.T, clusterRole string) string {
	return asAdmin(t, "get", "clusterrole", clusterRole, "-o", `jsonpath={.rules[?(@.verbs[0]=="bind")].resourceNames}`)
}

func TestClusterAddInstallsAConnectorThatWorksWithinItsCeiling(t *testing.T) {
	t.Parallel()
	gatewayCredential(t) // or the two would race to make the namespace
	curfew := harness.Start(t, func(c *server.Config) { c.ConnectorImage = "example.com/curfew:1" })
	admin, ca, pod := curfew.Workspace("acme"), string(curfew.Authority.PEM()), newPod(t)
	l := newLaptop(t, sharedCluster(t).Kubeconfig()).as(curfew, admin)
	add := func(name string, flags ...string) *exec.Cmd {
		return l.curfew(append([]string{"cluster", "add", name, "--connector", "--wait=0s"}, flags...)...)
	}
	l.fails(add("prod"), "create  Deployment curfew-system/curfew-connector", "nothing was changed")
	admin.Get("/tenants/me/clusters").Want(http.StatusOK, `"clusters":[]`)
	said := l.works(add("prod", "--yes", "--roles=view,edit", "--cluster-wide-roles=none"),
		"example.com/curfew:1", "has not connected yet").stderr
	wantText(t, "what it may bind", bindableBy(t, connector.Name), `["edit","view"]`)
	first := podOf(t, connector.Namespace, connector.Name, ca)
	if harness.Connect(t, first); strings.Contains(said, first.Token) {
		t.Error("the token was printed")
	}
	admin.Grant(admin, "prod", "developer", pod.Namespace, "1h")
	user := newKubeUser(t, admin.Kubeconfig(), pod.Namespace)
	wantText(t, "exec", user.kubectl("exec", "web", "--", "echo", "in").stdout, "in\n")
	l.fails(add("other", "--yes"), "already has a connector")
	l.fails(l.curfew("cluster", "add", "prod", "--yes"), "prod has a connector")

	// Running it again, or the page's command, changes the token and keeps the ceiling.
	l.works(add("prod", "--yes"), "update  Deployment", "view")
	second := podOf(t, connector.Namespace, connector.Name, ca)
	id := harness.Decode[struct{ Clusters []struct{ ID string } }](admin.Get("/tenants/me/clusters")).Clusters[0].ID
	ticket := harness.Decode[harness.Ticketed](admin.Create("/tenants/me/clusters/"+id+"/connector-token", "")).Connector
	rotation := exec.CommandContext(t.Context(), "sh", "-ec", ticket.Rotation())
	rotation.Env = sharedCluster(t).Admin.ScriptEnv()
	l.works(rotation)
	third := podOf(t, connector.Namespace, connector.Name, ca)
	if second.Token == first.Token || third.Token != ticket.Token || third.Settings != first.Settings {
		t.Errorf("the ceiling went from %+v to %+v, or a token stayed", first.Settings, third.Settings)
	}

	// An image that does not know a part of the ceiling is found out when it connects.
	l.works(add("prod", "--yes", "--image=example.com/curfew:0"))
	kept, ended := podOf(t, connector.Namespace, connector.Name, ca), make(chan outcome, 1)
	go func() {
		ended <- finish(l.curfew("cluster", "add", "prod", "--connector", "--yes", "--roles=view", "--wait=2m"))
	}()
	var lacking connector.Config
	harness.Eventually(t, "the new token and ceiling", func() bool {
		lacking = podOf(t, connector.Namespace, connector.Name, ca)
		return lacking.Token != kept.Token && lacking.Roles == "view"
	})
	lacking.ViewOnlyNamespaces = "none"
	harness.Connect(t, lacking)
	l.check(<-ended, false, "pass --image example.com/curfew:1", "enforces only", "view-only-namespaces=none")

	// The grant is now above the ceiling, and both lists say so.
	for _, command := range []string{"status", "grants"} {
		harness.Eventually(t, command+" to explain the grant", func() bool {
			return strings.Contains(l.works(l.curfew(command)).stderr,
				"developer on prod/"+pod.Namespace+": This is above the ceiling")
		})
	}
}

func TestTheConnectorsChartWorksThroughAnHTTPProxy(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	chart, err := filepath.Abs("../../../deploy/connector-chart")
	must(t, err)
	asAdmin(t, "label", "namespace", s.namespace, "pod-security.kubernetes.io/warn=restricted")
	// Go sends nothing for localhost to a proxy, but does not know the name in capitals.
	install, err := sharedCluster(t).Admin.Helm(s.ctx, "install", "edge", chart, "-n", s.namespace, "--set",
		"replicas=0,image=curfew:test,roles={edit},clusterWideRoles={none},denyNamespaces={kube-*},token="+config.Token+
			",url="+strings.Replace(config.URL, "127.0.0.1", "LOCALHOST", 1))
	must(t, err)
	if o := finish(install); o.err != nil || strings.Contains(o.stderr, "PodSecurity") {
		t.Fatal(o.err, o.stderr)
	}
	wantText(t, "what it may bind", bindableBy(t, s.namespace+"-edge"), `["edit"]`)
	config = podOf(t, s.namespace, "edge", string(s.curfew.Authority.PEM()))
	kubeconfig, err := os.ReadFile(config.Kubeconfig)
	must(t, err)
	must(t,
		os.WriteFile(config.Kubeconfig, []byte(strings.Replace(string(kubeconfig), "127.0.0.1", "LOCALHOST", 1)), 0o600))

	// The proxy opens Curfew's port alone, so the API server must be reached without it.
	tinyproxy, err := tools.FindTinyproxy(s.ctx)
	must(t, err)
	address, settings := harness.FreeAddress(t), filepath.Join(t.TempDir(), "tinyproxy.conf")
	_, own, _ := net.SplitHostPort(address)
	_, allowed, _ := net.SplitHostPort(s.curfew.KubeAddr)
	must(t, os.WriteFile(settings,
		fmt.Appendf(nil, "Listen 127.0.0.1\nPort %s\nConnectPort %s\nBasicAuth edge hush\n", own, allowed), 0o600))
	proxy := harness.RunUntil(t, exec.Command(tinyproxy, "-d", "-c", settings), "Accepting connections")
	config.Listen = harness.FreeAddress(t)
	process := harness.SpawnConnector(t, config, "HTTPS_PROXY=http://edge:hush@"+address, "NO_PROXY=", "no_proxy=")

	s.grant("developer", "1h")
	wantText(t, "exec", s.kubectl("exec", "web", "--", "echo", "in").stdout, "in\n")
	wantWithin(t, "the proxy's log", proxy.Output.String(), "CONNECT LOCALHOST:"+allowed)
	if harness.Metric(t, "http://"+config.Listen, "curfew_connector_connected") != 1 {
		t.Error("its metrics do not say that it is connected")
	}
	must(t, process.Stop())
}

func TestThePageTurnsToConnectedByItself(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	b := newTab(t, curfew).signIn(curfew.Workspace("acme").Account.Email).open("/admin/clusters/new").
		fill("name", "edge").fill("image", "example.com/curfew:1").fill("roles", "view; edit").
		press("main form button", "Get the command").sees("[role=alert]", "view;").
		fill("roles", "view").press("main form button", "Get the command").
		sees("main", "kubectl apply", `CURFEW_CONNECTOR_ROLES, value: "view"`, "Waiting for a connector")
	token := regexp.MustCompile(`curfew_connector_[\w-]+`).FindString(b.MustElement("main").MustText())
	config := harness.ConnectorConfig(t,
		connector.Ticket{URL: curfew.KubeURL(), Token: token, CA: string(curfew.Authority.PEM())}, gatewayKubeconfig(t))
	config.Roles, config.ClusterWideRoles = "view", "none"
	harness.Connect(t, config)
	b.sees("[data-settled]", "Connected")
	b.press("[data-settled] a", ".")
	wantText(t, "the roles on offer", b.MustElement("select[name=role]").MustEval(
		`() => [...this.options].filter((o) => !o.disabled).map((o) => o.value).join()`).Str(), "viewer")
}
