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
	defer unblockWhenOver(exchange.Context(), control)()
	if !h.pump(w, control.Flush, exchange) {
		// Returning would end the body properly, and the client would take a part for the whole.
		panic(http.ErrAbortHandler)
	} else if response.ContentLength >= 0 {
		_ = control.Flush() // the client need not wait while the exchange is cleared away
	}
}

// pump copies an answer's body, and reports whether that came to a proper end.
func (h *Handler) pump(w io.Writer, flush func() error, exchange *gateway.Exchange) bool {
	response, waiting := exchange.Response, largeBuffers
	if exchange.Request.Stream() {
		waiting = smallBuffers
	}
	for atLineStart, buffers := true, waiting; ; {
		buffer := buffers.Get().(*[]byte)
		n, err := response.Body.Read(*buffer)
		if n > 0 {
			atLineStart = (*buffer)[n-1] == '\n'
			if _, err := w.Write((*buffer)[:n]); err != nil {
				return false
			}
		}
		filled := n == len(*buffer)
		buffers.Put(buffer)
		if buffers = waiting; filled {
			buffers = largeBuffers
		}
		if err != nil {
			return errors.Is(err, io.EOF) || atLineStart && h.explainCut(w, exchange)
		} else if response.ContentLength < 0 {
			_ = flush() // the next write reports a failure
		}
	}
}

// unblockWhenOver soon fails a write that waits for a client which has stopped reading.
func unblockWhenOver(ctx context.Context, control interface{ SetWriteDeadline(time.Time) error }) (stop func()) {
	done := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(done)
		_ = control.SetWriteDeadline(time.Now().Add(linger))
	})
	return func() {
		// The writer must not be touched once the handler has returned.
		if !cancel() {
			<-done
		}
	}
}
