//go:build unix

package embedded

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/sleep"
)

// With serveDir set, the test binary plays a `curfew serve` that a test can signal.
const serveDir = "EMBEDDED_TEST_SERVE"

func TestMain(m *testing.M) {
	if dir := os.Getenv(serveDir); dir != "" {
		s, err := Start(context.Background(), dir)
		if err != nil {
			panic(err)
		}
		fmt.Println(s.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// closedDir is under a directory that only its owner may enter, as root's home is.
func closedDir(t *testing.T, name string) string {
	parent, err := os.MkdirTemp("", "home")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(parent)) })
	return filepath.Join(parent, name)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, how func(context.Context, string) (*Server, error), dir string) *Server {
	t.Helper()
	s, err := how(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	return s
}

func query(t *testing.T, url, sql string) (answer string) {
	t.Helper()
	conn, err := connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if rows := results[0].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

const remember, recall = "CREATE TABLE kept AS SELECT 'here' AS word", "SELECT word FROM kept"

func TestOneServerPerDirectoryAndCommandsBesideIt(t *testing.T) {
	t.Parallel()
	dir := closedDir(t, "my data")
	s := start(t, Start, dir)
	query(t, s.URL(), remember)
	if got := query(t, s.URL(), "SHOW listen_addresses"); got != "" {
		t.Errorf("listens on %q", got)
	}
	for _, private := range []string{filepath.Dir(dir), s.SocketDir()} {
		if info, err := os.Stat(private); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s is not private: %v, %v", private, info, err)
		}
	}
	if _, err := Start(t.Context(), dir); !errors.Is(err, ErrInUse) {
		t.Errorf("second Start: %v", err)
	}

	beside := start(t, Attach, dir)
	must(t, beside.Stop())
	if got := query(t, beside.URL(), recall); got != "here" {
		t.Errorf("after an attached command stopped: %q", got)
	}

	must(t, s.Stop())
	alone := start(t, Attach, dir)
	if got := query(t, alone.URL(), recall); got != "here" {
		t.Errorf("with no server running: %q", got)
	}
	must(t, alone.Stop())
	if ping(t.Context(), alone.URL()) == nil {
		t.Error("the command left its PostgreSQL running")
	}
}

func TestStartsAgainAfterCurfewIsKilled(t *testing.T) {
	t.Parallel()
	dir := closedDir(t, strings.Repeat("long", 30))
	serve := exec.Command(os.Args[0])
	serve.Env, serve.Stderr = append(os.Environ(), serveDir+"="+dir), os.Stderr
	_, err := serve.StdinPipe()
	must(t, err)
	out, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	query(t, strings.TrimSpace(url), remember)
	old := &Server{dir: dir}
	oldSocket, err := old.recordedSocketDir()
	must(t, err)
	if group, err := syscall.Getpgid(old.recordedPID()); err != nil || group == syscall.Getpgrp() {
		t.Errorf("Ctrl-C would reach PostgreSQL: process group %d, %v", group, err)
	}
	must(t, serve.Process.Kill())
	_ = serve.Wait()

	if got := query(t, start(t, Start, dir).URL(), recall); got != "here" {
		t.Errorf("after kill -9: %q", got)
	}
	if _, err := os.Stat(oldSocket); err == nil {
		t.Errorf("%s was left behind", oldSocket)
	}
}

func TestIgnoresAStaleProcessIDThatAnotherProcessNowHas(t *testing.T) {
	t.Parallel()
	dir := closedDir(t, "data")
	s := start(t, Start, dir)
	must(t, s.Stop())
	bystander := exec.Command("sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner.credential}
	must(t, bystander.Start())
	must(t, os.WriteFile(s.pidFile(), []byte(strconv.Itoa(bystander.Process.Pid)+"\n"), 0o644))
	must(t, os.WriteFile(s.socketRecord(), []byte(s.socket), 0o600))

	start(t, Start, dir)
	must(t, bystander.Process.Kill())
	if err := bystander.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("the bystander ended with %v", err)
	}
}

func TestComesBackWhenPostgreSQLIsKilled(t *testing.T) {
	t.Parallel()
	s, err := StartThrowaway(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	query(t, s.URL(), remember)
	killed := s.recordedPID()
	must(t, syscall.Kill(killed, syscall.SIGKILL))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for s.recordedPID() == killed || ping(ctx, s.URL()) != nil {
		must(t, sleep.For(ctx, pollEvery))
	}
	if got := query(t, s.URL(), recall); got != "here" {
		t.Errorf("after the restart: %q", got)
	}
	must(t, s.Stop())
	if _, err := os.Stat(s.dir); err == nil {
		t.Errorf("%s was left behind", s.dir)
	}
}

func TestNamesTheVersionThatTheDataNeeds(t *testing.T) {
	t.Parallel()
	dir := closedDir(t, "data")
	data := filepath.Join(dir, "postgres", "data")
	must(t, os.MkdirAll(data, 0o700))
	must(t, os.WriteFile(filepath.Join(data, "PG_VERSION"), []byte("99\n"), 0o600))
	if _, err := Start(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "written by PostgreSQL 99") {
		t.Errorf("got %v", err)
	}
}
