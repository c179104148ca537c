//go:build node

package node

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/storage"
)

const (
	repository = "../../.."
	image      = "registry.example.com/curfew:1"
	busybox    = "registry.example.com/curfew:busybox"
	// The test is the cloud that gives the two Services their addresses.
	pagesAddress, gatewayAddress = "10.0.3.1", "10.0.3.2"
)

func TestBothChartsRunAsPodsAndAreUpgradedUnderAnOpenShell(t *testing.T) {
	dir := os.Getenv(insideVariable)
	if dir == "" {
		dir = t.TempDir()
		prepare(t, dir)
		inside := exec.CommandContext(t.Context(), "unshare", "--net", os.Args[0], "-test.v", "-test.timeout=80m")
		inside.Env, inside.Stdout, inside.Stderr = append(os.Environ(), insideVariable+"="+dir), os.Stdout, os.Stderr
		must(t, inside.Run())
		return
	}
	boot(t, dir)
	i := &install{t: t, cluster: kubectl{t, dir, filepath.Join(dir, "kubeconfig")}}
	defer i.explainFailure()
	i.installServer()
	i.installConnector()
	i.cluster.run("run", "web", "--image", busybox, "--command", "--", "sh", "-c",
		"echo started; echo served > /tmp/index.html; exec httpd -f -p 8080 -h /tmp")
	i.cluster.run("wait", "--for=condition=Ready", "pod/web", "--timeout="+patience.String())

	i.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"output"}`).Want(http.StatusOK)
	ana := i.admin.Colleague("ana@acme.example", actor.Member)
	grant := i.admin.Grant(ana, "prod", "developer", "default", "8h")
	i.user = kubectl{t, dir, ana.Kubeconfig()}
	await(t, "the grant to work", func() bool { return i.user.command("get", "pod", "web").Run() == nil })
	i.useContainer()
	i.upgradeUnderShell("curfew", "chart")
	i.upgradeUnderShell("curfew-connector", "connector-chart")

	i.cluster.run("get", "pod", "web-debug")
	i.admin.Do(http.MethodPatch, "/tenants/me/grants/"+grant.ID.String(),
		`{"ends_at":`+harness.JSON(time.Now().Add(15*time.Second))+`}`).Want(http.StatusOK)
	await(t, "the debugging pod to go", func() bool {
		return !strings.Contains(i.cluster.run("get", "pods"), "web-debug")
	})
	i.cluster.run("get", "pod", "web")
	world.Must(i.curfew.Seals().Verify(t.Context(), i.admin.Account.TenantID, ""))
}

// install is Curfew in the cluster that it guards.
type install struct {
	t             *testing.T
	cluster, user kubectl
	curfew        *harness.Curfew
	admin         *harness.Client
}

func (i *install) explainFailure() {
	if !i.t.Failed() {
		return
	}
	for _, args := range []string{
		"get pods --all-namespaces", "get events --all-namespaces --field-selector=type=Warning",
		"-n curfew-system logs --selector=app.kubernetes.io/instance --prefix --tail=40",
	} {
		said, _ := i.cluster.command(strings.Fields(args)...).CombinedOutput()
		i.t.Logf("kubectl %s:\n%s", args, said)
	}
}

func (i *install) helm(verb, release, chart string, args ...string) {
	run(i.t, i.cluster.dir, world.Must(tools.FindHelm(i.t.Context())), append([]string{
		verb, release, world.Must(filepath.Abs(repository + "/deploy/" + chart)), "-n", "curfew-system",
		"--kubeconfig", i.cluster.kubeconfig,
	}, args...)...)
	await(i.t, "the "+verb+" of "+release, func() bool {
		status := i.cluster.command("-n", "curfew-system", "rollout", "status", "deployment", release, "--timeout=1m")
		return status.Run() == nil
	})
}

func (i *install) installServer() {
	t := i.t
	database := world.Must(embedded.Start(t.Context(), t.TempDir()))
	t.Cleanup(func() { _ = database.Stop() })
	config := world.Must(pgconn.ParseConfig(database.URL()))
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	link.From(t, world.Must(net.Listen("tcp", hostAddress+":5432")), network, address, 0)
	store := storage.Config{
		DatabaseURL: "postgres://curfew@" + hostAddress + "/curfew?sslmode=disable", SecretKey: secret.NewKey(),
	}

	i.cluster.run("create", "namespace", "curfew-system")
	i.cluster.run("-n", "curfew-system", "create", "secret", "generic", "curfew",
		"--from-literal=CURFEW_DATABASE_URL="+store.DatabaseURL, "--from-literal=CURFEW_SECRET_KEY="+store.SecretKey)
	i.helm("install", "curfew", "chart", "--set", "image="+image+",existingSecret=curfew",
		"--set", "pages.ingress.enabled=false",
		"--set", "pages.host="+pagesAddress+",pages.serviceType=LoadBalancer,env.CURFEW_PUBLIC_URL=http://"+pagesAddress,
		"--set", "gateway.host="+gatewayAddress+",gateway.serviceType=LoadBalancer,gateway.ingress.enabled=false")
	for service, address := range map[string]string{"curfew-pages": pagesAddress, "curfew-gateway": gatewayAddress} {
		i.cluster.run("-n", "curfew-system", "patch", "service", service, "--subresource=status",
			"-p", `{"status":{"loadBalancer":{"ingress":[{"ip":"`+address+`"}]}}}`)
	}
	await(t, "the load balancer", func() bool { return fetch("http://"+pagesAddress+"/readyz") == "ok\n" })
	i.curfew = harness.Attach(t, store, pagesAddress, gatewayAddress)
	i.admin = i.curfew.Workspace("acme")
}

func (i *install) installConnector() {
	ticket := i.admin.AddConnectorCluster("prod").Connector
	must(i.t, os.WriteFile(filepath.Join(i.cluster.dir, "token.txt"), []byte(ticket.Token), 0o600))
	must(i.t, os.WriteFile(filepath.Join(i.cluster.dir, "ca.pem"), []byte(ticket.CA), 0o600))
	i.helm("install", "curfew-connector", "connector-chart", "--set", "image="+image+",url="+ticket.URL,
		"--set-file", "token=token.txt,ca=ca.pem", "--set", "roles={view,edit},clusterWideRoles={none}")
}

// fetch gives the body of an answer, or nothing.
func fetch(url string) string {
	client := &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (i *install) useContainer() {
	t, user := i.t, i.user
	world.Equal(t, "exec", user.run("exec", "web", "--", "sh", "-c", "echo $(hostname) is a container"),
		"web is a container\n")
	world.Equal(t, "logs", user.run("logs", "web"), "started\n")
	await(t, "the recording", func() bool {
		all := harness.Decode[struct{ Recordings []recording.Recording }](i.admin.Get("/tenants/me/recordings")).Recordings
		return len(all) == 1 &&
			strings.Contains(i.admin.Get("/tenants/me/recordings/"+all[0].ID.String()+"/cast").Body, "web is a container")
	})

	content := strings.Repeat(rand.Text(), 100_000)
	must(t, os.WriteFile(filepath.Join(user.dir, "sent"), []byte(content), 0o600))
	user.run("cp", "sent", "web:/tmp/copy")
	user.run("cp", "web:/tmp/copy", "back")
	world.Equal(t, "the copy is whole", string(world.Must(os.ReadFile(filepath.Join(user.dir, "back")))) == content, true)

	forward := user.start("port-forward", "web", "8080")
	await(t, "the port-forward", func() bool { return fetch("http://127.0.0.1:8080") == "served\n" })
	must(t, forward.process.Kill())

	debug := user.start("debug", "web", "-i", "--copy-to=web-debug", "--image", busybox, "--", "sh")
	await(t, "the debugging shell", func() bool {
		_, _ = io.WriteString(debug.input, "echo $(hostname) answers\n")
		return strings.Contains(debug.output.String(), "web-debug answers")
	})
	must(t, debug.process.Kill())
}

// upgradeUnderShell replaces a chart's pods while a shell is open and calls flow.
func (i *install) upgradeUnderShell(release, chart string) {
	t := i.t
	shell := i.user.start("exec", "-i", "web", "--", "sh")
	answers := func(word string) {
		_, _ = fmt.Fprintln(shell.input, "echo", word)
		await(t, "the shell to say "+word, func() bool { return strings.Contains(shell.output.String(), word) })
	}
	answers("before")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	made := make(chan int, 1)
	go func() {
		calls := 0
		for ; ctx.Err() == nil; calls++ {
			if said, err := i.user.command("get", "pod", "web").CombinedOutput(); err != nil && ctx.Err() == nil {
				t.Errorf("a call failed during the upgrade of %s: %s", release, said)
			}
			time.Sleep(time.Second)
		}
		made <- calls
	}()
	i.helm("upgrade", release, chart, "--reuse-values", "--set", "podAnnotations.upgraded=yes")
	await(t, "the shell's notice", func() bool {
		return strings.Contains(shell.output.String(), "this shell will close in")
	})
	time.Sleep(40 * time.Second) // past the grace period that a pod has by default
	answers("after")
	must(t, shell.input.Close())
	await(t, "the old pods to go", func() bool {
		return i.cluster.run("-n", "curfew-system", "get", "pods", "--selector=app.kubernetes.io/instance="+release,
			"-o", "jsonpath={.items[*].metadata.deletionTimestamp}") == ""
	})
	stop()
	t.Logf("%d calls were made during the upgrade of %s", <-made, release)
}
