package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

var toWebSocket = []string{"Connection", "Upgrade", "Upgrade", "websocket"}

// tunnelled answers an upgrade and hands over the raw connection.
func tunnelled(protocol string, serve func(io.ReadWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprintf(conn,
			"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\nSet-Cookie: a=b\r\n\r\n", protocol)
		serve(conn)
	}
}

func TestARefusedUpgradeLeavesNoTunnel(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	conn := f.dialGateway()
	answers := bufio.NewReader(conn)
	exchange := func(r *http.Request) int {
		must(t, r.Write(conn))
		response, err := http.ReadResponse(answers, r)
		must(t, err)
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode
	}
	refused := exchange(f.request(http.MethodGet, f.pods+"/web/exec?command=sh&stdout=true", nil, toWebSocket...))
	next := exchange(f.request(http.MethodGet, "/version", nil, "Authorization", ""))
	if refused != http.StatusForbidden || next != http.StatusUnauthorized || len(f.seen()) != 1 {
		t.Errorf("answers %d and %d; %d requests reached the cluster", refused, next, len(f.seen()))
	}
}

func TestOnlyTheUpgradeThatWasAskedForIsMade(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	f.get(f.pods, "Connection", "Upgrade, HTTP2-Settings", "Upgrade", "h2c").Want(http.StatusBadRequest)
	f.wantNothingForwarded()
	f.handle(f.pods+"/odd", tunnelled("h2c", func(io.ReadWriter) {}))
	f.get(f.pods+"/odd/exec", toWebSocket...).Want(http.StatusBadGateway)
	f.get(f.pods + "/odd").Want(http.StatusBadGateway)
}

func TestRedirectsStayOnTheGateway(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	stale := f.get("/openapi/v3/apis/apps/v1?hash=STALE").Want(http.StatusMovedPermanently)
	path, prefixed := strings.CutPrefix(stale.Header.Get("Location"), "/k8s/acme/prod/openapi/")
	if !prefixed {
		t.Fatalf("Location: %s", stale.Header.Get("Location"))
	}
	f.get("/openapi/"+path).Want(http.StatusOK, "Deployment")

	f.handle(f.pods+"/web/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.Header.Get("To"))
		w.WriteHeader(http.StatusFound)
	})
	wantText(t, "absolute", f.get(f.pods+"/web/proxy/", "To", f.server.URL+"/a%2Fb?c").Header.Get("Location"),
		"/k8s/acme/prod/a%2Fb?c")
	for _, elsewhere := range []string{"https://elsewhere.invalid/", "//elsewhere.invalid/"} {
		wantText(t, elsewhere,
			f.get(f.pods+"/web/proxy/", "To", elsewhere).Want(http.StatusBadGateway).Header.Get("Location"), "")
	}
	upgrade := f.get(f.pods+"/web/exec", append([]string{"To", f.pods + "/other/exec"}, toWebSocket...)...)
	wantText(t, "upgrade", upgrade.Want(http.StatusBadGateway).Header.Get("Location"), "")
}

func TestNoCookiePassesEitherWay(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	f.handle(f.pods+"/web/proxy", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "session=stolen")
	})
	f.handle(f.pods+"/socket/proxy", tunnelled("websocket", func(io.ReadWriter) {}))
	wantText(t, "to the client",
		f.get(f.pods+"/web/proxy/", "Cookie", "session=mine").Want(http.StatusOK).Header.Get("Set-Cookie"), "")
	wantText(t, "to the pod", f.last().Header.Get("Cookie"), "")
	wantText(t, "on an upgrade",
		f.get(f.pods+"/socket/proxy/", toWebSocket...).Want(http.StatusSwitchingProtocols).Header.Get("Set-Cookie"), "")
}

func TestThePathCheckedIsThePathSent(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	namespace := "/api/v1/namespaces/" + f.namespace
	for _, path := range []string{
		"/version/../api/v1/secrets", "/version/%2e%2e/api/v1/secrets",
		"/api/v1%2Fsecrets", "/api//v1/secrets", "//api/v1/secrets",
		namespace + "/serviceaccounts/ci/./token", namespace + "/serviceaccounts/ci%2ftoken",
		f.pods + "/web/proxy/../exec", "/api/v1/watch",
	} {
		f.get(path).Want(http.StatusBadRequest)
	}
	f.wantNothingForwarded()
	for _, path := range []string{
		f.pods + "/web/proxy/a%2Fb//c%20d?x=%2F;y=a+b",
		"/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Abasic-user", f.pods + "/",
	} {
		f.get(path)
		wantText(t, "path", f.last().RequestURI, path)
	}
}

