package upstream

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	maxIdle = 128
	// idleLife is under the 60 s at which common load balancers drop idle connections.
	idleLife = 50 * time.Second
	// maxHeaders is net/http's own limit on the headers of an answer.
	maxHeaders = 10 << 20
)

// ErrUnaskedUpgrade is how a read fails when the cluster switches to another protocol.
var ErrUnaskedUpgrade = errors.New("the cluster answered with an upgrade that was not asked for")

// inline sends reads over HTTP/1.1 in the caller's own goroutine. http.Transport hands each call to two others and
// back, and waking those takes longer than anything that the gateway itself does.
//
// Nothing watches an idle connection, so one that the cluster has closed is found by using it, and the call is then
// sent again. That is why only calls which change nothing may come this way.
type inline struct {
	dialer  tls.Dialer
	address string

	mu   sync.Mutex // guards idle
	idle []*line    // the last was used last
}

// line is one connection.
type line struct {
	tcp     net.Conn
	limited io.LimitedReader
	in      *bufio.Reader
	out     *bufio.Writer
	expiry  *time.Timer
}

func (t *inline) RoundTrip(r *http.Request) (*http.Response, error) { return t.send(r, func() {}) }

// send calls meanwhile each time before it waits, for a connection or for the answer.
func (t *inline) send(r *http.Request, meanwhile func()) (*http.Response, error) {
	for {
		// The connection is closed from another goroutine, which would be too late to hold the call back.
		if cause := context.Cause(r.Context()); cause != nil {
			return nil, cause
		}
		l, reused, err := t.take(r.Context(), meanwhile)
		if err != nil {
			return nil, err
		}
		stop := context.AfterFunc(r.Context(), func() { _ = l.Close() })
		response, err := l.exchange(r, meanwhile)
		silent := err != nil && l.limited.N == maxHeaders
		// A load balancer may have left a 408 behind as it closed the connection.
		stale := reused && (silent || err == nil && response.StatusCode == http.StatusRequestTimeout)
		if err == nil && !stale {
			l.limited.N = math.MaxInt64
			body := &inlineBody{source: response.Body, ctx: r.Context(), release: func(whole bool) {
				if stop() && whole && !response.Close && l.in.Buffered() == 0 {
					t.keep(l)
				} else {
					_ = l.Close()
				}
			}}
			if response.Body == http.NoBody {
				body.finish(true)
			} else {
				response.Body = body
			}
			return response, nil
		}
		stop()
		_ = l.Close()
		if cause := context.Cause(r.Context()); cause != nil || !stale {
			return nil, cmp.Or(cause, err)
		}
	}
}

func (l *line) exchange(r *http.Request, meanwhile func()) (*http.Response, error) {
	l.limited.N = maxHeaders
	if err := cmp.Or(r.Write(l.out), l.out.Flush()); err != nil {
		return nil, fmt.Errorf("send the call: %w", err)
	}
	for meanwhile(); ; {
		response, err := http.ReadResponse(l.in, r)
		switch {
		case err != nil:
			return nil, fmt.Errorf("read the answer: %w", err)
		case response.StatusCode == http.StatusSwitchingProtocols:
			return nil, ErrUnaskedUpgrade
		case response.StatusCode >= http.StatusOK:
			return response, nil
		}
	}
}

func (t *inline) take(ctx context.Context, meanwhile func()) (l *line, reused bool, err error) {
	t.mu.Lock()
	if last := len(t.idle) - 1; last >= 0 {
		l = t.idle[last]
		t.idle = slices.Delete(t.idle, last, last+1)
	}
	t.mu.Unlock()
	if l != nil {
		return l, true, nil
	}
	meanwhile()
	conn, err := t.dialer.DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, false, err
	}
	l = &line{tcp: conn.(*tls.Conn).NetConn(), limited: io.LimitedReader{R: conn}, out: bufio.NewWriter(conn)}
	l.in = bufio.NewReader(&l.limited)
	l.expiry = time.AfterFunc(idleLife, func() { t.drop(func(idle *line) bool { return idle == l }) })
	return l, false, nil
}

func (t *inline) keep(l *line) {
	l.expiry.Reset(idleLife)
	t.mu.Lock()
	room := len(t.idle) < maxIdle
	if room {
		t.idle = append(t.idle, l)
	}
	t.mu.Unlock()
	if !room {
		_ = l.Close()
	}
}

func (t *inline) drop(unwanted func(*line) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range t.idle {
		if unwanted(l) {
			_ = l.Close()
		}
	}
	t.idle = slices.DeleteFunc(t.idle, unwanted)
}

// CloseIdleConnections is as in http.Transport.
func (t *inline) CloseIdleConnections() { t.drop(func(*line) bool { return true }) }

// Close never waits, as TLS's farewell could.
func (l *line) Close() error {
	l.expiry.Stop()
	return l.tcp.Close()
}

// inlineBody gives its connection back once it has been read to its end. It may be closed from any goroutine.
type inlineBody struct {
	source  io.Reader
	ctx     context.Context
	once    sync.Once
	release func(whole bool)
}

func (b *inlineBody) finish(whole bool) { b.once.Do(func() { b.release(whole) }) }

func (b *inlineBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	if errors.Is(err, io.EOF) {
		b.finish(true)
	} else if err != nil {
		b.finish(false)
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *inlineBody) Close() error {
	b.finish(false)
	return nil
}
