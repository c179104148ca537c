package kube

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/gateway"
)

// tunnel carries an upgraded connection until one side or the gateway ends it.
func (h *Handler) tunnel(w http.ResponseWriter, r *http.Request, exchange *gateway.Exchange) {
	h.Tunnels.Add(1)
	defer h.Tunnels.Done()
	exitCode := func() *int { return nil }
	if exchange.Request.Shell() {
		defer func() { h.Gateway.EndShell(exchange, exitCode()) }()
	}
	conn, err := hijack(w, exchange.Request.Upgrade, exchange.Response.Header)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer conn.Close()
	client, grace := conn, time.Duration(0)
	if exchange.Request.Shell() {
		followed := h.follow(conn, exchange, r.URL.Query())
		client, grace, exitCode = followed, linger, followed.ExitCode
	}
	defer context.AfterFunc(exchange.Context(), func() {
		// The cluster is let go at once. A shell's client has a moment to take the reason.
		time.AfterFunc(grace, func() { _ = conn.Close() })
		_ = exchange.Close()
	})()
	splice(exchange.Context(), client, exchange.Response.Body.(io.ReadWriteCloser))
}

// hijack takes the connection from net/http and completes the upgrade.
func hijack(w http.ResponseWriter, protocol string, header http.Header) (io.ReadWriteCloser, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	header.Set("Connection", "Upgrade")
	header.Set("Upgrade", protocol)
	_, _ = buffered.WriteString("HTTP/1.1 101 Switching Protocols\r\n")
	_ = header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if err := buffered.Flush(); err != nil { // which also reports the writes above
		_ = conn.Close()
		return nil, err
	}
	return hijacked{conn, buffered.Reader}, nil
}

// hijacked first gives the bytes that the client sent right behind its request.
type hijacked struct {
	net.Conn
	early *bufio.Reader
}

func (h hijacked) Read(p []byte) (int, error) {
	// Going on through net/http's reader would cancel the request at the client's half-close.
	if h.early.Buffered() > 0 {
		return h.early.Read(p)
	}
	return h.Conn.Read(p)
}

func (h hijacked) CloseWrite() error { return closeWrite(h.Conn) }
