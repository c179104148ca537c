package e2e

import (
	"bufio"
	"net/http"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
)

// The bounds are held only by `make faults`, which has the machine to itself.
func TestFaultsOfAConnector(t *testing.T) {
	if !*longFaults {
		t.Parallel()
	}
	s, config := newConnectorScene(t, harness.Start(t))
	other, wire := s.curfew.Replica(), link.New(t, "tcp", s.curfew.KubeAddr)
	elsewhere := s.via(other)
	s.grant("developer", "")
	within := func(bound time.Duration, what string, do func()) {
		began := time.Now()
		do()
		if t.Logf("%s: %s", what, time.Since(began)); *longFaults && time.Since(began) > bound {
			t.Errorf("that is over %s", bound)
		}
	}
	config.URL = "https://" + wire.Address
	stalling := harness.SpawnConnector(t, config)
	config.URL = other.KubeURL()
	killed := harness.SpawnConnector(t, config)

	doomed, spared := elsewhere.open(http.StatusOK, s.pods+"?watch=true"), s.open(http.StatusOK, s.pods+"?watch=true")
	killed.Kill(t)
	within(time.Second, "a killed connector's watch ended", func() { s.awaitEnd(doomed) })
	elsewhere.post("/api/v1/namespaces/"+s.namespace+"/configmaps", `{"metadata":{"name":"after"}}`).
		Want(http.StatusCreated)
	asAdmin(t, "-n", s.namespace, "label", "pod", "web", "seen=afterwards")
	(&session{user: s.kubeUser, name: "the other watch", out: bufio.NewReader(spared)}).await("afterwards")

	wire.Stall()
	within(15*time.Second, "both ends noticed a silent link", func() {
		s.awaitEnd(spared)
		awaitLog(t, stalling.Output, "went silent")
	})
	for _, u := range []*kubeUser{s.kubeUser, elsewhere} {
		within(5*time.Second, "kubectl was refused", func() { u.get(s.pods).Want(http.StatusBadGateway, "away since") })
	}
	wire.Restore()
	within(15*time.Second, "it was back", func() { elsewhere.awaitAllowed(s.pods) })
}
