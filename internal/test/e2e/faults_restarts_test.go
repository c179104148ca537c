//go:build faults

package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// balancer stands for a Service: each new connection goes to the next of the replicas that are in it.
type balancer struct {
	mu       sync.Mutex
	replicas []string
	turn     int
}

func (b *balancer) set(replicas ...*harness.Curfew) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replicas = nil
	for _, replica := range replicas {
		b.replicas = append(b.replicas, replica.KubeAddr)
	}
}

func (b *balancer) next() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.turn++
	return b.replicas[b.turn%len(b.replicas)]
}

// listen gives the balancer's address.
func (b *balancer) listen(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = to.Close(), from.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if replica, err := net.Dial("tcp", b.next()); err != nil {
				_ = client.Close()
			} else {
				go pass(client, replica)
				go pass(replica, client)
			}
		}
	}()
	return listener.Addr().String()
}

func TestFaultsOfAnOutageAndARollingRestartCloseNoShellAndFailNoRead(t *testing.T) {
	outage := 20 * time.Second
	if *longFaults {
		outage = 90 * time.Second
	}
	p, service := newPair(t, "CURFEW_DRAIN_DELAY=3s", "CURFEW_DRAIN_TIMEOUT=1h"), &balancer{}
	p.ctx = t.Context()
	service.set(p.replicas[:]...)
	address := service.listen(t)
	p.connector.URL = "https://" + address
	startConnector := func() *harness.Process {
		return harness.SpawnConnector(t, p.connector, "CURFEW_CONNECTOR_DRAIN_TIMEOUT=1h")
	}
	connectors := []*harness.Process{startConnector(), startConnector()}
	p.grant("developer", "8h")
	var shells []*session
	for _, replica := range p.replicas {
		user := p.via(replica)
		user.ctx = t.Context()
		user.awaitAllowed(p.pods)
		shells = append(shells, user.execShell(), user.followLogs(p.pod))
	}

	user := p.via(p.replicas[0])
	user.ctx, user.config.Host = t.Context(), strings.Replace(user.config.Host, p.replicas[0].KubeAddr, address, 1)
	calls := (&worker{users: [2]*kubeUser{user}}).calls
	var reads, failedReads atomic.Int64
	stop := load(t.Context(), 50*time.Millisecond, func(ctx context.Context) []func() bool {
		read, write := calls(ctx, 0)[0], calls(ctx, 0)[1]
		counted := func() bool {
			if reads.Add(1); !read() && ctx.Err() == nil {
				failedReads.Add(1)
			}
			return true
		}
		return []func() bool{counted, counted, write}
	})
	defer stop()
	wantAllWell := func(after string) {
		for _, shell := range shells {
			shell.works()
		}
		if t.Logf("after %s, %d of %d reads have failed", after, failedReads.Load(), reads.Load()); failedReads.Load() > 0 {
			t.Fail()
		}
	}

	f := &fleet{kubeScene: p.kubeScene, replicas: p.replicas}
	for name, begin := range map[string]func(){"cut": p.database.Cut, "stalled": p.database.Stall} {
		ending := f.hire(name)
		f.shift(&ending.grant, outage/2)
		stopEnding := load(t.Context(), 50*time.Millisecond, func(ctx context.Context) []func() bool {
			return []func() bool{ending.calls(ctx, 0)[0], ending.calls(ctx, 1)[0]}
		})
		time.Sleep(time.Second)
		begin()
		time.Sleep(outage)
		wantAllWell("an outage with the database " + name)
		p.database.Restore()
		stopEnding()
		f.wantStoppedWithin(ending, *ending.grant.EndsAt, time.Second)
		time.Sleep(8 * time.Second)
		wantAllWell("its return")
	}

	replicas := p.replicas
	for i, old := range p.processes {
		replicas[i], _ = harness.Spawn(t, p.curfew.Config.Storage, p.env...)
		old.Terminate(t)
		time.Sleep(time.Second) // as long as Kubernetes might take
		service.set(replicas[:]...)
		time.Sleep(5 * time.Second)
	}
	wantAllWell("the replicas' restart")
	for _, old := range connectors {
		startConnector()
		old.Terminate(t)
		time.Sleep(3 * time.Second)
	}
	wantAllWell("the connectors' restart")
	stop()
	f.wantEveryWriteAudited()
	_, err := p.curfew.Seals().Verify(t.Context(), p.admin.Account.TenantID, "")
	must(t, err)
}

