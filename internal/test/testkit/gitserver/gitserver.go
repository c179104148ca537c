// Package gitserver serves a repository over HTTPS on loopback, with git's own http-backend.
package gitserver

import (
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// Token is the password that the server asks for.
const Token = "git-token-0f5c1e"

// Repository has one branch, main.
type Repository struct {
	URL     string
	Dir     string
	Roots   *x509.CertPool
	Down    atomic.Bool  // while it is, the server answers 503 and quotes the password
	Fetches atomic.Int32 // packs that it has sent

	t testing.TB
}

var isolated = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// New serves an empty repository until the test ends.
func New(t testing.TB) *Repository {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	r := &Repository{Dir: t.TempDir(), Roots: x509.NewCertPool(), t: t}
	r.Git("init", "--initial-branch=main")
	quiet := log.New(io.Discard, "", 0)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: quiet, Env: append(
		[]string{"GIT_PROJECT_ROOT=" + r.Dir, "GIT_HTTP_EXPORT_ALL=1"}, isolated...,
	)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch _, password, _ := request.BasicAuth(); {
		case r.Down.Load():
			http.Error(w, "down for "+password, http.StatusServiceUnavailable)
		case password != Token:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			if request.Method == http.MethodPost {
				r.Fetches.Add(1)
			}
			backend.ServeHTTP(w, request)
		}
	}))
	server.Config.ErrorLog = quiet
	server.StartTLS()
	t.Cleanup(server.Close)
	r.URL = server.URL + "/.git"
	r.Roots.AddCert(server.Certificate())
	return r
}

// Git runs a command in the repository.
func (r *Repository) Git(arguments ...string) string {
	r.t.Helper()
	command := exec.Command("git", append([]string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com",
	}, arguments...)...)
	command.Dir, command.Env = r.Dir, append(os.Environ(), isolated...)
	output, err := command.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit writes files by path and commits everything.
func (r *Repository) Commit(files map[string]string) {
	r.t.Helper()
	for path, content := range files {
		path = filepath.Join(r.Dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
	r.Git("add", "--all")
	r.Git("commit", "--message=Change")
}
