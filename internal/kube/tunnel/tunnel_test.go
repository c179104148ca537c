package tunnel_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/kube/tunnel"
)

func TestAConnectorAndAServerSayWhichToUpgrade(t *testing.T) {
	t.Parallel()
	for hello, advice := range map[string]string{
		`{"version":"v0","oldest_protocol":0,"newest_protocol":0}`:   "upgrade the connector",
		`{"version":"v9","oldest_protocol":98,"newest_protocol":99}`: "upgrade Curfew's server",
		``: "a proxy on the way may drop",
	} {
		if _, err := tunnel.ReadHello(http.Header{tunnel.HelloHeader: {hello}}); !strings.Contains(fmt.Sprint(err), advice) {
			t.Errorf("%s: %v", hello, err)
		}
	}
}

func TestATokenSpellsOutItsOwner(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		owner := tunnel.Owner{Workspace: rapid.StringMatching(`[a-z][a-z0-9-]{0,20}`).Draw(t, "slug"), ClusterID: uuid.New()}
		token, _ := owner.NewToken()
		if read, err := tunnel.OwnerOf(token); err != nil || read != owner {
			t.Fatalf("%s reads as %+v, %v", token, read, err)
		}
		if _, err := tunnel.OwnerOf(token[:rapid.IntRange(0, strings.LastIndex(token, "_")).Draw(t, "cut")]); err == nil {
			t.Fatal("a token without its secret is read")
		}
	})
}

// connect links a connector, which passes requests on to a cluster that answers with handler. The channel says why
// the connector's end stopped.
func connect(t *testing.T, handler http.HandlerFunc) (*tunnel.Link, <-chan error) {
	t.Parallel()
	cluster := httptest.NewServer(handler)
	t.Cleanup(cluster.Close)
	links, ended := make(chan *tunnel.Link, 1), make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		link, _ := tunnel.Accept(w, r, tunnel.Hello{}) // a failure is nil, below
		links <- link
	}))
	t.Cleanup(server.Close)
	dialer := tunnel.Dialer{URL: server.URL, Client: server.Client(), Welcomed: func() {}}
	dialer.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out := tunnel.Unwrap(r)
		out.URL, out.RequestURI = &url.URL{Scheme: "http", Host: cluster.Listener.Addr().String()}, ""
		response, err := cluster.Client().Transport.RoundTrip(out)
		if err != nil {
			tunnel.Fail(w, err)
			return
		}
		defer response.Body.Close()
		tunnel.Answer(w, r, response)
	})
	go func() { ended <- dialer.Serve(t.Context(), t.Context()) }()
	link := <-links
	if link == nil {
		t.Fatal(<-ended)
	}
	t.Cleanup(link.Close)
	return link, ended
}

func send(t *testing.T, link *tunnel.Link, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "https://cluster/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	return link.Transport().RoundTrip(request)
}

func TestBodiesPassWholeAndNeitherEndSpeaksForTheTunnel(t *testing.T) {
	link, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part fails the comparison
		w.Header().Set("Seen", r.Header.Get("Curfew-Verdict"))
		w.Header().Set("Curfew-Cluster", "another")
		_, _ = w.Write(body)
	})
	for _, size := range []int{0, 1 << 10, 64<<10 + 1, tunnel.Window + 1} {
		sent := make([]byte, size)
		rand.Read(sent)
		response, err := send(t, link, sent, http.Header{"Curfew-Verdict": {"x"}})
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(response.Body)
		if errors.Join(err, response.Body.Close()) != nil || !bytes.Equal(got, sent) ||
			response.Header.Get("Seen")+response.Header.Get("Curfew-Cluster") != "" {
			t.Errorf("of %d bytes %d came back with %v: %v", size, len(got), response.Header, err)
		}
	}
}

func TestAnAnswerThatBreaksOffIsNotPassedAsWhole(t *testing.T) {
	link, _ := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "a part")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	response, err := send(t, link, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err == nil {
		t.Errorf("%q ended well", got)
	}
}

func TestAnUpgradedConnectionStillAnswersOnceHalfClosed(t *testing.T) {
	link, _ := connect(t, func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		said, _ := io.ReadAll(buffered) // a part fails the comparison
		_, _ = fmt.Fprintf(conn, "%s %s", r.Method, said)
	})
	response, err := send(t, link, nil, http.Header{"Connection": {"Upgrade"}, "Upgrade": {"echo"}})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stream, ok := response.Body.(interface {
		io.Writer
		CloseWrite() error
	})
	if !ok || response.StatusCode != http.StatusSwitchingProtocols {
		t.Fatalf("the answer is %s", response.Status)
	}
	_, err = io.WriteString(stream, "hello")
	if err := errors.Join(err, stream.CloseWrite()); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != "PUT hello" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARefusedConnectorIsToldWhy(t *testing.T) {
	link, ended := connect(t, http.NotFound)
	_ = link.Refuse(t.Context(), "it is in another cluster") // the connector may hang up before it answers
	if err := <-ended; !strings.Contains(fmt.Sprint(err), "it is in another cluster") {
		t.Error(err)
	}
}
