package e2e

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// traefikKinds are defined without schemas: Traefik watches them all, and itself checks what it reads.
func traefikKinds() (definitions string) {
	for _, kind := range strings.Fields("IngressRoute IngressRouteTCP IngressRouteUDP Middleware MiddlewareTCP " +
		"ServersTransport ServersTransportTCP TLSOption TLSStore TraefikService") {
		definitions += fmt.Sprintf(`---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.traefik.io},
 spec: {group: traefik.io, scope: Namespaced, names: {kind: %[2]s, plural: %[1]ss}, versions: [{name: v1alpha1,
  served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
`, strings.ToLower(kind), kind)
	}
	return definitions
}

const gatewayAPIFront = `---
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: traefik},
 spec: {controllerName: traefik.io/gateway-controller}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: front, namespace: %s},
 spec: {gatewayClassName: traefik, listeners: [{name: pages, port: %s, protocol: HTTP},
  {name: gateway, port: %s, protocol: TLS, tls: {mode: Passthrough}}]}}
`

// An address of type IPv4 may not be on loopback, but the same text passes as a name.
const endpointOfService = `---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: FQDN,
 metadata: {name: curfew-%[1]s, namespace: %[2]s, labels: {kubernetes.io/service-name: curfew-%[1]s}},
 endpoints: [{addresses: ["127.0.0.1"], conditions: {ready: true, serving: true}}], ports: [{name: %[3]s, port: %[4]s}]}
`

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

func TestKubectlAndAConnectorWorkBehindTraefikAsTheChartSetsItUp(t *testing.T) {
	t.Parallel()
	traefik, err := tools.FindTraefik(t.Context())
	must(t, err)
	gatewayAPI, err := tools.FindGatewayAPI(t.Context())
	must(t, err)
	chart, err := filepath.Abs("../../../deploy/chart")
	must(t, err)
	admin := sharedCluster(t).Admin
	for way, setUp := range map[string]struct{ values, provider string }{
		"its own objects": {"gateway.traefik.enabled=true", "kubernetescrd"},
		"the Gateway API": {"gateway.route.enabled=true,gateway.route.parentRefs[0].name=front," +
			"pages.route.enabled=true,pages.route.parentRefs[0].name=front", "kubernetesgateway"},
	} {
		t.Run(way, func(t *testing.T) {
			plain, secure := harness.FreeAddress(t), harness.FreeAddress(t)
			s, config := newConnectorScene(t,
				harness.Start(t, func(c *server.Config) { c.KubePublicURL = "https://localhost:" + portOf(secure) }))
			objects := fmt.Sprintf(endpointOfService, "gateway", s.namespace, "https", portOf(s.curfew.KubeAddr)) +
				fmt.Sprintf(endpointOfService, "pages", s.namespace, "http", portOf(s.curfew.Addr))
			pages := "https://" + secure
			if setUp.provider == "kubernetescrd" {
				must(t, admin.Apply(s.ctx, traefikKinds()))
			} else {
				asAdmin(t, "apply", "--server-side", "-f", gatewayAPI)
				objects += fmt.Sprintf(gatewayAPIFront, s.namespace, portOf(plain), portOf(secure))
				pages = "http://" + plain
			}
			asAdmin(t, "wait", "crd", "--all", "--for=condition=established")
			render, err := admin.Helm(s.ctx, "template", "curfew", chart, "--set", setUp.values+
				",replicas=0,image=curfew:test,existingSecret=curfew,pages.host=curfew.example,gateway.host=localhost")
			must(t, err)
			rendered := finish(render)
			if rendered.err != nil || strings.Contains(rendered.stdout, "CURFEW_KUBE_CA") {
				t.Fatal("TLS is passed through, so kubeconfigs must hold Curfew's own authority: ", rendered)
			}
			apply := admin.Kubectl(s.ctx, "apply", "-n", s.namespace, "--validate=false", "-f", "-")
			apply.Stdin = strings.NewReader(rendered.stdout + objects)
			if o := finish(apply); o.err != nil {
				t.Fatal(o.err, o.stderr)
			}
			command := exec.Command(traefik, "--global.checknewversion=false", "--log.level=INFO",
				"--entrypoints.web.address="+plain, "--entrypoints.websecure.address="+secure,
				"--providers.providersthrottleduration=50ms", "--providers."+setUp.provider+".namespaces="+s.namespace,
				"--providers.kubernetesingress.namespaces="+s.namespace)
			command.Env = admin.Env
			harness.RunUntil(t, command, "Starting provider")

			harness.Connect(t, config)
			s.grant("developer", "1h")
			for _, protocol := range streamProtocols {
				wantText(t, protocol, s.over(t, protocol).kubectl("exec", "web", "--", "echo", "in").stdout, "in\n")
			}
			// With no Secret named, Traefik shows a certificate that it has just made up.
			browser := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
			harness.Eventually(t, "the pages", func() bool {
				request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, pages+"/readyz", nil)
				must(t, err)
				request.Host, request.Close = "curfew.example", true
				return harness.Send(t, browser, request).Body == "ok\n"
			})
		})
	}
}

func TestTheChartsRouteHasTimeForLongRequestsAndOnGKEAHealthCheck(t *testing.T) {
	t.Parallel()
	helm, err := tools.FindHelm(t.Context())
	must(t, err)
	render := func(flags ...string) string {
		rendered := finish(exec.Command(helm, append([]string{"template", "curfew", "../../../deploy/chart", "--set",
			"image=curfew:1,existingSecret=curfew,pages.host=a.example,gateway.host=b.example,gateway.traefik.enabled=true," +
				"pages.route.enabled=true,pages.route.parentRefs[0].name=front"}, flags...)...))
		must(t, rendered.err)
		return rendered.stdout
	}
	wantWithin(t, "anywhere", render(), "timeouts: {request: 600s}")
	onGKE := render("--api-versions", "networking.gke.io/v1/HealthCheckPolicy")
	wantWithin(t, "on GKE", onGKE, "requestPath: /readyz")
	wantWithin(t, "on GKE", onGKE, "timeoutSec: 600")
}
