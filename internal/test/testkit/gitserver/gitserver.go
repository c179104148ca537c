// Package gitserver serves a repository over HTTPS on loopback, with git's own http-backend.
package gitserver

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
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
	URL         string
	Dir         string
	Roots       *x509.CertPool
	Certificate []byte       // the one in Roots, as PEM
	Down        atomic.Bool  // while it is, the server answers 503 and quotes the password
	Hung        atomic.Bool  // while it is, the server begins its answer to a fetch and sends no more
	Hanging     atomic.Int32 // fetches that it has left hanging

	// Set these before the first request, to be as strict as a hosted service.
	User          string // the only user name that it takes, as Bitbucket does
	NeedsMultiACK bool   // refuse a client that does not offer multi_ack, as Azure DevOps does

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
		body, _ := io.ReadAll(request.Body) // a body that is cut short fails in the backend
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		fetching := request.Method == http.MethodPost
		switch user, password, _ := request.BasicAuth(); {
		case r.Down.Load():
			http.Error(w, "down for "+password, http.StatusServiceUnavailable)
		case password != Token, r.User != "" && user != r.User:
			w.WriteHeader(http.StatusUnauthorized)
		case fetching && r.NeedsMultiACK && !bytes.Contains(body, []byte("multi_ack")):
			w.WriteHeader(http.StatusBadRequest)
		case fetching && r.Hung.Load():
			r.Hanging.Add(1)
			_ = http.NewResponseController(w).Flush()
			<-request.Context().Done()
		default:
			if fetching {
				r.Fetches.Add(1)
			}
			backend.ServeHTTP(w, request)
		}
	}))
	server.Config.ErrorLog = quiet
	server.StartTLS()
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections)
	r.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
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
