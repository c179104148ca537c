package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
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
func (s runScene) begin(role string) (*underway, func()) {
	cmd := s.run(role, "echo started; cat")
	stdin := world.Must(cmd.StdinPipe())
	u := s.start(cmd)
	return u, func() { must(u.t, stdin.Close()) }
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

	typed, terminal := onTerminal(t, s.run("developer", `trap 'echo caught' INT; test -t 0 && echo on a terminal
		until [ "$line" = more ]; do read line; done; echo "got $line"`))
	typed.says("(on a terminal)")
	world.Must(terminal.WriteString("\x03\n")) // a signal that comes just before a read waits for its end
	typed.says("(caught)")
	world.Equal(t, "grants while it cleans up", len(liveGrants(s.ana)), 1)
	world.Must(terminal.WriteString("more\n"))
	typed.says("(?s)(got more.*Gave back)")
	must(t, typed.cmd.Wait())
	world.Equal(t, "times that Ctrl-C arrived", strings.Count(typed.stdout.String(), "caught"), 1)

	// A script stops at Ctrl-C only if what it was running died of it.
	typed, terminal = onTerminal(t, s.run("developer", "exec sed -u s/ping/pong/"))
	world.Must(terminal.WriteString("ping\n"))
	typed.says("(pong)")
	world.Must(terminal.WriteString("\x03"))
	want := "signal: interrupt"
	if signal.Ignored(os.Interrupt) {
		want = "exit status 130"
	}
	wantText(t, "its end after Ctrl-C", fmt.Sprint(typed.cmd.Wait()), want)

	unheard := s.run("developer", "exit 4")
	reader, writer, err := os.Pipe()
	must(t, errors.Join(err, reader.Close()))
	unheard.Stderr = writer
	world.Equal(t, "its status when nobody reads its messages", status(outcome{err: unheard.Run()}), 4)
	must(t, writer.Close())
	world.Equal(t, "grants after those", len(liveGrants(s.ana)), 0)

	first, endFirst := s.begin("developer")
	first.says("(started)")
	wire := link.New(t, "tcp", s.kubeScene.curfew.Addr)
	second, endSecond := runScene{s.kubeScene, s.with("CURFEW_URL=http://" + wire.Address)}.begin("developer")
	second.says("(started)")
	endFirst()
	s.check(first.end(), true, "Gave back")
	s.kubeScene.kubectl("get", "pods")
	wire.Cut()
	endSecond()
	second.says("(does not answer)")
	wire.Restore()
	s.check(second.end(), true, "Gave back")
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
	approve := func(id, decision string) {
		s.admin.Do(http.MethodPost, "/tenants/me/requests/"+id+"/approve", decision).Want(http.StatusOK)
	}
	const asks = `.*an approver has been asked.*/requests/(\S+)\n`
	asked := u.says(`(?s)renewed` + asks)

	// It sleeps through the time that is approved, as in a closed laptop.
	must(t, u.cmd.Process.Signal(syscall.SIGSTOP))
	approve(asked, `{"duration":"1m","note":"A minute"}`)
	s.kubeScene.curfew.Clock.Advance(3 * time.Minute)
	must(t, u.cmd.Process.Signal(syscall.SIGCONT))
	approve(u.says(`(?s)A minute.*The access ended`+asks), `{"note":"Go on"}`)
	u.says("(?s)(Go on.*renewed)")
	s.kubeScene.kubectl("get", "pods")
	harness.Eventually(t, "the prompt to show the new end", func() bool {
		return regexp.MustCompile(`prod (1h|5\dm)`).MatchString(s.works(s.laptop.curfew("status", "--short")).stdout)
	})
	end()
	s.check(u.end(), true, "Gave back")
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
	s.works(request("-d", "30m"), "Every admin is told", "nothing changed")
}
