package e2e

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

func newRecordedScene(t *testing.T, mode string) (*kubeScene, grant.Grant) {
	s := newKubeScene(t)
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"`+mode+`"}`).Want(http.StatusOK)
	g := s.grant("developer", "8h")
	s.awaitAllowed(s.pods)
	return s, g
}

// recorded waits until the workspace has that many recordings and the newest has ended, and gives it with its cast.
func (s *kubeScene) recorded(count int) (newest recording.Recording, cast harness.Response) {
	s.t.Helper()
	harness.Eventually(s.t, fmt.Sprint("recording ", count, " to end"), func() bool {
		all := harness.Decode[struct{ Recordings []recording.Recording }](s.admin.Get("/tenants/me/recordings")).Recordings
		if len(all) == count {
			newest = all[0]
		}
		return newest.EndedAt != nil
	})
	return newest, s.admin.Get("/tenants/me/recordings/" + newest.ID.String() + "/cast")
}

func TestShellsAreRecordedOverBothProtocolsAndPlayInAsciinema(t *testing.T) {
	t.Parallel()
	s, g := newRecordedScene(t, "all")
	asciinema, err := tools.FindAsciinema(s.ctx)
	must(t, err)
	for i, protocol := range streamProtocols {
		u := s.over(t, protocol)
		kubectl := u.command("exec", "-it", "web", "--", "sh")
		terminal, err := pty.StartWithSize(kubectl, &pty.Winsize{Cols: 100, Rows: 30})
		must(t, err)
		shell := &session{user: u, name: "exec", in: terminal, out: bufio.NewReader(terminal)}
		wantText(t, "the first line", shell.await("curfew:"), "curfew: this shell is recorded, with all that you type\r\n")
		fmt.Fprint(terminal, "printf '\\033]0;ti''tle\\a<b>a''ño\\n'; exit 3\n")
		shell.await("<b>año")
		_, _ = kubectl.Wait(), terminal.Close()

		made, cast := s.recorded(2*i + 1)
		cast.Want(http.StatusOK, `"width": 100, "height": 30`, `"i", "printf`).Without(`0;title`)
		if *made.ExitCode != 3 || made.Pod != "web" || made.Truncated || made.AccountID != s.ana.Account.ID {
			t.Errorf("over %s: %+v", protocol, made)
		}
		file := filepath.Join(t.TempDir(), "shell.cast")
		must(t, os.WriteFile(file, []byte(cast.Body), 0o600))
		player := exec.CommandContext(s.ctx, asciinema, "play", "--speed", "100", file)
		player.Env = append(os.Environ(), "HOME="+t.TempDir(), "LC_ALL=C.UTF-8")
		screen, err := pty.Start(player)
		must(t, err)
		played, _ := io.ReadAll(screen) // which ends in an error when the player does
		must(t, errors.Join(player.Wait(), screen.Close()))
		wantWithin(t, "what asciinema played", string(played), "<b>año")
		s.ana.VisitRaw(http.MethodGet, "/recordings/"+made.ID.String(), nil).
			Want(http.StatusOK, "&lt;b&gt;año").Without("<b>")

		piped := strings.Repeat("\xff\x00pipe", 400_000)
		cat := u.command("exec", "-i", "web", "--", "cat")
		cat.Stdin = strings.NewReader(piped)
		o := finish(cat)
		made, _ = s.recorded(2*i + 2)
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(piped))); o.stdout != piped || o.stderr != "" || !made.Truncated ||
			made.InputSHA256 != sum || made.OutputSHA256 != sum {
			t.Errorf("piped over %s, %d bytes came back with %q: %+v", protocol, len(o.stdout), o.stderr, made)
		}
	}
	// A quick command can end before the batch with its status is stored, and it is sealed only after that.
	harness.Eventually(t, "the shells on the receipt", func() bool { return len(s.receipt(g).Shells) == 4 })
	if shells := s.receipt(g).Shells; shells[0].RecordingID == nil || shells[0].Verb != "exec" ||
		*shells[2].ExitCode != 3 || len(s.admin.Events(audit.RecordingOpen)) != 6 {
		t.Errorf("the receipt's shells are %+v", shells)
	}
	harness.Eventually(t, "the recordings to verify", func() bool {
		report, err := s.curfew.Seals().Verify(s.ctx, s.admin.Account.TenantID, "")
		must(t, err)
		return report.Recordings == 4
	})
}

func TestAShellThatCannotBeRecordedDoesNotOpenOrIsCut(t *testing.T) {
	t.Parallel()
	s, _ := newRecordedScene(t, "output")
	shell, kubectl := s.onTerminal()
	_, err := s.curfew.DB.Exec(s.ctx, `ALTER TABLE recording_pieces ADD CHECK (false) NOT VALID;
		ALTER TABLE recordings ADD CHECK (terminal)`)
	must(t, err)
	shell.works()
	for _, protocol := range streamProtocols {
		wantWithin(t, protocol, s.over(t, protocol).refused("exec", "web", "--", "touch", "ran"), "cannot be stored")
	}
	if _, err := os.Stat(filepath.Join(s.pod.Dir, "ran")); err == nil {
		t.Error("a command ran unrecorded")
	}
	s.post("/api/v1/nodes/any/proxy/run/apps/web/web", "").Want(http.StatusForbidden, "shells are recorded")
	wantWithin(t, "the reason", shell.await("error: "), "the recording cannot be stored")
	wantStatusOne(t, kubectl)
	if made, _ := s.recorded(1); !made.CutShort {
		t.Errorf("%+v", made)
	}
}

func TestARecordingPlaysInABrowserAndShowsAnyMomentWithoutScripts(t *testing.T) {
	t.Parallel()
	s, _ := newRecordedScene(t, "output")
	s.kubectl("exec", "web", "--", "sh", "-c", `echo fi''rst; sleep 1; printf '\033[2J\033[Hsec''ond'`)
	made, _ := s.recorded(1)
	b := newTab(t, s.curfew).signIn("admin@acme.example").open("/admin/audit/recordings").press("a", "^web$")
	b.sees(".terminal", "second")
	b.MustElement("[data-play]").MustClick()
	b.MustElementR(".terminal", "first")
	b.MustElementR(".terminal", "second")

	moment := regexp.MustCompile(`href="([^"#]*)#screen"`).FindStringSubmatch(
		s.ana.Page("/recordings/" + made.ID.String()).Body)
	_, screen, _ := strings.Cut(s.ana.Page(moment[1]).Body, `class="terminal"`)
	screen, _, _ = strings.Cut(screen, "<form")
	if !strings.Contains(screen, "first") ||
		strings.Contains(screen, "second") {
		t.Errorf("at the first line's moment the screen is %s", screen)
	}
}
