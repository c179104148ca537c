package kube

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/gateway"
)

// A stream holds a buffer while it is idle, so it waits with a small one, and borrows a large one only
// for the rest of what filled that.
var (
	largeBuffers = buffersOf(64 << 10)
	smallBuffers = buffersOf(256)
)

func buffersOf(size int) *sync.Pool {
	return &sync.Pool{New: func() any { return new(make([]byte, size)) }}
}

// relay passes an ordinary answer on, byte for byte and as it arrives.
func (h *Handler) relay(w http.ResponseWriter, exchange *gateway.Exchange) {
	response, control := exchange.Response, http.NewResponseController(w)
	w.Header()["Content-Type"] = nil // or net/http would guess one
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if exchange.Request.Stream() {
		_ = control.Flush() // a client waits for the headers, and the first event may be hours away
	}
	defer unblockWhenOver(exchange, control)()
	if !h.pump(flushing{w, control}, exchange) {
		// Returning would end the body properly, and the client would take a part for the whole.
		panic(http.ErrAbortHandler)
	}
}

// flushing sends each write on at once, so that no buffered bytes escape the gateway's access and stall checks.
type flushing struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.ResponseWriter.Write(p)
	if err != nil {
		return n, err
	}
	return n, f.control.Flush()
}

// pump copies an answer's body, and reports whether that came to a proper end.
func (h *Handler) pump(w io.Writer, exchange *gateway.Exchange) bool {
	response, client, waiting := exchange.Response, exchange.CallerWriter(w), largeBuffers
	if exchange.Request.Stream() {
		waiting = smallBuffers
	}
	for atLineStart, buffers := true, waiting; ; {
		buffer := buffers.Get().(*[]byte)
		n, err := response.Body.Read(*buffer)
		if n > 0 {
			if _, err := client.Write((*buffer)[:n]); err != nil {
				// After a write that timed out, the connection takes nothing more.
				return h.explainCut(w, exchange, atLineStart)
			}
			atLineStart = (*buffer)[n-1] == '\n'
		}
		filled := n == len(*buffer)
		buffers.Put(buffer)
		buffers = waiting
		if filled {
			buffers = largeBuffers
		}
		if err != nil {
			return errors.Is(err, io.EOF) || h.explainCut(w, exchange, atLineStart)
		}
	}
}

// lastWrite is how long a write that was under way when its exchange ended may still take.
const lastWrite = 50 * time.Millisecond

// unblockWhenOver fails a write of the cluster's bytes that waits for the client when the exchange ends. Curfew's own
// last words get a little longer.
func unblockWhenOver(exchange *gateway.Exchange, client interface{ SetWriteDeadline(time.Time) error }) (stop func()) {
	stopped, done := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(exchange.Context(), func() {
		defer close(done)
		_ = client.SetWriteDeadline(time.Now().Add(linger))
		if !exchange.Sending() {
			return
		}
		select {
		case <-stopped:
		case <-time.After(lastWrite):
			if exchange.Sending() {
				_ = client.SetWriteDeadline(time.Now())
			}
		}
	})
	return func() {
		close(stopped)
		// The writer must not be touched once the handler has returned.
		if !cancel() {
			<-done
		}
	}
}
