package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// shellLab has a pod, and ways to it by name.
type shellLab struct {
	lab
	pod     *kubecluster.Pod
	configs map[string]*rest.Config
}

// newShellLab reaches one pod directly, through kubectl proxy, and through a gateway with or without a connector, with
// or without recording.
func newShellLab(b *testing.B) shellLab {
	l := newLab(b)
	pod, err := l.NewPod(b.Context())
	must(b, err)
	must(b, l.Admin.Kubectl(b.Context(), "-n", pod.Namespace, "create", "rolebinding", "direct", "--clusterrole=edit",
		"--serviceaccount=default:direct").Run())
	direct := l.Config()
	direct.BearerToken = l.token
	configs := map[string]*rest.Config{"direct": direct, "kubectl-proxy": {Host: l.kubectlProxy(b).url}}
	for _, name := range []string{"curfew", "curfew-recorded", "connector", "connector-recorded"} {
		curfew := l.install(b)
		if strings.HasPrefix(name, "connector") {
			l.moveToConnector(b, curfew, 0)
		}
		if strings.HasSuffix(name, "recorded") {
			curfew.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"output"}`).Want(http.StatusOK)
		}
		curfew.admin.Grant(curfew.ana, "prod", "developer", "*", "8h")
		configs[name] = configOf(b, curfew.ana)
		newRoute(b, name, configs[name])
	}
	return shellLab{l, pod, configs}
}

func (l shellLab) exec(b *testing.B, way string, terminal bool, command ...string) error {
	config := l.configs[way]
	query := url.Values{"command": command, "stdout": {"true"}, "tty": {strconv.FormatBool(terminal)}}
	executor, err := remotecommand.NewWebSocketExecutor(config, http.MethodGet,
		config.Host+"/api/v1/namespaces/"+l.pod.Namespace+"/pods/web/exec?"+query.Encode())
	if err != nil {
		return err
	}
	return executor.StreamWithContext(b.Context(), remotecommand.StreamOptions{Stdout: io.Discard, Tty: terminal})
}

// forward gives a local address that leads to the pod's port 80.
func (l shellLab) forward(b *testing.B, way string) string {
	config := l.configs[way]
	address, err := url.Parse(config.Host + "/api/v1/namespaces/" + l.pod.Namespace + "/pods/web/portforward")
	must(b, err)
	dialer, err := portforward.NewSPDYOverWebsocketDialer(address, config)
	must(b, err)
	ready := make(chan struct{})
	forwarder, err := portforward.NewOnAddresses(dialer, []string{"127.0.0.1"}, []string{":80"}, b.Context().Done(),
		ready, io.Discard, io.Discard)
	must(b, err)
	failed := make(chan error, 1)
	go func() { failed <- forwarder.ForwardPorts() }()
	select {
	case <-ready:
	case err := <-failed:
		b.Fatal(err)
	}
	ports, err := forwarder.GetPorts()
	must(b, err)
	return fmt.Sprint("127.0.0.1:", ports[0].Local)
}

// compare does the same work each way in turns, and reports the median rates, also as shares of the first way's.
func compare(b *testing.B, unit string, amount float64, work func(way string) error, ways ...string) {
	routes := paging.Map(ways, func(name string) route { return route{name: name} })
	took := inTurns(routes, 7, func(r route, into *samples) {
		into.time(func() { must(b, work(r.name)) })
		time.Sleep(time.Second) // or the next way would pay for what this one stores afterwards
	})
	for i, name := range ways {
		b.ReportMetric(amount*1000/took[i].percentile(50), name+"-"+unit)
		if i > 0 {
			b.ReportMetric(took[0].percentile(50)/took[i].percentile(50), name+"/"+ways[0])
		}
	}
}

func BenchmarkStreams(b *testing.B) {
	l := newShellLab(b)
	b.Run("execs", func(b *testing.B) {
		const count = 120
		compare(b, "execs/s", count, func(way string) error {
			var clients errgroup.Group
			clients.SetLimit(8)
			for range count {
				clients.Go(func() error { return l.exec(b, way, false, "true") })
			}
			return clients.Wait()
		}, "kubectl-proxy", "curfew", "curfew-recorded", "connector", "connector-recorded")
	})
	b.Run("terminal", func(b *testing.B) {
		var log []byte
		for random := rand.New(rand.NewPCG(1, 1)); len(log) < 20e6; {
			log = fmt.Appendf(log, "level=info msg=served path=/orders/%d status=200 took=%dms request_id=%x\n",
				random.IntN(1e6), random.IntN(500), random.Uint64())
		}
		file := filepath.Join(l.pod.Dir, "log")
		must(b, os.WriteFile(file, log, 0o644))
		compare(b, "MB/s", 20, func(way string) error { return l.exec(b, way, true, "cat", file) },
			"curfew", "curfew-recorded")
	})
	b.Run("exec bytes", func(b *testing.B) {
		compare(b, "MB/s", 100, func(way string) error {
			return l.exec(b, way, false, "head", "-c", "100000000", "/dev/zero")
		}, "direct", "curfew", "connector")
	})
	b.Run("port-forward bytes", func(b *testing.B) {
		listener, err := l.pod.Listen(80)
		must(b, err)
		body := make([]byte, 100e6)
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			_, _ = w.Write(body)
		})}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		ways, forwards := []string{"direct", "curfew", "connector"}, map[string]route{}
		for _, way := range ways {
			forwards[way] = route{name: way, url: "http://" + l.forward(b, way), client: http.DefaultClient}
		}
		compare(b, "MB/s", 100, func(way string) error { return forwards[way].call(http.MethodGet, "/", "") }, ways...)
	})
}