// lastRelease must be in the repository's history.
const lastRelease = "ebb4ddc"

func TestFaultsOfAnUpgradeLeaveTheLastReleaseServingObeyingRevokesAndAbleToStart(t *testing.T) {
	source := t.TempDir()
	if o := finish(exec.Command("sh", "-ec", `git -C ../../.. archive `+lastRelease+` | tar -x -C "$0"
		cd "$0"; go build -o curfew ./cmd/curfew`, source)); o.err != nil {
		t.Fatal(o.err, o.stderr)
	}
	store := storage.Config{DatabaseURL: pgtest.NewEmpty(t), SecretKey: secret.NewKey()}
	serveOld := func(env []string) *exec.Cmd {
		command := exec.Command(filepath.Join(source, "curfew"), "serve")
		command.Env = env
		return command
	}
	// The old binary makes its schema and starts to serve. Then the harness opens the database, which migrates it.
	old, process := harness.SpawnWith(t, store, serveOld)
	s := newKubeSceneOn(t, old, sharedCluster(t).URL, sharedCluster(t).CA)
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"output"}`).Want(http.StatusOK)
	g := s.grant("developer", "8h")
	s.awaitAllowed(s.pods)
	shell, kubectl := s.onTerminal()

	current, upgraded := harness.Spawn(t, store)
	shell.works()
	s.via(current).awaitAllowed(s.pods)
	s.post("/api/v1/namespaces/"+s.namespace+"/configmaps", `{"metadata":{"name":"old"}}`).Want(http.StatusCreated)
	group := firstID.FindStringSubmatch(s.admin.Create("/tenants/me/groups", `{"name":"old"}`).Body)[1]
	member := s.admin.Colleague("bo@acme.example", actor.Member)
	s.admin.Do(http.MethodPut, "/tenants/me/groups/"+group+"/members/"+member.Account.ID.String(), "").
		Want(http.StatusNoContent)
	pages := []string{"/", "/admin/grants", "/admin/people", "/admin/groups", "/admin/audit"}
	for _, page := range pages {
		s.admin.Page(page)
	}

	s.admin.On(current).Delete("/tenants/me/grants/" + g.ID.String())
	wantWithin(t, "the reason", shell.await("error: "), "was revoked")
	wantStatusOne(t, kubectl)
	s.recorded(1)
	s.admin.On(current).Grant(s.ana, "prod", "viewer", s.namespace, "8h")

	// After a rollback, the revoke and the grant that the new release made both hold.
	must(t, process.Stop())
	must(t, upgraded.Stop())
	back, restarted := harness.SpawnWith(t, store, serveOld)
	user := s.via(back)
	user.awaitAllowed(s.pods)
	user.post("/api/v1/namespaces/"+s.namespace+"/configmaps", `{"metadata":{"name":"back"}}`).Want(http.StatusForbidden)
	s.admin.On(back).Grant(member, "prod", "viewer", s.namespace, "8h")
	for _, page := range pages {
		s.admin.On(back).Page(page)
	}
	must(t, restarted.Stop())

	again, _ := harness.Spawn(t, store)
	s.via(again).awaitAllowed(s.pods)
	_, err := again.Seals().Verify(t.Context(), s.admin.Account.TenantID, "")
	must(t, err)
	if log := process.Output.String() + restarted.Output.String(); strings.Contains(log, "SQLSTATE") {
		t.Errorf("the database refused the last release something:\n%s", log)
	}
}
