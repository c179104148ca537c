package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// runScene is ana at her laptop, in a group whose rule gives developer.
type runScene struct {
	*kubeScene
	*laptop
}

func newRunScene(t *testing.T, atOnce, perDay string) runScene {
	t.Parallel()
	s := newKubeScene(t)
	s.admin.Create("/tenants/me/rules", harness.JSON(rule.Draft{
		GroupID: s.team("on-call", s.ana).ID, Cluster: "prod", Role: "developer", Namespace: s.pod.Namespace,
		AtOnce: atOnce, PerDay: perDay,
	}))
	return runScene{s, newLaptop(t, "").as(s.curfew, s.ana)}
}

func (s runScene) run(role, script string) *exec.Cmd {
	return s.laptop.curfew("run", "--cluster", "prod", "--role", role, "-n", s.pod.Namespace, "--", "sh", "-c", script)
}

// begin runs a command that ends when the function that it returns is called.
func (s runScene) begin(role string) (*underway, func() outcome) {
	cmd := s.run(role, "echo started; cat")
	stdin := world.Must(cmd.StdinPipe())
	u := s.start(cmd)
	return u, func() outcome {
		must(u.t, stdin.Close())
		return s.check(u.end(), true)
	}
}

// onTerminal starts a command as if it had been typed, and returns the keyboard.
func onTerminal(t *testing.T, cmd *exec.Cmd) (*underway, *os.File) {
	u, terminal := &underway{t: t, cmd: cmd}, world.Must(pty.Start(cmd))
	t.Cleanup(func() { _ = terminal.Close() })
	go func() { _, _ = io.Copy(&u.stdout, terminal) }()
	return u, terminal
}

func TestRunKeepsItsCommandsStatusSignalsAndTerminalAndGivesBackOnlyItsOwn(t *testing.T) {
	s := newRunScene(t, "40m", "1h")
	status := func(o outcome) int {
		if failed, ok := errors.AsType[*exec.ExitError](o.err); ok {
			return failed.ExitCode()
		}
		return 0
	}
	world.Equal(t, "no such command", status(finish(s.laptop.curfew("run", "--last", "--", "no-such-command"))), 127)
	failed := finish(s.run("developer", "echo out; exit 3"))
	world.Equal(t, "its status and output", fmt.Sprint(status(failed), " ", failed.stdout), "3 out\n")
	world.Equal(t, "grants after it", len(liveGrants(s.ana)), 0)

	terminated := s.start(s.run("developer", "echo started; exec sleep 100"))
	terminated.says("(started)")
	must(t, terminated.cmd.Process.Signal(syscall.SIGTERM))
	world.Equal(t, "its status after a signal", status(terminated.end()), 128+int(syscall.SIGTERM))

	typed, terminal := onTerminal(t, s.run("developer",
		`trap 'echo caught' INT; test -t 0 && echo on a terminal; until [ "$line" ]; do read line; done; echo "got $line"`))
	typed.says("(on a terminal)")
	world.Must(terminal.WriteString("\x03"))
	typed.says("(caught)")
	world.Equal(t, "grants while it cleans up", len(liveGrants(s.ana)), 1)
	world.Must(terminal.WriteString("more\n"))
	typed.says("(?s)(got more.*Gave back)")
	must(t, typed.cmd.Wait())
	world.Equal(t, "times that Ctrl-C arrived", strings.Count(typed.stdout.String(), "caught"), 1)

	first, endFirst := s.begin("developer")
	first.says("(started)")
	second, endSecond := s.begin("developer")
	second.says("(started)")
	endFirst()
	s.kubeScene.kubectl("get", "pods")
	endSecond()
	world.Equal(t, "grants after two runs at once", len(liveGrants(s.ana)), 0)

	s.grant("viewer", "8h")
	s.works(s.run("viewer", "true"), "already")
	world.Equal(t, "grants that she had before", len(liveGrants(s.ana)), 1)

	waiting, _ := s.begin("admin")
	waiting.says("(It is with admin@acme.example)")
	must(t, waiting.cmd.Process.Signal(os.Interrupt))
	s.check(waiting.end(), false, "Withdrew")
}

// The grants are as short as grants can be, and run by the real clock. On a slow machine one may end before it is
// renewed, so the test holds to what is true either way.
func TestRunRenewsByTheRuleAndThenAsksAnApprover(t *testing.T) {
	s := newRunScene(t, "10s", "20s")
	u, end := s.begin("developer")
	asked := u.says(`(?s)renewed.*an approver has been asked.*/requests/(\S+)\n`)
	s.admin.Do(http.MethodPost, "/tenants/me/requests/"+asked+"/approve", `{"note":"Go on"}`).Want(http.StatusOK)
	u.says("(?s)(Go on.*renewed)")
	s.kubeScene.kubectl("get", "pods")
	harness.Eventually(t, "the prompt to show the new end", func() bool {
		return regexp.MustCompile(`prod (1h|5\dm)`).MatchString(s.works(s.laptop.curfew("status", "--short")).stdout)
	})
	wantWithin(t, "its end", end().stderr, "Gave back")
	world.Equal(t, "grants after it", len(liveGrants(s.ana)), 0)
	wantText(t, "the prompt after it", s.works(s.laptop.curfew("status", "--short")).stdout, "")
}

func TestThePromptNeverWaitsOrFailsAndCatchesUpByItself(t *testing.T) {
	s := newRunScene(t, "40m", "1h")
	prompt := func(l *laptop) string {
		o := l.works(l.curfew("status", "--short"))
		return o.stdout + o.stderr
	}
	wantText(t, "signed out", prompt(newLaptop(t, "")), "")
	s.grant("admin", "3d")
	s.grant("viewer", "42m")
	s.kubeScene.curfew.Clock.Advance(10 * time.Minute)
	wantText(t, "with nothing kept", prompt(s.laptop), "")
	harness.Eventually(t, "the prompt to catch up", func() bool {
		return regexp.MustCompile(`^prod 3\dm\n$`).MatchString(prompt(s.laptop))
	})

	called, hungUp := make(chan struct{}), make(chan struct{})
	ring := sync.OnceFunc(func() { close(called) })
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		ring()
		<-hungUp
	}))
	defer silent.Close()
	defer close(hungUp)
	for range 3 {
		wantText(t, "with a server that never answers", prompt(s.with("CURFEW_URL="+silent.URL)), "")
	}
	<-called
}

func TestRequestWarnsOfAnEmergencyRule(t *testing.T) {
	s := newRunScene(t, "40m", "1h")
	s.admin.Create("/tenants/me/rules", harness.JSON(rule.Draft{
		GroupID: s.team("glass", s.ana).ID, Cluster: "prod", Role: "admin", Namespace: s.pod.Namespace, Emergency: true,
	}))
	request := func(flags ...string) *exec.Cmd {
		return s.laptop.curfew(append([]string{
			"request", "--cluster", "prod", "--role", "admin", "-n", s.pod.Namespace, "-r", "An outage",
		}, flags...)...)
	}
	s.works(request("--no-emergency"), "needs an approval")
	typed, terminal := onTerminal(t, request())
	typed.says(`(?s)(Every admin is told.*\[y/N\])`)
	world.Equal(t, "grants before the answer", len(liveGrants(s.ana)), 0)
	world.Must(terminal.WriteString("y\n"))
	typed.says("(Approved)")
	must(t, typed.cmd.Wait())
	s.works(request("-d", "30m"), "Every admin is told", "Approved")
}
