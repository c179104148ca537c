package bench

import (
	"bufio"
	"io"
	"net/http"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// openShell runs cat on a terminal, and returns a function that types a key and waits for its echo.
func openShell(b *testing.B, config *rest.Config, pod *kubecluster.Pod) func() {
	executor, err := remotecommand.NewWebSocketExecutor(config, http.MethodGet, config.Host+"/api/v1/namespaces/"+
		pod.Namespace+"/pods/web/exec?command=cat&stdin=true&stdout=true&tty=true")
	must(b, err)
	keys, keyboard := io.Pipe()
	screen, shown := io.Pipe()
	go func() {
		shown.CloseWithError(executor.StreamWithContext(b.Context(), remotecommand.StreamOptions{
			Stdin: keys, Stdout: shown, Tty: true,
		}))
	}()
	b.Cleanup(func() { _, _ = keyboard.Close(), screen.Close() })
	echoes := bufio.NewReader(screen)
	press := func() {
		_, err := keyboard.Write([]byte("%"))
		must(b, err)
		_, err = echoes.ReadString('%')
		must(b, err)
	}
	press()
	return press
}

func BenchmarkRecordedShells(b *testing.B) {
	l := newLab(b)
	curfew := l.install(b)
	pod, err := l.NewPod(b.Context())
	must(b, err)
	curfew.admin.Grant(curfew.ana, "prod", "developer", "*", "8h")
	config := configOf(b, curfew.ana)
	newRoute(b, "curfew", config)
	presses := map[string]func(){"plain": openShell(b, config, pod)}
	curfew.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"all"}`).Want(http.StatusOK)
	presses["recorded"] = openShell(b, config, pod)
	took := inTurns([]route{{name: "plain"}, {name: "recorded"}}, 3000, func(r route, into *samples) {
		into.time(presses[r.name])
	})
	b.ReportMetric(took[1].percentile(50)-took[0].percentile(50), "echo-added-ms")

	const count = 200
	before := curfew.residentKiB(b)
	for range count {
		openShell(b, config, pod)
	}
	time.Sleep(2 * time.Second) // so that each has stored a piece
	b.ReportMetric((curfew.residentKiB(b)-before)/count, "KiB/shell")
}
