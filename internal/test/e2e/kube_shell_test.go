package e2e

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/workflow/bell"
)

// onTerminal runs sh through kubectl exec -it on a pseudo-terminal.
func (u *kubeUser) onTerminal() (*session, *exec.Cmd) {
	cmd := u.command("exec", "-it", "web", "--", "sh")
	terminal, err := pty.Start(cmd)
	must(u.t, err)
	u.t.Cleanup(func() { _ = terminal.Close() })
	u.endWithTest(cmd)
	s := &session{user: u, name: "exec", in: terminal, out: bufio.NewReader(terminal)}
	// The quotes keep the terminal's echo from passing for the answer.
	s.cause = func(word string) { fmt.Fprintf(terminal, "echo %s''%s\n", word[:1], word[1:]) }
	return s.works(), cmd
}

func (s *kubeScene) extend(g grant.Grant, by time.Duration) grant.Grant {
	g.EndsAt = new(g.EndsAt.Add(by))
	s.admin.Do(http.MethodPatch, "/tenants/me/grants/"+g.ID.String(), `{"ends_at":`+harness.JSON(g.EndsAt)+`}`).
		Want(http.StatusOK)
	return g
}

func wantStatusOne(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); !ok || exit.ExitCode() != 1 {
		t.Errorf("kubectl ended with %v", cmd.ProcessState)
	}
}

func TestAShellIsWarnedExtendedAndCutWithTheReason(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	// The viewer's grant ends first, and the shell does not depend on it.
	s.grant("viewer", "50m")
	g := s.grant("developer", "1h")
	shell, kubectl := s.onTerminal()
	access := "your access to prod as developer on namespace " + s.namespace
	for _, minutes := range []int{15, 5, 1} {
		s.setLeft(g, time.Duration(minutes)*time.Minute)
		wantText(t, "the notice", shell.await("curfew:"),
			fmt.Sprintf("curfew: %s ends in %d min (%s UTC); for more time, see %s/requests/new?grant=%s&tenant=acme\r\n",
				access, minutes, g.EndsAt.UTC().Format("15:04"), s.curfew.URL(), g.ID))
	}
	longer := g
	longer.EndsAt = new(approved(s.admin, askFor(s.ana, moreTime(g, "2h"))).EndsAt)
	newEnd := longer.EndsAt.UTC().Format("15:04 UTC")
	wantText(t, "more time", shell.await("curfew:"),
		"curfew: more time was granted; "+access+" now ends at "+newEnd+"\r\n")
	s.setLeft(longer, 10*time.Minute)
	shell.await("ends in 10 min")
	shell.works()

	s.setLeft(longer, 0)
	wantWithin(t, "the reason", shell.await("error: "),
		"error: curfew: "+access+" ended at "+newEnd+"; see "+s.curfew.URL()+"/?tenant=acme")
	wantStatusOne(t, kubectl)
}

// More time on a group's grant arrives as a direct grant of the same role and scope.
func TestAShellCarriesOnFromAGroupsGrantToADirectOne(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	shared := s.team("on-call", s.ana).grant("developer", "1h", "")
	shell, _ := s.onTerminal()
	s.setLeft(shared, 4*time.Minute)
	wantWithin(t, "the link", shell.await("ends in 4 min"), "grant="+shared.ID.String())

	own := grant.Grant{EndsAt: new(approved(s.admin, askFor(s.ana, moreTime(shared, "2h"))).EndsAt)}
	wantWithin(t, "more time", shell.await("curfew:"),
		"more time was granted; your access to prod as developer on namespace "+s.namespace+" now ends at "+
			own.EndsAt.UTC().Format("15:04 UTC"))
	s.setLeft(own, 10*time.Minute)
	wantWithin(t, "the next line", shell.await("curfew:"), "ends in 10 min")
	shell.works()
}

func TestACutShellSaysWhy(t *testing.T) {
	t.Parallel()
	for reason, cut := range map[string]func(*kubeScene, grant.Grant, *harness.Curfew, *pgtest.Relay){
		"was revoked": func(s *kubeScene, g grant.Grant, _ *harness.Curfew, _ *pgtest.Relay) { s.revoke(g) },
		"is shutting down": func(_ *kubeScene, _ grant.Grant, c *harness.Curfew, _ *pgtest.Relay) {
			_ = c.Stop(t.Context())
		},
		"cannot reach its database": func(_ *kubeScene, _ grant.Grant, _ *harness.Curfew, link *pgtest.Relay) { link.Cut() },
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s := newKubeScene(t)
			g := s.grant("developer", "1h")
			link := pgtest.NewRelay(t, s.curfew.Config.Storage.DatabaseURL)
			replica := s.curfew.Replica(func(c *server.Config) { c.Storage.DatabaseURL = link.URL })
			defer link.Restore()
			shell, kubectl := s.via(replica).onTerminal()
			cut(s, g, replica, link)
			wantWithin(t, "the reason", shell.await("error: curfew: "), reason)
			wantStatusOne(t, kubectl)
		})
	}
}

