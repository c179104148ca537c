package tunnel

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
)

// Link is Curfew's end of one connector's tunnel.
type Link struct {
	id      uuid.UUID
	socket  *socket
	client  *http.ClientConn
	drains  bool // see Hello
	closing atomic.Pointer[Closing]
}

// Accept completes a connector's request, which the caller has authenticated. If it fails, it has answered.
func Accept(w http.ResponseWriter, r *http.Request, hello Hello) (*Link, error) {
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, fmt.Errorf("accept a connector's WebSocket: %w", err)
	}
	link := &Link{id: uuid.New(), socket: newSocket(ws), drains: hello.Drains}
	transport := &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return link.socket, nil },
		Protocols:   h2cProtocols(), HTTP2: multiplexing(Window), DisableCompression: true,
	}
	link.client, err = transport.NewClientConn(context.Background(), "http", "connector:80")
	if err != nil {
		link.Close()
		return nil, fmt.Errorf("begin HTTP/2 with a connector: %w", err)
	}
	return link, nil
}

// Transport reaches the cluster through this link alone, so that it can be checked before it carries anyone.
func (l *Link) Transport() http.RoundTripper { return linkTransport(l.client.RoundTrip) }

func (l *Link) roundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.client.RoundTrip(request)
	if err == nil {
		response.Header.Set(linkHeader, l.id.String())
	}
	return response, err
}

// Welcome tells the connector that it is in service.
func (l *Link) Welcome(ctx context.Context) error { return l.Refuse(ctx, "") }

// Refuse tells the connector why it is turned away, for its log.
func (l *Link) Refuse(ctx context.Context, why string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://connector/", strings.NewReader(why))
	if err != nil {
		return err
	}
	request.Header.Set(verdictHeader, "1")
	response, err := l.client.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("answer a connector: %w", err)
	}
	return response.Body.Close()
}

// Close fails whatever is in flight on the link.
func (l *Link) Close() { _ = l.socket.Close() } // an error means that it was broken already
