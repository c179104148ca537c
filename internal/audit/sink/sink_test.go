package sink_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
			} else {
				checkpoint = line.Checkpoint
				if checkpoint == "" {
					got = append(got, line.Sequence)
				}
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

// scene is a workspace whose sink posts to a collector that the test writes.
type scene struct {
	*world.World
	sinks *sink.Service
	url   string
}

func newScene(t *testing.T, collect http.HandlerFunc) scene {
	t.Parallel()
	w, collector := world.New(t), httptest.NewServer(collect)
	t.Cleanup(collector.Close)
	network := netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	sinks := &sink.Service{
		DB: w.DB, Keys: w.Keys, Network: network, Client: network.Client(nil), Log: slog.Default(),
		Now: func() time.Time { return w.Now },
	}
	to := sink.Target{URL: collector.URL, Headers: map[string]string{"Authorization": "Bearer hunter2"}}
	w.Do(sinks.Set(w.Ctx, w.Admin, w.Now, to))
	return scene{w, sinks, collector.URL}
}

func (s scene) deliver() *sink.Sink {
	s.Do(s.Seals().SealAll(s.Ctx))
	var posting sync.WaitGroup
	s.Do(s.sinks.Deliver(s.Ctx, &posting))
	posting.Wait()
	return world.Must(s.sinks.Get(s.Ctx, s.Admin))
}

func TestACollectorWithALimitGetsEveryEventAndNoEmptyPost(t *testing.T) {
	for name, c := range map[string]struct{ limit, command, refusals int }{
		"nginx's default": {1 << 20, 4096, 0}, "a smaller limit": {100 << 10, 4096, 3}, "one full post": {1 << 20, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			events, refusals := 0, 0
			s := newScene(t, func(out http.ResponseWriter, r *http.Request) {
				switch body := world.Must(io.ReadAll(r.Body)); {
				case len(body) > c.limit:
					refusals++
					out.WriteHeader(http.StatusRequestEntityTooLarge)
				case len(body) == 0:
					out.WriteHeader(http.StatusBadRequest)
				default:
					events += strings.Count(string(body), `"sequence":`)
				}
			})
			var calls []audit.Event
			for range 499 {
				details := audit.Details{Command: []string{strings.Repeat("x", c.command)}}
				calls = append(calls, world.Call(s.Admin, s.Now, 101, details))
			}
			s.Store(calls...)
			world.Equal(t, "behind before any seal", world.Must(s.sinks.Get(s.Ctx, s.Admin)).Behind, 500)
			if shown := s.deliver(); shown.Behind != 0 || shown.LastError != "" || events != 500 || refusals != c.refusals {
				t.Errorf("%d events came, after %d refusals: %+v", events, refusals, shown)
			}
		})
	}
}

func TestAFailingSinkIsLeftAloneAsAskedAndRingsTheBell(t *testing.T) {
	posts := 0
	s := newScene(t, func(out http.ResponseWriter, _ *http.Request) {
		posts++
		out.Header().Set("Retry-After", "300")
		http.Error(out, `{"text":"Server is busy, hunter2","code":9}`, http.StatusServiceUnavailable)
	})
	world.Equal(t, "the error", s.deliver().LastError, "HTTP 503, code 9")
	world.Equal(t, "an outage at once", world.Must(sink.Failing(s.Ctx, s.DB, s.Admin, s.Now)), nil)
	began := s.Now
	for _, wanted := range []int{1, 2} {
		s.Pass(200 * time.Second)
		world.Must(s.DB.Exec(s.Ctx, "UPDATE audit_sinks SET next_at = next_at - interval '200 seconds'"))
		s.deliver()
		world.Equal(t, "posts", posts, wanted)
	}
	world.Equal(t, "the outage's start", world.Must(sink.Failing(s.Ctx, s.DB, s.Admin, s.Now)).Since, began)
}

func TestAHeaderThatIsLeftOutIsKeptForTheSameServerOnly(t *testing.T) {
	var got string
	s := newScene(t, func(_ http.ResponseWriter, r *http.Request) {
		got = r.URL.Path + " " + r.Header.Get("Authorization")
	})
	s.Refused(s.sinks.Amend(s.Ctx, s.Admin, s.Now, sink.Target{URL: "https://other.example"}), fault.Invalid)
	for _, step := range []struct {
		to   sink.Target
		want string
	}{
		{sink.Target{URL: s.url + "/new"}, "/new Bearer hunter2"},
		{sink.Target{Headers: map[string]string{"Authorization": "Bearer rotated"}}, "/new Bearer rotated"},
		{sink.Target{Headers: map[string]string{}}, "/new "},
	} {
		s.Do(s.sinks.Amend(s.Ctx, s.Admin, s.Now, step.to))
		s.deliver()
		world.Equal(t, "the post", got, step.want)
	}
}
