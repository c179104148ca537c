//go:build faults

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/workflow/storage"
)

const knowledgeMemoryCap = 512 << 20

// loadedLibrary is a server in a process of its own, with a workspace that loads it and one that must not notice.
type loadedLibrary struct {
	t           *testing.T
	store       storage.Config
	process     *harness.Process
	busy, quiet *harness.Client
}

func newLoadedLibrary(t *testing.T, env ...string) loadedLibrary {
	store := storage.Config{DatabaseURL: pgtest.New(t), SecretKey: secret.NewKey()}
	curfew, process := harness.Spawn(t, store, env...)
	return loadedLibrary{t, store, process, curfew.Workspace("busy"), curfew.Workspace("quiet")}
}

// bears runs the load many times at once. Meanwhile the quiet workspace must be served, and memory stay under the cap.
func (l loadedLibrary) bears(times int, load func(i int)) {
	var running sync.WaitGroup
	for i := range times {
		running.Go(func() { load(i) })
	}
	done := make(chan struct{})
	go func() { running.Wait(); close(done) }()
	var slowest time.Duration
	for loaded := true; loaded; {
		began := time.Now()
		l.quiet.Page("/knowledge?q=disk")
		slowest = max(slowest, time.Since(began))
		select {
		case <-done:
			loaded = false
		case <-time.After(50 * time.Millisecond):
		}
	}
	peak := l.peakMemory()
	l.t.Logf("the neighbour's slowest page took %v, and the server peaked at %d MiB", slowest, peak>>20)
	if peak > knowledgeMemoryCap || *longFaults && slowest > 5*time.Second {
		l.t.Error("the load was not contained")
	}
}

func (l loadedLibrary) peakMemory() (bytes int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.process.PID))
	must(l.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &bytes)
	must(l.t, err)
	return bytes << 10
}

// mebibytesOf repeats a line. Without -faults.long it uses a twentieth of the size.
func mebibytesOf(size int, line string) string {
	size <<= 20
	if !*longFaults {
		size /= 20
	}
	return strings.Repeat(line, size/len(line))
}

const proseLine = "Drain the \"node\", wait for its pods to move, and renew the año's certificate.\n\n"

func TestFaultsOfManyUploadsAtOnce(t *testing.T) {
	l, text := newLoadedLibrary(t), mebibytesOf(5, proseLine)
	l.bears(40, func(i int) {
		l.busy.Do(http.MethodPut, fmt.Sprintf("/tenants/me/documents/%d.md", i), text).Want(http.StatusCreated)
	})
}

func TestFaultsOfLargeDocuments(t *testing.T) {
	l := newLoadedLibrary(t)
	for name, text := range map[string]string{
		"long.md": mebibytesOf(43, proseLine), "nested.md": mebibytesOf(18, strings.Repeat("- ", 10)+"word\n"),
	} {
		l.bears(1, func(int) { l.busy.Do(http.MethodPut, "/tenants/me/documents/"+name, text).Want(http.StatusCreated) })
		l.bears(12, func(int) {
			l.busy.Page("/knowledge/document?passage=300&path=" + name)
			if got := harness.Decode[struct{ Text string }](l.busy.Get("/documents/" + name)).Text; got != text {
				t.Errorf("%s came back as %d bytes of %d", name, len(got), len(text))
			}
		})
	}
}

func TestFaultsOfAGitServerThatHangs(t *testing.T) {
	hung, sound := gitserver.New(t), gitserver.New(t)
	hung.Commit(map[string]string{"a.md": "walrus"})
	sound.Commit(map[string]string{"a.md": "heron"})
	hung.Hung.Store(true)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	must(t, os.WriteFile(roots, hung.Certificate, 0o600))
	env := []string{"CURFEW_ALLOWED_NETWORKS=127.0.0.1", "SSL_CERT_FILE=" + roots}
	l := newLoadedLibrary(t, env...)
	add := func(by *harness.Client, name string, from *gitserver.Repository) {
		by.Create("/tenants/me/sources", fmt.Sprintf(`{"name":%q,"git_url":%q,"token":%q}`, name, from.URL, gitserver.Token))
	}
	settles := func(by *harness.Client, within time.Duration, want string) {
		t.Helper()
		began := time.Now()
		for strings.Contains(by.Get("/tenants/me/sources").Body, `"syncing"`) && time.Since(began) < within {
			time.Sleep(100 * time.Millisecond)
		}
		t.Logf("settled as %s after %v", want, time.Since(began))
		by.Get("/tenants/me/sources").Want(http.StatusOK, want).Without(`"syncing"`)
	}
	for i := range 6 {
		add(l.busy, fmt.Sprint("hung", i), hung)
	}
	harness.Eventually(t, "the fetches to hang", func() bool { return hung.Hanging.Load() >= 2 })
	add(l.quiet, "sound", sound)
	l.bears(1, func(int) { settles(l.quiet, 10*time.Second, `"synced"`) })
	if !*longFaults {
		return
	}

	l.process.Kill(t)
	hung.Hung.Store(false)
	restarted, _ := harness.Spawn(t, l.store, env...)
	busy := l.busy.On(restarted)
	settles(busy, 40*time.Second, `"synced"`)

	hung.Hung.Store(true)
	add(busy, "silent", hung)
	settles(busy, 40*time.Second, "cannot be reached")
}
