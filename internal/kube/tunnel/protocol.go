package tunnel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/platform/buildinfo"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Path is where on the gateway's listener a connector dials.
const Path = "/connector"

// The versions of the protocol that this release speaks. Raise the newest for a change that the other side must
// understand, and the oldest only when the code for an old one goes.
const oldestProtocol, newestProtocol = 1, 1

// The headers of the tunnel's own. None passes between a caller and a cluster.
const (
	headerPrefix = "Curfew-"
	// HelloHeader holds a connector's Hello in its request, and the server's release in any answer to that.
	HelloHeader = "Curfew-Hello"

	verdictHeader  = "Curfew-Verdict"  // marks the request whose body says why a connector is refused, if it is
	upgradeHeader  = "Curfew-Upgrade"  // stands for Upgrade, which HTTP/2 lacks
	methodHeader   = "Curfew-Method"   // the method of a request that asks for an upgrade
	failureHeader  = "Curfew-Failure"  // marks an answer that is not the cluster's, and says why
	clusterHeader  = "Curfew-Cluster"  // tells a peer which cluster a request is for
	linkHeader     = "Curfew-Link"     // says in an answer which link carried it
	moveHeader     = "Curfew-Move"     // asks a connector to open a link to another replica
	drainHeader    = "Curfew-Drain"    // marks the request that a connector answers when it begins to drain
	declinedHeader = "Curfew-Declined" // marks a peer's answer that it has no link and has sent nothing
)

// Hello is what a connector says of itself.
type Hello struct {
	Version        string          `json:"version"`
	OldestProtocol int             `json:"oldest_protocol"`
	NewestProtocol int             `json:"newest_protocol"`
	Ceiling        ceiling.Ceiling `json:"ceiling"`
	// Drains is set by a connector that knows moveHeader and drainHeader.
	Drains bool `json:"drains"`
}

// NewHello is this release's.
func NewHello(limit ceiling.Ceiling) Hello {
	return Hello{buildinfo.Version(), oldestProtocol, newestProtocol, limit, true}
}

// ReadHello fails, in words for the connector's log, unless this release can work with the one that calls.
func ReadHello(header http.Header) (hello Hello, err error) {
	if json.Unmarshal([]byte(header.Get(HelloHeader)), &hello) != nil {
		return hello, errors.New("the greeting is missing or damaged; a proxy on the way may drop " + HelloHeader)
	}
	older := ""
	if hello.NewestProtocol < oldestProtocol {
		older = "the connector"
	} else if hello.OldestProtocol > newestProtocol {
		older = "Curfew's server"
	}
	if older != "" {
		return hello, fmt.Errorf("a connector of %.40q cannot work with a server of %q; upgrade %s",
			hello.Version, buildinfo.Version(), older)
	}
	hello.Ceiling, err = hello.Ceiling.Settings().Parse()
	return hello, err
}

const tokenPrefix = "curfew_connector_"

// Owner is the cluster that a token was made for. The token spells it out, so that the connector knows whose
// identities to forward from its own settings and never from the server.
type Owner struct {
	Workspace string // its slug
	ClusterID uuid.UUID
}

// NewToken makes a connector token and the hash to store.
func (o Owner) NewToken() (token string, hash []byte) {
	return secret.NewToken(tokenPrefix + o.Workspace + "_" + o.ClusterID.String() + "_")
}

// OwnerOf reads a token. It does not say that the token is a live one.
func OwnerOf(token string) (Owner, error) {
	rest, ours := strings.CutPrefix(token, tokenPrefix)
	if parts := strings.Split(rest, "_"); ours && len(parts) == 3 {
		if id, err := uuid.Parse(parts[1]); err == nil {
			return Owner{parts[0], id}, nil
		}
	}
	return Owner{}, errors.New("this is not a whole connector token; those start with " + tokenPrefix)
}

const (
	// Window is what a reader that stalls can make the receiver on a link hold. It also bounds a stream's speed, to 80
	// MB/s at 50 ms of round trip.
	Window = 4<<20 - 1
	// peerWindow is smaller, because replicas are close to each other.
	peerWindow = 1 << 20
	maxFrame   = 64 << 10
)

// multiplexing is HTTP/2 as both links and peers speak it.
func multiplexing(window int) *http.HTTP2Config {
	return &http.HTTP2Config{
		// A silent link is noticed within the sum of these.
		SendPingTimeout: 3 * time.Second, PingTimeout: 8 * time.Second,
		MaxConcurrentStreams: 1 << 20,
		MaxReadFrameSize:     maxFrame,
		// The connection's window is far above what the gateway lets stalled streams hold, so they leave room for others.
		MaxReceiveBufferPerStream: window, MaxReceiveBufferPerConnection: 1 << 30,
	}
}

func h2cProtocols() *http.Protocols {
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true) // the WebSocket around it is encrypted
	return protocols
}

// socket is a WebSocket as a stream of bytes that says when it has been closed.
type socket struct {
	net.Conn
	close  func() error
	closed chan struct{}
}

func newSocket(ws *websocket.Conn) *socket {
	closed := make(chan struct{})
	return &socket{
		Conn: websocket.NetConn(context.Background(), ws, websocket.MessageBinary), closed: closed,
		// The closing handshake would wait for an end that may be silent.
		close: sync.OnceValue(func() error {
			close(closed)
			return ws.CloseNow()
		}),
	}
}

func (s *socket) Close() error { return s.close() }

// DropOwnHeaders keeps a caller, or a pod behind the API server, from speaking for the tunnel.
func DropOwnHeaders(header http.Header) {
	for name := range header {
		if strings.HasPrefix(name, headerPrefix) {
			delete(header, name)
		}
	}
}
