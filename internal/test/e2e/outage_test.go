package e2e

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// pair is two processes whose one way to the database can be broken. The cluster is reached through a connector, which
// is linked to the second, and ana calls the first. Shells are recorded.
type pair struct {
	*kubeScene
	database  *pgtest.Relay
	env       []string
	replicas  [2]*harness.Curfew
	processes [2]*harness.Process
	connector connector.Config
}

func newPair(t *testing.T, env ...string) *pair {
	store := storage.Config{DatabaseURL: pgtest.New(t), SecretKey: secret.NewKey()}
	p := &pair{database: pgtest.NewRelay(t, store.DatabaseURL)}
	p.env = append([]string{"CURFEW_DATABASE_URL=" + p.database.URL, "CURFEW_METRICS_LISTEN=127.0.0.1:0"}, env...)
	for i := range p.replicas {
		p.replicas[i], p.processes[i] = harness.Spawn(t, store, p.env...)
	}
	p.kubeScene, p.connector = newConnectorScene(t, p.replicas[0])
	p.connector.URL = p.processes[1].KubeURL
	p.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"output"}`).Want(http.StatusOK)
	t.Cleanup(p.database.Restore)
	return p
}

// postLater makes a write, and gives its status, or 0 if it got none.
func (u *kubeUser) postLater(ctx context.Context, configMap string) <-chan int {
	status := make(chan int, 1)
	request := u.request(http.MethodPost, "/api/v1/namespaces/"+u.namespace+"/configmaps",
		strings.NewReader(`{"metadata":{"name":"`+configMap+`"}}`), "Content-Type", "application/json")
	go func() {
		defer close(status)
		if response, err := u.client.Do(request.WithContext(ctx)); err == nil && response.Body.Close() == nil {
			status <- response.StatusCode
		}
	}()
	return status
}

func TestShellsAndReadsGoOnThroughAnOutageOfTheDatabaseAndWritesWait(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	harness.SpawnConnector(t, p.connector)
	p.grant("developer", "1h")
	p.awaitAllowed(p.pods)
	shell, kubectl := p.onTerminal()
	bo := p.admin.Colleague("bo@acme.example", actor.Member)
	ending := newKubeUser(t, bo.Kubeconfig(), p.namespace)
	p.admin.Grant(bo, "prod", "viewer", p.namespace, "1h")
	ending.awaitAllowed(p.pods)
	_, err := p.curfew.DB.Exec(p.ctx, "UPDATE grants SET ends_at = now() + '8 s' WHERE account_id = $1", bo.Account.ID)
	must(t, err)
	harness.Eventually(t, "the notice", func() bool { return ending.get(p.pods).Header.Get("Warning") != "" })
	watch := ending.open(http.StatusOK, p.pods+"?watch=true")

	p.database.Cut()
	impatient, giveUp := context.WithTimeout(p.ctx, 2*time.Second)
	defer giveUp()
	waiting, abandoned := p.postLater(p.ctx, "waited"), p.postLater(impatient, "abandoned")
	ending.awaitEnd(watch)
	ending.get(p.pods).Want(http.StatusForbidden, "ended at")
	shell.cause("meanwhile")
	shell.await("meanwhile")
	p.get(p.pods).Want(http.StatusOK)
	p.ana.Get("/readyz")
	riding := harness.Metric(t, p.processes[0].MetricsURL, "curfew_outage_riding_out")
	if <-abandoned != 0 || len(waiting) > 0 || riding != 1 {
		t.Error("a write was answered, or the outage is not in the metrics")
	}

	p.database.Restore()
	if status := <-waiting; status != http.StatusCreated {
		t.Errorf("the write that waited got %d", status)
	}
	shell.works()
	_, _ = io.WriteString(shell.in, "exit\n")
	must(t, kubectl.Wait())
	if made, cast := p.recorded(1); made.CutShort || !strings.Contains(cast.Body, "meanwhile") {
		t.Errorf("%+v\n%s", made, cast.Body)
	}
	p.get("/api/v1/namespaces/"+p.namespace+"/configmaps").Want(http.StatusOK, "waited").Without("abandoned")
	for _, process := range p.processes {
		awaitLog(t, process.Output, "the outage is over")
		log := process.Output.String()
		// Whatever was using the database as it went may say so, and how much that is depends on the moment.
		_, meanwhile, _ := strings.Cut(log, "riding out")
		meanwhile, _, _ = strings.Cut(meanwhile, "the outage is over")
		if strings.Count(log, "riding out") != 1 || strings.Count(meanwhile, "\n") > 4 {
			t.Errorf("the log:\n%s", log)
		}
	}
}

func TestAWriteWhoseWaitForTheDatabaseRunsOutIsToldWhyAndNeverSent(t *testing.T) {
	t.Parallel()
	var database *pgtest.Relay
	s := newKubeScene(t, func(c *server.Config) {
		database = pgtest.NewRelay(t, c.Storage.DatabaseURL)
		c.Storage.DatabaseURL = database.URL
	})
	t.Cleanup(database.Restore)
	s.grant("developer", "8h")
	s.awaitAllowed(s.pods)
	configMaps := "/api/v1/namespaces/" + s.namespace + "/configmaps"

	database.Cut()
	awaitLog(t, s.curfew.Log, "riding out")
	began := s.curfew.Clock.Now()
	waiting, answered := context.WithCancel(t.Context())
	defer answered()
	go func() {
		for ; waiting.Err() == nil; time.Sleep(100 * time.Millisecond) {
			s.curfew.Clock.Advance(5 * time.Second)
		}
	}()
	answer := s.post(configMaps, `{"metadata":{"name":"late"}}`)
	answered()
	answer.Want(http.StatusServiceUnavailable, "must be audited first", "nothing was sent")
	if waited := s.curfew.Clock.Now().Sub(began); waited < time.Minute {
		t.Errorf("it waited only %s", waited)
	}
	s.get(s.pods).Want(http.StatusOK)

	database.Restore()
	s.post(configMaps, `{"metadata":{"name":"after"}}`).Want(http.StatusCreated)
	s.get(configMaps + "/late").Want(http.StatusNotFound)
}

func TestAShellOutlivesTheRestartOfItsReplicaAndItsConnectorUntilARevoke(t *testing.T) {
	t.Parallel()
	p := newPair(t, "CURFEW_DRAIN_TIMEOUT=1h")
	old := harness.SpawnConnector(t, p.connector, "CURFEW_CONNECTOR_DRAIN_TIMEOUT=30m")
	g := p.grant("developer", "2h")
	p.awaitAllowed(p.pods)
	shell, kubectl := p.onTerminal()
	elsewhere := p.via(p.replicas[1])
	wantQuietEnd := func(watch io.Reader) {
		t.Helper()
		if events, err := io.ReadAll(watch); err != nil || strings.Contains(string(events), "ERROR") {
			t.Errorf("the watch ended with %v\n%s", err, events)
		}
	}

	watch := p.open(http.StatusOK, p.pods+"?watch=true")
	harness.SpawnConnector(t, p.connector)
	old.Terminate(t)
	wantQuietEnd(watch)
	wantWithin(t, "the notice", shell.await("restarting"), "this shell will close in 30 min")
	p.get(p.pods).Want(http.StatusOK)

	watch = p.open(http.StatusOK, p.pods+"?watch=true")
	p.processes[0].Terminate(t)
	wantQuietEnd(watch)
	if p.get(p.pods).Want(http.StatusServiceUnavailable, "shutting down").Header.Get("Retry-After") == "" {
		t.Error("the client is not told to try again")
	}
	shell.works()

	p.admin.On(p.replicas[1]).Delete("/tenants/me/grants/" + g.ID.String())
	wantWithin(t, "the reason", shell.await("error: "), "was revoked")
	wantStatusOne(t, kubectl)
	<-p.processes[0].Done()
	<-old.Done()

	p.admin.On(p.replicas[1]).Grant(p.ana, "prod", "developer", p.namespace, "2h")
	elsewhere.awaitAllowed(p.pods)
	shell, _ = elsewhere.onTerminal()
	p.processes[1].Terminate(t)
	wantWithin(t, "the notice", shell.await("restarting"), "this shell will close in 60 min")
	must(t, p.processes[1].Stop())
	wantWithin(t, "after a second signal", shell.await("error: "), "shutting down")
}
