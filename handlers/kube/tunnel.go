package kube

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/kube/tunnel"
)

// tunnel carries an upgraded connection until one side or the gateway ends it.
func (h *Handler) tunnel(w http.ResponseWriter, r *http.Request, exchange *gateway.Exchange) {
	h.Tunnels.Add(1)
	defer h.Tunnels.Done()
	exitCode := func() *int { return nil }
	if exchange.Request.Shell() {
		defer func() {
			_ = exchange.Close()
			h.Gateway.EndShell(exchange, exitCode())
		}()
	}
	exchange.Response.Header.Set("Connection", "Upgrade")
	exchange.Response.Header.Set("Upgrade", exchange.Request.Upgrade)
	taken, early, err := hijack(w, http.StatusSwitchingProtocols, exchange.Response.Header)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	conn := &hijacked{Conn: taken, early: early, out: exchange.CallerWriter(taken)}
	defer conn.Close()
	defer unblockWhenOver(exchange, conn)()
	client, grace := io.ReadWriteCloser(conn), time.Duration(0)
	if exchange.Request.Shell() {
		followed := h.attachShell(conn, exchange, r.URL.Query())
		client, grace, exitCode = followed, linger, followed.ExitCode
	}
	defer context.AfterFunc(exchange.Context(), func() {
		// The cluster is let go at once. A shell's client has a moment to take the reason.
		time.AfterFunc(grace, func() { _ = conn.Close() })
		_ = exchange.Close()
	})()
	cluster := exchange.Response.Body.(io.ReadWriteCloser)
	splice(exchange.Context(), client, upgraded{cluster, exchange.ClusterWriter(cluster)})
}

// upgraded is the cluster's side of a tunnel, whose input passes the gateway's checks.
type upgraded struct {
	io.ReadCloser
	io.Writer
}

func (u upgraded) CloseWrite() error { return tunnel.CloseWrite(u.ReadCloser) }

// hijack takes the connection from net/http and sends the head of an answer. It also gives what the client has sent
// right behind its request.
func hijack(w http.ResponseWriter, status int, header http.Header) (net.Conn, *bufio.Reader, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, nil, err
	}
	_, _ = fmt.Fprintf(buffered, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if err := buffered.Flush(); err != nil { // which also reports the writes above
		_ = conn.Close()
		return nil, nil, err
	}
	return conn, buffered.Reader, nil
}

// hijacked first gives the bytes that the client sent right behind its request.
type hijacked struct {
	net.Conn
	early *bufio.Reader
	out   io.Writer // passes the gateway's checks

	explaining atomic.Bool // what is written from now on is Curfew's reason for a cut
}

func (h *hijacked) Write(p []byte) (int, error) {
	if h.explaining.Load() {
		return h.Conn.Write(p)
	}
	return h.out.Write(p)
}

func (h *hijacked) Read(p []byte) (int, error) {
	// Going on through net/http's reader would cancel the request at the client's half-close.
	if h.early.Buffered() > 0 {
		return h.early.Read(p)
	}
	return h.Conn.Read(p)
}

func (h *hijacked) CloseWrite() error { return tunnel.CloseWrite(h.Conn) }
