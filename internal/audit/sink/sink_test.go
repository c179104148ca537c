package sink_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestASinkGetsEveryEventInOrderAfterAnOutageAndKeepsItsSecrets(t *testing.T) {
	w := world.New(t)
	var answer atomic.Int32
	var got []int64
	var checkpoint string
	collector := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		for lines := json.NewDecoder(r.Body); answer.Load() == http.StatusOK && lines.More(); {
			var line struct {
				Sequence   int64
				Checkpoint string
			}
			if err := lines.Decode(&line); err != nil || r.Header.Get("Authorization") != "Bearer hunter2" {
				t.Errorf("%v, with the headers %v", err, r.Header)
			} else if checkpoint = line.Checkpoint; checkpoint == "" {
				got = append(got, line.Sequence)
			}
		}
		out.Header().Set("Location", "/elsewhere")
		out.WriteHeader(int(answer.Load()))
	}))
	defer collector.Close()
	sinks := &sink.Service{DB: w.DB, Keys: w.Keys, Log: slog.Default(), Now: func() time.Time { return w.Now }}
	to := sink.Target{URL: collector.URL + "/hunter2", Headers: map[string]string{" authorization ": "Bearer hunter2"}}
	if err := sinks.Set(w.Ctx, w.Admin, w.Now, to); !fault.Is(err, fault.Invalid) {
		t.Fatalf("a network that is not allowed gave %v", err)
	}
	sinks.Network = netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	sinks.Client = sinks.Network.Client(nil)
	w.Do(sinks.Set(w.Ctx, w.Admin, w.Now, to))
	calls := []audit.Event{world.Call(w.Workspace("other"), w.Now, 200, audit.Details{})}
	for range 1200 {
		calls = append(calls, world.Call(w.Admin, w.Now, 200, audit.Details{Verb: "get"}))
	}
	w.Store(calls...)
	w.Do(w.Seals().SealAll(w.Ctx))
	w.Pass(time.Minute)

	deliver := func(status int32) *sink.Sink {
		answer.Store(status)
		world.Must(w.DB.Exec(w.Ctx, "UPDATE audit_sinks SET next_at = now()"))
		var posting sync.WaitGroup
		w.Do(errors.Join(sinks.Deliver(w.Ctx, &posting), sinks.Deliver(w.Ctx, &posting))) // as two replicas would
		posting.Wait()
		return world.Must(sinks.Get(w.Ctx, w.Admin))
	}
	for _, status := range []int32{http.StatusServiceUnavailable, http.StatusFound} {
		shown := deliver(status)
		if shown.Behind != 1201 || shown.LagSeconds != 60 || shown.LastError != fmt.Sprint("HTTP ", status) ||
			strings.Contains(fmt.Sprint(shown, w.Events(audit.SinkSet)), "hunter2") {
			t.Errorf("during the outage: %+v", shown)
		}
	}
	if shown := deliver(http.StatusOK); shown.Behind != 0 || shown.LastError != "" {
		t.Errorf("after it: %+v", shown)
	}
	if len(got) != 1201 || !slices.IsSorted(got) || checkpoint != world.Must(w.Seals().Checkpoint(w.Ctx, w.Admin)) {
		t.Errorf("%d events came, and then %q", len(got), checkpoint)
	}
}