func TestAWatchIsNotBuffered(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	next := make(chan string)
	f.handle(f.pods, func(w http.ResponseWriter, r *http.Request) {
		for http.NewResponseController(w).Flush() == nil {
			select {
			case event := <-next:
				fmt.Fprintln(w, event)
			case <-r.Context().Done():
				return
			}
		}
	})
	events := bufio.NewReader(f.open(http.StatusOK, f.pods+"?watch=1")) // the headers come before any event
	// With the line end, some fill the relay's buffers exactly.
	for _, size := range []int{5, 1<<10 - 1, 5, 1 << 10, 65<<10 - 1, 3 << 20, 5} {
		event := strings.Repeat("x", size)
		next <- event
		line, _ := events.ReadString('\n')
		wantText(t, "event", line, event+"\n")
	}
}

func TestWatchesShareAConnectionAndAStalledOneHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	f.handle(f.pods, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.RemoteAddr)
		_, _ = io.CopyN(w, rand.Reader, 32<<20)
	})
	stalled, _ := bufio.NewReader(f.open(http.StatusOK, f.pods+"?watch=1")).ReadString('\n')
	other := bufio.NewReader(f.open(http.StatusOK, f.pods+"?watch=1"))
	connection, _ := other.ReadString('\n')
	wantText(t, "connection", connection, stalled)
	if n, err := io.Copy(io.Discard, other); n != 32<<20 || err != nil {
		t.Errorf("read %d bytes, then %v", n, err)
	}
}

func TestWritesUseHTTP1AndSurviveAClusterThatDropsConnections(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	f.handle(f.pods, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Connection", "close") // over HTTP/2, this sends GOAWAY
		fmt.Fprint(w, r.Proto, " ", len(body))
	})
	for range 10 {
		wantText(t, "write", f.post(f.pods, strings.Repeat("x", 2<<20)).Want(http.StatusOK).Body, "HTTP/1.1 2097152")
	}
}

func TestBodiesPassUntouchedAndABrokenOneIsNotPassedAsWhole(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.CopyN(packer, rand.Reader, 3<<20)
	must(t, packer.Close())
	f.handle(f.pods, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
		_, _ = w.Write(packed.Bytes())
		if r.URL.Query().Has("broken") {
			panic(http.ErrAbortHandler)
		}
	})
	list := f.get(f.pods, "Accept-Encoding", "gzip")
	wantText(t, "list", list.Header.Get("Content-Encoding")+digest([]byte(list.Body)), "gzip"+digest(packed.Bytes()))
	if _, err := io.Copy(io.Discard, f.open(http.StatusOK, f.pods+"?broken")); err == nil {
		t.Error("a truncated list ended as if it were whole")
	}
	wantText(t, "encoding that nobody asked for", f.last().Header.Get("Accept-Encoding"), "")
}

func TestAHalfClosedTunnelStillAnswersAndClosesWithTheFarSide(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	f.handle(f.pods+"/web/exec", tunnelled("websocket", func(conn io.ReadWriter) {
		input, _ := io.ReadAll(conn)
		_, _ = conn.Write(input)
	}))
	f.handle(f.pods+"/web/portforward", tunnelled("websocket", func(conn io.ReadWriter) { fmt.Fprint(conn, "bye") }))

	data := strings.Repeat(rand.Text(), 100_000)
	tunnel := f.open(http.StatusSwitchingProtocols, f.pods+"/web/exec", toWebSocket...)
	_, err := io.WriteString(tunnel.(io.Writer), data)
	must(t, err)
	must(t, tunnel.(interface{ CloseWrite() error }).CloseWrite())
	echoed, err := io.ReadAll(tunnel)
	must(t, err)
	wantText(t, "after the half-close", digest(echoed), digest([]byte(data)))

	wantText(t, "until the far side closed", f.get(f.pods+"/web/portforward", toWebSocket...).Body, "bye")
}
