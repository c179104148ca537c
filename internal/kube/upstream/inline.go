package upstream

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

// maxHeaders is net/http's own limit on the headers of an answer.
const maxHeaders = 10 << 20

// ErrUnaskedUpgrade is how a read fails when the cluster switches to another protocol.
var ErrUnaskedUpgrade = errors.New("the cluster answered with an upgrade that was not asked for")

// inlineTransport sends reads over HTTP/1.1 in the caller's own goroutine. http.Transport hands each call to two others
// and back, and waking those takes longer than anything that the gateway itself does.
//
// A call that gets no answer on a connection that was used before is sent again, so only calls that change nothing may
// come this way.
type inlineTransport struct {
	dialer  tls.Dialer
	address string

	mu   sync.Mutex    // guards idle
	idle []*inlineConn // the last was used last
}

// RoundTrip is as in http.Transport.
func (t *inlineTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	// The connection is closed from another goroutine, which would be too late to hold the call back.
	for ctx.Err() == nil {
		conn, err := t.take(ctx)
		if err != nil {
			return nil, err
		}
		stop := context.AfterFunc(ctx, conn.close)
		response, err := conn.exchange(r)
		if err != nil {
			stop()
			conn.close()
			if unanswered := conn.limited.N == maxHeaders; ctx.Err() != nil || conn.used && unanswered {
				continue
			}
			return nil, err
		}
		conn.used, conn.limited.N = true, math.MaxInt64
		body := &inlineBody{source: response.Body, ctx: ctx, release: func(whole bool) {
			if stop() && whole && !response.Close {
				t.keep(conn)
			} else {
				conn.close()
			}
		}}
		if response.Body == http.NoBody {
			body.finish(true)
		} else {
			response.Body = body
		}
		return response, nil
	}
	return nil, context.Cause(ctx)
}

// take gives an idle connection on which nothing has arrived since its last answer, or else a new one.
func (t *inlineTransport) take(ctx context.Context) (*inlineConn, error) {
	for conn := t.popIdle(); conn != nil; conn = t.popIdle() {
		if conn.silent() {
			return conn, nil
		}
		conn.close()
	}
	dialled, err := t.dialer.DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, err
	}
	conn := &inlineConn{
		tcp: dialled.(*tls.Conn).NetConn().(*net.TCPConn), limited: io.LimitedReader{R: dialled},
		out: bufio.NewWriter(dialled),
	}
	conn.in = bufio.NewReader(&conn.limited)
	conn.expiry = time.AfterFunc(idleLife, func() { t.closeIdle(func(idle *inlineConn) bool { return idle == conn }) })
	return conn, nil
}

func (t *inlineTransport) popIdle() *inlineConn {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := len(t.idle) - 1
	if last < 0 {
		return nil
	}
	conn := t.idle[last]
	t.idle = slices.Delete(t.idle, last, last+1)
	return conn
}

func (t *inlineTransport) keep(conn *inlineConn) {
	conn.expiry.Reset(idleLife)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.idle) < maxIdle {
		t.idle = append(t.idle, conn)
	} else {
		conn.close()
	}
}

func (t *inlineTransport) closeIdle(unwanted func(*inlineConn) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, conn := range t.idle {
		if unwanted(conn) {
			conn.close()
		}
	}
	t.idle = slices.DeleteFunc(t.idle, unwanted)
}

// CloseIdleConnections is as in http.Transport.
func (t *inlineTransport) CloseIdleConnections() {
	t.closeIdle(func(*inlineConn) bool { return true })
}

type inlineConn struct {
	tcp     *net.TCPConn
	limited io.LimitedReader
	in      *bufio.Reader
	out     *bufio.Writer
	expiry  *time.Timer
	used    bool
}

func (c *inlineConn) exchange(r *http.Request) (*http.Response, error) {
	c.limited.N = maxHeaders
	if err := errors.Join(r.Write(c.out), c.out.Flush()); err != nil {
		return nil, fmt.Errorf("send the call: %w", err)
	}
	for {
		response, err := http.ReadResponse(c.in, r)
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

// silent reports whether an idle connection has said nothing out of turn, which the next caller would take for their
// answer. With a deadline in the past, a read looks at Go's buffers and never at the kernel's.
func (c *inlineConn) silent() bool {
	_ = c.tcp.SetReadDeadline(time.Unix(1, 0)) // if it is closed, the read says so
	_, err := c.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && c.tcp.SetReadDeadline(time.Time{}) == nil && nothingToRead(c.tcp)
}

// close never waits, as the closing of TLS could.
func (c *inlineConn) close() {
	c.expiry.Stop()
	_ = c.tcp.Close()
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
	if err == nil {
		return n, nil
	}
	whole := errors.Is(err, io.EOF)
	b.finish(whole)
	if !whole && b.ctx.Err() != nil {
		return n, context.Cause(b.ctx)
	}
	return n, err
}

func (b *inlineBody) Close() error {
	b.finish(false)
	return nil
}