func TestASPDYShellIsWarnedAndCutWithTheReason(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "1h")
	shell, kubectl := s.over(t, "SPDY").onTerminal()
	s.setLeft(g, time.Minute)
	wantWithin(t, "the notice", shell.await("curfew:"), "ends in 1 min")
	shell.works()
	s.setLeft(g, 0)
	wantWithin(t, "the reason", shell.await("error: "), "error: curfew: your access to prod as developer")
	wantStatusOne(t, kubectl)
}

func TestAWorkspaceCanKeepNoticesOutOfShells(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "1h")
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_notices":false}`).Want(http.StatusOK)
	s.setLeft(g, 10*time.Minute)
	if o := s.kubectl("exec", "web", "--", "sleep", "3"); strings.Contains(o.stderr, "for more time") {
		t.Errorf("turned off, yet: %s", o.stderr)
	}
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_notices":true}`).Want(http.StatusOK)
	s.start("exec", "-i", "web", "--", "cat").await("for more time")
}

func TestALargeCopyIsUnharmedByNotices(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "1h")
	data := make([]byte, 100<<20)
	_, _ = rand.Read(data)
	must(t, os.WriteFile(filepath.Join(s.shell.Home, "sent"), data, 0o600))
	for _, ends := range [][2]string{{"sent", "web:there"}, {"web:there", "back"}} {
		done := make(chan outcome)
		go func() { done <- finish(s.command("cp", ends[0], ends[1])) }()
		var o outcome
		// Each move of the end is announced, so notices fall for as long as the copy lasts.
		for copying := true; copying; {
			select {
			case o = <-done:
				copying = false
			case <-time.After(50 * time.Millisecond):
				g = s.extend(g, time.Minute)
			}
		}
		must(t, o.err)
		// Copying from a pod, kubectl prints the pod's stderr on its own stdout.
		wantWithin(t, "what cp printed, from "+ends[0], o.stdout+o.stderr, "curfew: more time was granted")
	}
	for _, path := range []string{filepath.Join(s.pod.Dir, "there"), filepath.Join(s.shell.Home, "back")} {
		file, err := os.Open(path)
		must(t, err)
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		must(t, errors.Join(err, file.Close(), os.Remove(path)))
		wantText(t, "checksum of "+path, fmt.Sprintf("%x", sum.Sum(nil)), fmt.Sprintf("%x", sha256.Sum256(data)))
	}
}

func TestAKubeconfigWarnsOfItsOwnEnd(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	s.ana.Create("/me/kubeconfig", "") // never used, so never in the bell
	inBell := func() int {
		return len(harness.Decode[bell.Contents](s.curfew.SignIn(s.ana.Account).Get("/me/notifications")).Tokens)
	}
	s.curfew.Clock.Advance(29*24*time.Hour - time.Hour)
	wantText(t, "25 h before", s.kubectl("get", "pods").stderr, "")
	if inBell() != 0 {
		t.Error("the bell shows a kubeconfig 25 h before its end")
	}
	s.curfew.Clock.Advance(2 * time.Hour)
	harness.Eventually(t, "the kubeconfig in use, alone in the bell", func() bool { return inBell() == 1 })
	warning := s.kubectl("get", "pods").stderr
	wantWithin(t, "23 h before", warning, "Warning: curfew: this kubeconfig expires at ")
	wantWithin(t, "23 h before", warning, " UTC; get a new one at "+s.curfew.URL()+"/?tenant=acme\n")

	// As a token of `curfew login` is: it hangs on a sign-in. Naming the expiry tells the cache.
	_, err := s.curfew.DB.Exec(t.Context(), `UPDATE tokens SET sign_in_id = $1, expires_at = expires_at`,
		s.ana.Actor.SignInID)
	must(t, err)
	harness.Eventually(t, "the sign-in's warning in place of the token's", func() bool {
		warnings := s.get(s.pods).Header.Values("Warning")
		return len(warnings) == 1 && strings.Contains(warnings[0], "run `curfew login`")
	})
}

// The listener's other time-out, two minutes, applies only between requests.
func TestQuietStreamsOutliveTheHeaderTimeOut(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	sessions := []*session{s.watchConfigMaps(), s.followLogs(s.pod), s.execShell()}
	time.Sleep(11 * time.Second)
	for _, quiet := range sessions {
		quiet.works()
	}
}
