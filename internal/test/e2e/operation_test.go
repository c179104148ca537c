package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/nginx"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestAReplicaCountsItsWorkAndDrainsOnSIGTERM(t *testing.T) {
	t.Parallel()
	curfew, process := harness.Spawn(t, storage.Config{DatabaseURL: pgtest.New(t), SecretKey: secret.NewKey()},
		"CURFEW_METRICS_LISTEN=127.0.0.1:0", "CURFEW_DRAIN_DELAY=4s")
	s := newKubeSceneOn(t, curfew, sharedCluster(t).URL, sharedCluster(t).CA)
	s.get(s.pods).Want(http.StatusForbidden)
	s.grant("viewer", "1h")
	s.awaitAllowed(s.pods)
	watch := s.open(http.StatusOK, s.pods+"?watch=true")
	for series, want := range map[string]float64{
		`curfew_gateway_requests_total{code="403",refusal="no_grant"}`: 1,
		`curfew_gateway_requests_total{code="200",refusal=""}`:         2,
		"curfew_gateway_open_streams":                                  1,
		"curfew_ready":                                                 1, `curfew_notices_total{channel="kubectl"}`: 0,
	} {
		if got := harness.Metric(t, process.MetricsURL, series); got != want {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
	rules, err := os.ReadFile("../../../deploy/alerts.yaml")
	must(t, err)
	scrape, err := http.NewRequestWithContext(t.Context(), http.MethodGet, process.MetricsURL+"/metrics", nil)
	must(t, err)
	harness.Send(t, http.DefaultClient, scrape).Want(http.StatusOK,
		regexp.MustCompile(`curfew_\w+`).FindAllString(string(rules), -1)...).Without("acme")

	stopped := make(chan error)
	go func() { stopped <- process.Stop() }()
	harness.Eventually(t, "/readyz to fail", func() bool {
		return s.ana.Do(http.MethodGet, "/readyz", "").Body == "shutting down\n"
	})
	s.get(s.pods).Want(http.StatusOK)
	s.awaitEnd(watch)
	must(t, <-stopped)
}

func TestKubectlWorksBehindAnNginxThatEndsTLS(t *testing.T) {
	t.Parallel()
	address := harness.FreeAddress(t)
	proxy := nginx.Start(t, address)
	s := newKubeScene(t, func(c *server.Config) {
		c.KubeListen, c.KubePublicURL, c.KubeCA, c.TrustedProxies = address, proxy.URL, proxy.CAFile, []string{"127.0.0.1"}
	})
	wantWithin(t, "the kubeconfig's server", s.config.Host, proxy.URL)
	g := s.grant("developer", "1h")
	s.awaitAllowed(s.pods)
	for _, protocol := range streamProtocols {
		wantText(t, protocol, s.over(t, protocol).kubectl("exec", "web", "--", "echo", "through").stdout, "through\n")
	}
	watch := s.start("get", "pods", "--watch")
	watch.await("web")
	shell, kubectl := s.onTerminal()
	s.setLeft(g, 0)
	shell.await("error: curfew: your access")
	wantStatusOne(t, kubectl)
	s.awaitEnd(watch.out)
}

func TestTheChartInstallsAndItsSettingsStartAServer(t *testing.T) {
	t.Parallel()
	admin, namespace := sharedCluster(t).Admin, newPod(t).Namespace
	root, err := os.Getwd()
	must(t, err)
	install := func(values ...string) outcome {
		command, err := admin.Helm(t.Context(),
			append([]string{"upgrade", "--install", "curfew", root + "/../../../deploy/chart", "-n", namespace,
				"--set", "replicas=0,image=curfew:test,pages.host=curfew.example,gateway.host=kube.curfew.example"}, values...)...)
		must(t, err)
		return finish(command)
	}
	kubectl := func(args ...string) outcome {
		return finish(admin.Kubectl(t.Context(), append(args, "-n", namespace)...))
	}
	wantWithin(t, "without a Secret", install().stderr, "set existingSecret")
	must(t, kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted").err)
	if o := install("--set", "existingSecret=curfew,env.CURFEW_NOTICE_PREFIX=acme,runAsUser=null", "--set-json",
		`extraVolumes=[{"name":"roots","emptyDir":{}}],extraVolumeMounts=[{"name":"roots","mountPath":"/roots"}],`+
			`extraEnv=[{"name":"SSL_CERT_DIR","value":"/roots"}]`); o.err != nil ||
		strings.Contains(o.stderr, "PodSecurity") {
		t.Fatal(o.err, o.stderr)
	}
	wantText(t, "what it made", kubectl("get", "ingress,pdb,service", "-o", "jsonpath={.items[*].metadata.name}").stdout,
		"curfew-gateway curfew-pages curfew curfew-gateway curfew-pages")

	wantText(t, "the pod", kubectl("get", "deployment", "curfew", "-o", "jsonpath={..runAsUser}{..mountPath} "+
		"{..fieldPath} {..env[-1].name}").stdout, "/tmp /etc/curfew /roots status.podIP SSL_CERT_DIR")

	env := strings.Fields(kubectl("get", "deployment", "curfew", "-o",
		"jsonpath={range .spec.template.spec.containers[0].env[*]}{.name}={.value} {end}").stdout)
	process := harness.Serve(t, append(harness.Start(t).Env(), env...),
		"--metrics-listen=127.0.0.1:0", "--log-format=text", "--drain-delay=0s")
	wantText(t, "its addresses", process.URL+" "+process.KubeURL, "https://curfew.example https://kube.curfew.example")
}
