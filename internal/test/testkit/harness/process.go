package harness

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// It is kept under bin/, so that the next test binary finds it up to date.
var binary = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	build := exec.Command("go", "build", "-o", "bin/test/curfew", "./cmd/curfew")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build curfew: %w\n%s", err, output)
	}
	return filepath.Join(root, "bin", "test", "curfew"), nil
})

// Command prepares the built curfew command, with no CURFEW_ variable but those in env.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(context.WithoutCancel(t.Context()), path, args...)
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "CURFEW_")
	}), env...)
	return command
}

// Process is curfew serve in a process of its own.
type Process struct {
	URL, KubeURL, MetricsURL string
	Output                   *Log // both streams
	PID                      int

	running *child.Process
}

var serving = regexp.MustCompile(`pages=(\S+) gateway=(\S+) metrics=(\S+)\s`)

// Serve runs curfew serve on free ports until the test ends.
func Serve(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	return serveWith(t, env, func(env []string) *exec.Cmd {
		return Command(t, env, append([]string{"serve"}, args...)...)
	})
}

func serveWith(t testing.TB, env []string, command func(env []string) *exec.Cmd) *Process {
	t.Helper()
	p := RunUntil(t, command(append([]string{"CURFEW_LISTEN=127.0.0.1:0", "CURFEW_KUBE_LISTEN=127.0.0.1:0"}, env...)), "")
	Eventually(t, "curfew serve to start", func() bool { return serving.MatchString(p.Output.String()) })
	found := serving.FindStringSubmatch(p.Output.String())
	p.URL, p.KubeURL, p.MetricsURL = found[1], found[2], found[3]
	return p
}

// RunUntil starts a program that lasts until the test ends, and waits for it to print ready.
func RunUntil(t testing.TB, command *exec.Cmd, ready string) *Process {
	t.Helper()
	p := &Process{Output: &Log{}}
	command.Stdout, command.Stderr = p.Output, p.Output
	var err error
	p.running, err = child.Start(command, syscall.SIGTERM)
	if err != nil {
		t.Fatal(err)
	}
	p.PID = command.Process.Pid
	t.Cleanup(func() {
		_ = p.Stop() // a test that cares how it stops has stopped it already
		if t.Failed() {
			t.Logf("%s said:\n%s", filepath.Base(command.Path), p.Output)
		}
	})
	Eventually(t, filepath.Base(command.Path)+" to say "+ready, func() bool {
		select {
		case <-p.running.Done():
			t.Fatalf("%s ended before it said %s", command.Path, ready)
		default:
		}
		return strings.Contains(p.Output.String(), ready)
	})
	return p
}

// Stop sends SIGTERM and waits.
func (p *Process) Stop() error { return p.running.Stop(time.Minute) }

// Terminate sends SIGTERM and does not wait.
func (p *Process) Terminate(t testing.TB) {
	t.Helper()
	process, err := os.FindProcess(p.PID)
	if err == nil {
		err = process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.running.Done() }

// Kill is kill -9.
func (p *Process) Kill(t testing.TB) {
	t.Helper()
	process, err := os.FindProcess(p.PID)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = p.Stop() // only to wait for its end
}

// Env points a process at the same database as c.
func (c *Curfew) Env() []string {
	return []string{
		"CURFEW_DATABASE_URL=" + c.Config.Storage.DatabaseURL, "CURFEW_SECRET_KEY=" + c.Config.Storage.SecretKey,
	}
}

// Spawn is Start with the server in a process of its own, on an external database. Its clock cannot be advanced.
func Spawn(t testing.TB, store storage.Config, env ...string) (*Curfew, *Process) {
	t.Helper()
	return SpawnWith(t, store, func(own []string) *exec.Cmd { return Command(t, append(own, env...), "serve") })
}

// SpawnWith is Spawn for a server that command starts, given its variables.
func SpawnWith(t testing.TB, store storage.Config, command func(env []string) *exec.Cmd) (*Curfew, *Process) {
	t.Helper()
	p := serveWith(t, (&Curfew{Config: server.Config{Storage: store}}).Env(), command)
	c := Attach(t, store, strings.TrimPrefix(p.URL, "http://"), strings.TrimPrefix(p.KubeURL, "https://"))
	c.Log = p.Output
	return c, p
}

// Attach stands for a server that is already running at those addresses.
func Attach(t testing.TB, store storage.Config, addr, kubeAddr string) *Curfew {
	t.Helper()
	opened, err := storage.Attach(t.Context(), store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return &Curfew{
		Server: &server.Server{Store: opened, Addr: addr, KubeAddr: kubeAddr},
		Config: server.Config{Storage: store}, Clock: &Clock{}, t: t,
	}
}

// FreeAddress is a port on loopback that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Metric reads one series, named with its labels, from the metrics listener at base. One that is absent is 0.
func Metric(t testing.TB, base, series string) float64 {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, base+"/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	var value float64
	if _, rest, found := strings.Cut(Send(t, plain, request).Want(http.StatusOK).Body, "\n"+series+" "); found {
		_, _ = fmt.Sscan(rest, &value)
	}
	return value
}
