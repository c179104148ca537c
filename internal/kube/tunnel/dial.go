package tunnel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/curfew/curfew/internal/platform/input"
)

const (
	handshakeTime = 10 * time.Second
	verdictTime   = 30 * time.Second       // Curfew checks the cluster first
	finishTime    = 5 * time.Second        // for what is in flight on a link that is ending
	noticeTime    = 250 * time.Millisecond // for Curfew to stop sending to a connector that drains
	maxReason     = 2000
)

// Dialer is the connector's end of the tunnel.
type Dialer struct {
	URL, Token string
	Hello      Hello
	Client     *http.Client
	// Handler takes the requests for the cluster. See Unwrap, Answer and Fail.
	Handler http.Handler
	// Welcomed is called when Curfew has put the link in service.
	Welcomed func()
	// Move is called when the replica at the other end is draining. The link goes on, but another should be opened.
	Move func()
	// DrainTimeout is how long streams outlive the end of Serve's context.
	DrainTimeout time.Duration
}

// Serve holds one link until it ends, and says why it did. When ctx ends, Curfew is told to send no more, and what is
// in flight may finish until the drain is over or abort ends.
func (d *Dialer) Serve(ctx, abort context.Context) error {
	link, err := d.dial(ctx)
	if err != nil {
		return err
	}
	defer link.Close()
	verdicts := make(chan string, 1)
	server := &http.Server{
		Protocols: h2cProtocols(), HTTP2: multiplexing(Window), ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header[verdictHeader] != nil:
				if why, err := io.ReadAll(io.LimitReader(r.Body, maxReason)); err == nil {
					select {
					case verdicts <- string(why):
					default:
					}
				}
			case r.Header[moveHeader] != nil:
				d.Move()
			case r.Header[drainHeader] != nil:
				select {
				case <-ctx.Done():
					_, _ = io.WriteString(w, d.DrainTimeout.String()) // fails only if the link has gone
				case <-r.Context().Done():
				}
			default:
				d.Handler.ServeHTTP(w, r)
			}
		}),
	}
	go server.Serve(&onlyConn{socket: link}) //nolint:errcheck // it ends when the link does, which is noticed below
	for unanswered := time.After(verdictTime); ; {
		why := ""
		select {
		case why = <-verdicts:
			if why == "" {
				unanswered = nil
				d.Welcomed()
				continue
			}
		case <-unanswered:
			return errors.New("the server did not answer in time")
		case <-link.closed:
			if len(verdicts) > 0 {
				continue
			}
			return errors.New("the link was closed or went silent")
		case <-ctx.Done():
			time.Sleep(noticeTime)
			finish, cancel := context.WithTimeout(abort, d.DrainTimeout+finishTime)
			_ = server.Shutdown(finish) // streams that outlast it are cut
			cancel()
			return ctx.Err()
		}
		return errors.New("the server refused this connector: " + input.Clip(why, maxReason))
	}
}

func (d *Dialer) dial(ctx context.Context) (*socket, error) {
	hello, err := json.Marshal(d.Hello)
	if err != nil {
		return nil, fmt.Errorf("write the greeting: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	client, under := *d.Client, &corkedConn{transport: d.Client.Transport}
	client.Transport = under
	ws, response, err := websocket.Dial(ctx, d.URL+Path, &websocket.DialOptions{ //nolint:bodyclose // by Dial
		HTTPClient: &client, HTTPHeader: http.Header{"Authorization": {"Bearer " + d.Token}, HelloHeader: {string(hello)}},
	})
	switch {
	case err == nil:
		link := newSocket(ws)
		link.Conn = corkedSocket{link.Conn, under}
		return link, nil
	case response == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return nil, fmt.Errorf("reach %s: %w", d.URL, err)
	case response.Header[HelloHeader] != nil:
		why, _ := io.ReadAll(response.Body) // Dial has read it already
		return nil, errors.New("the server refused this connector: " + input.Clip(string(why), maxReason))
	case response.StatusCode >= http.StatusInternalServerError:
		return nil, fmt.Errorf("a proxy in front of %s cannot reach Curfew (status %d)", d.URL, response.StatusCode)
	default:
		return nil, fmt.Errorf("%s takes no connectors (status %d); give the address of Curfew's gateway, not of its "+
			"pages, and if it is that, upgrade Curfew's server", d.URL, response.StatusCode)
	}
}

// onlyConn is a listener whose one connection is already there.
type onlyConn struct {
	socket *socket
	taken  sync.Once
}

func (l *onlyConn) Accept() (conn net.Conn, err error) {
	err = net.ErrClosed
	l.taken.Do(func() { conn, err = l.socket, nil })
	return conn, err // a server whose listener has ended goes on serving the connections that it has
}

func (l *onlyConn) Close() error   { return nil }
func (l *onlyConn) Addr() net.Addr { return l.socket.LocalAddr() }
