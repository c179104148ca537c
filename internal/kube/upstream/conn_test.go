package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// cluster answers with the path that it was asked for, unless that names one of its tricks.
type cluster struct {
	*httptest.Server
	conn          *Conn
	dialled, seen atomic.Int32
	turns         chan struct{}
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{turns: make(chan struct{})}
	c.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.seen.Add(1)
		switch r.URL.Path {
		case "/dies":
			panic(http.ErrAbortHandler)
		case "/speaks-twice", "/speaks-later":
			conn, _, _ := http.NewResponseController(w).Hijack()
			t.Cleanup(func() { _ = conn.Close() })
			answer := func(body string) {
				_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
			}
			answer(r.URL.Path)
			if r.URL.Path == "/speaks-later" {
				c.turns <- struct{}{}
			}
			answer("out of turn")
			c.turns <- struct{}{}
			return
		case "/hints":
			w.WriteHeader(http.StatusEarlyHints)
		case "/endless-headers":
			w.Header().Set("Filler", strings.Repeat("x", 10<<20))
		}
		_, _ = io.WriteString(w, r.URL.Path)
		if r.URL.Path == "/hangs" {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	}))
	c.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			c.dialled.Add(1)
		}
	}
	c.StartTLS()
	var err error
	c.conn, err = Dial(Credential{Server: c.URL, UnverifiedTLS: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	t.Cleanup(c.conn.CloseIdle)
	return c
}

func (c *cluster) send(ctx context.Context, method, path string) (*http.Response, error) {
	r := httptest.NewRequest(method, path, http.NoBody)
	q := ReadRequest(r)
	return c.conn.For(q).RoundTrip(c.conn.Outbound(ctx, r, q, Identity{User: "ana"}))
}

func (c *cluster) wantOwnAnswer(t *testing.T, path string) {
	t.Helper()
	response, err := c.send(t.Context(), http.MethodGet, path)
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); string(body) != path || err != nil {
		t.Errorf("%s was answered with %q, %v", path, body, err)
	}
}

func TestReadsShareAConnectionAndOutliveItsLoss(t *testing.T) {
	c := newCluster(t)
	for _, path := range []string{"/a", "/hints", "/b"} {
		c.wantOwnAnswer(t, path)
	}
	if c.dialled.Load() != 1 {
		t.Errorf("three reads took %d connections", c.dialled.Load())
	}
	c.CloseClientConnections()
	c.wantOwnAnswer(t, "/after")
}

func TestNoReadGetsWhatIsLeftOfAnothersAnswer(t *testing.T) {
	c := newCluster(t)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for n := range 30 {
				if path := []string{"/hangs", "/unread", ""}[n%3]; path != "" {
					if response, err := c.send(t.Context(), http.MethodGet, path); err == nil {
						_ = response.Body.Close()
					}
				}
				c.wantOwnAnswer(t, fmt.Sprint("/", caller, "-", n))
			}
		})
	}
	callers.Wait()
}

func TestAReadEndsWithItsContextAndSaysWhy(t *testing.T) {
	ctx, end := context.WithCancelCause(t.Context())
	response, err := newCluster(t).send(ctx, http.MethodGet, "/hangs")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	revoked := errors.New("revoked")
	end(revoked)
	if _, err := io.ReadAll(response.Body); !errors.Is(err, revoked) {
		t.Errorf("the read ended with %v", err)
	}
}

func TestOnlyAReadThatGotNoAnswerOnAnOldConnectionIsSentAgain(t *testing.T) {
	for call, want := range map[string]int32{"GET /dies": 2, "GET /endless-headers": 1, "DELETE /dies": 1} {
		c := newCluster(t)
		c.wantOwnAnswer(t, "/first")
		method, path, _ := strings.Cut(call, " ")
		if response, err := c.send(t.Context(), method, path); err == nil {
			t.Errorf("%s succeeded: %v", call, response.Body.Close())
		}
		if sent := c.seen.Load() - 1; sent != want {
			t.Errorf("%s was sent %d times, not %d", call, sent, want)
		}
	}
}

func TestAReadThatWasCutWhileItWaitedIsNotSent(t *testing.T) {
	c := newCluster(t)
	c.wantOwnAnswer(t, "/before")
	ctx, end := context.WithCancelCause(t.Context())
	revoked := errors.New("revoked")
	end(revoked)
	if response, err := c.send(ctx, http.MethodGet, "/secret"); err == nil {
		t.Errorf("the read succeeded: %v", response.Body.Close())
	} else if !errors.Is(err, revoked) {
		t.Errorf("the read ended with %v", err)
	}
	c.wantOwnAnswer(t, "/after")
	if c.seen.Load() != 2 || c.dialled.Load() != 1 {
		t.Errorf("the cluster saw %d calls on %d connections", c.seen.Load(), c.dialled.Load())
	}
}

func TestAnAnswerOutOfTurnIsGivenToNobody(t *testing.T) {
	for path, turns := range map[string]int{"/speaks-twice": 1, "/speaks-later": 2} {
		c := newCluster(t)
		for range 20 {
			c.wantOwnAnswer(t, path)
			for range turns {
				<-c.turns
			}
			c.wantOwnAnswer(t, "/next")
		}
	}
}
