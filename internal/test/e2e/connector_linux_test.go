package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

const privateSide = "PRIVATE_CLUSTER_TICKET"

// The test runs itself again in a network namespace with nothing but loopback, where it starts a cluster and its
// connector. The only way between the two sides is a socket file that leads to Curfew's gateway.
func TestAClusterInANetworkThatCurfewCannotReach(t *testing.T) {
	if inside := os.Getenv(privateSide); inside != "" {
		servePrivateCluster(t, inside)
		return
	}
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	sharedCluster(t) // installs the programs, which the other side could not
	ticket := admin.AddConnectorCluster("prod").Connector
	dir, err := os.MkdirTemp("", "way") // t.TempDir is too long for a socket's name
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	ticket.URL = filepath.Join(dir, "out")
	wayOut, err := net.Listen("unix", ticket.URL)
	must(t, err)
	link.From(t, wayOut, "tcp", curfew.KubeAddr, 0)

	bwrap, err := tools.FindBubblewrap(t.Context())
	must(t, err)
	command := exec.Command(bwrap, "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/",
		os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), privateSide+"="+harness.JSON(ticket))
	stay, err := command.StdinPipe()
	must(t, err)
	private := harness.RunUntil(t, command, "is ready")
	defer harness.Eventually(t, "the other side to end", func() bool {
		_ = stay.Close()
		return strings.Contains(private.Output.String(), "PASS")
	})
	said := regexp.MustCompile(`(\S+) in (\S+) is ready`).FindStringSubmatch(private.Output.String())
	if own, err := os.Readlink("/proc/self/ns/net"); err != nil || own == said[2] {
		t.Fatalf("both sides are in %s (%v)", own, err)
	}

	admin.Grant(admin, "prod", "developer", said[1], "1h")
	user := newKubeUser(t, admin.Kubeconfig(), said[1])
	for _, protocol := range streamProtocols {
		wantText(t, protocol, user.over(t, protocol).kubectl("exec", "web", "--", "readlink", "/proc/self/ns/net").stdout,
			said[2]+"\n")
	}
}

func servePrivateCluster(t *testing.T, ticket string) {
	install := connector.Install{Image: "curfew:test"}
	must(t, json.Unmarshal([]byte(ticket), &install.Ticket))
	install.URL = "https://" + link.New(t, "unix", install.URL).Address
	cluster := sharedCluster(t)
	script, err := install.Command()
	must(t, err)
	apply := exec.CommandContext(t.Context(), "sh", "-ec", script)
	apply.Env = cluster.Admin.ScriptEnv()
	if o := finish(apply); o.err != nil {
		t.Fatal(o.err, o.stderr)
	}
	harness.Connect(t, podOf(t, connector.Namespace, connector.Name, install.CA))
	network, err := os.Readlink("/proc/self/ns/net")
	must(t, err)
	fmt.Println(newPod(t).Namespace, "in", network, "is ready")
	_, _ = io.Copy(io.Discard, os.Stdin) // until the other side has finished
}
