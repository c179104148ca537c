package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// fleet is two processes on one durable PostgreSQL. Both reach the cluster through a link that can be
// broken, and the second so reaches the database.
type fleet struct {
	*kubeScene
	replicas    [2]*harness.Curfew
	second      *harness.Process
	startSecond func()
	dataDir     string
	database    *pgtest.Relay
	cluster     *link.Link
	resend      *resendmock.Server
	collected   sync.Map // the ids of the events that the sink was sent
}

func newFleet(t *testing.T) *fleet {
	cluster := sharedCluster(t)
	f := &fleet{
		dataDir: t.TempDir(), resend: newResend(t), cluster: link.New(t, "tcp", strings.TrimPrefix(cluster.URL, "https://")),
	}
	postgres, err := embedded.Start(t.Context(), f.dataDir)
	must(t, err)
	t.Cleanup(func() { _ = postgres.Stop() })
	store := storage.Config{DatabaseURL: postgres.URL(), SecretKey: secret.NewKey()}
	env := []string{
		"CURFEW_RESEND_API_KEY=" + resendmock.Key, "CURFEW_MAIL_FROM=curfew@example.com", "CURFEW_RESEND_URL=" + f.resend.URL,
		"CURFEW_ALLOWED_NETWORKS=127.0.0.1/32",
	}
	f.replicas[0], _ = harness.Spawn(t, store, env...)
	f.database = pgtest.NewRelay(t, store.DatabaseURL)
	env = append(env, "CURFEW_DATABASE_URL="+f.database.URL, "CURFEW_LISTEN="+harness.FreeAddress(t),
		"CURFEW_KUBE_LISTEN="+harness.FreeAddress(t))
	f.startSecond = func() { f.replicas[1], f.second = harness.Spawn(t, store, env...) }
	f.startSecond()
	f.kubeScene = newKubeSceneOn(t, f.replicas[0], "https://"+f.cluster.Address, cluster.CA)
	f.ctx = t.Context()
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		for e, lines := (audit.Event{}), json.NewDecoder(r.Body); lines.Decode(&e) == nil; {
			f.collected.Store(e.ID, true)
		}
	}))
	t.Cleanup(collector.Close)
	f.admin.Do(http.MethodPut, "/tenants/me/audit/sink", `{"url":"`+collector.URL+`"}`).Want(http.StatusOK)
	return f
}

// crashPostgres ends it with no checkpoint. It is started again a second later, and recovers from its log.
func (f *fleet) crashPostgres() {
	text, err := os.ReadFile(filepath.Join(f.dataDir, "postgres", "data", "postmaster.pid"))
	must(f.t, err)
	var pid int
	_, err = fmt.Sscan(string(text), &pid)
	must(f.t, err)
	process, err := os.FindProcess(pid)
	must(f.t, err)
	must(f.t, process.Signal(syscall.SIGQUIT))
}

// shift moves a grant through time, in a way that replicas notice as they do any change.
func (f *fleet) shift(g *grant.Grant, left time.Duration) {
	must(f.t, f.curfew.DB.QueryRow(f.ctx,
		`UPDATE grants SET starts_at = starts_at + by, email_at = email_at + by, ends_at = ends_at + by
		FROM (SELECT $2::timestamptz - ends_at AS by FROM grants WHERE id = $1) shift WHERE id = $1 RETURNING ends_at`,
		g.ID, time.Now().Add(left)).Scan(&g.EndsAt))
}

// worker is a person who reads, writes and watches through both replicas, by hand and through an agent.
type worker struct {
	*harness.Client
	grant  grant.Grant
	users  [2]*kubeUser
	agents [2]assistant
	closed [2]chan time.Time // when each watch ended
}

func (f *fleet) hire(name string) *worker {
	w := &worker{Client: f.admin.Colleague(name+"@acme.example", actor.Member)}
	w.grant = f.admin.Grant(w.Client, "prod", "developer", f.namespace, "8h")
	for i, replica := range f.replicas {
		w.users[i] = newKubeUser(f.t, w.On(replica).Kubeconfig(), f.namespace)
		w.users[i].ctx = f.ctx
		w.users[i].awaitAllowed(f.pods)
		w.agents[i] = assistantOf(f.t,
			w.On(replica).Create("/me/agent-sessions", `{"name":"load","duration":"1h","mode":"read"}`))
		watch, closed := w.users[i].open(http.StatusOK, f.pods+"?watch=true"), make(chan time.Time, 1)
		w.closed[i] = closed
		go func() {
			_, _ = io.Copy(io.Discard, watch)
			closed <- time.Now()
		}()
	}
	return w
}

// calls are what the worker does through one replica. Each reports whether it worked.
func (w *worker) calls(ctx context.Context, replica int) []func() bool {
	u := w.users[replica]
	send := func(method, path, body string) bool {
		response, err := u.client.Do(u.request(method, "/api/v1/namespaces/"+u.namespace+path,
			strings.NewReader(body), "Content-Type", "application/json").WithContext(ctx))
		return err == nil && response.Body.Close() == nil && response.StatusCode/100 == 2
	}
	return []func() bool{
		func() bool { return send(http.MethodGet, "/pods/web", "") },
		func() bool { return send(http.MethodPost, "/configmaps", `{"metadata":{"generateName":"load-"}}`) },
		func() bool {
			result, err := w.agents[replica].client.CallTool(ctx, &sdk.CallToolParams{
				Name:      "get_resource",
				Arguments: json.RawMessage(`{"cluster":"prod","namespace":"` + u.namespace + `","resource":"pods","name":"web"}`),
			})
			return err == nil && !result.IsError
		},
	}
}

// load repeats each call until stop, whatever comes of it.
func load(ctx context.Context, pause time.Duration, calls func(context.Context) []func() bool) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, call := range calls(ctx) {
		running.Go(func() {
			for ctx.Err() == nil {
				call()
				time.Sleep(pause)
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}
