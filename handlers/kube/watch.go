package kube

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"github.com/curfew/curfew/internal/gateway"
)

// canRelayWatch holds for a watch or a followed log that the cluster has accepted, and that relayWatch can carry.
func canRelayWatch(r *http.Request, exchange *gateway.Exchange) bool {
	return exchange.Request.WatchOrFollow() && exchange.Response.StatusCode == http.StatusOK &&
		r.Method == http.MethodGet &&
		r.ProtoMajor == 1 && r.ProtoMinor == 1 && r.ContentLength == 0
}

// relayWatch takes over a watch or a followed log, and closes it at its end. It returns at once, so that net/http lets
// go of its buffers and its deep stack, which would be half of what an idle watch holds. The connection ends with the
// stream.
func (h *Handler) relayWatch(w http.ResponseWriter, exchange *gateway.Exchange) {
	header := exchange.Response.Header
	header.Del("Content-Length")
	header.Set("Transfer-Encoding", "chunked")
	header.Set("Connection", "close")
	h.Tunnels.Add(1)
	exchange.Detach()
	conn, _, err := hijack(w, http.StatusOK, header)
	go func() {
		defer h.Tunnels.Done()
		defer exchange.Close()
		if err != nil {
			return
		}
		defer conn.Close()
		go func() {
			_, _ = conn.Read(make([]byte, 1)) // the client has nothing more to send, so this returns when it leaves
			_ = exchange.Close()
		}()
		defer unblockWhenOver(exchange, conn)()
		if h.pump(chunks{conn}, exchange) {
			_, _ = io.WriteString(conn, "0\r\n\r\n") // the connection closes either way
		}
	}()
}

// chunks sends each write as one chunk, at once.
type chunks struct{ conn net.Conn }

var chunkBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

func (c chunks) Write(p []byte) (int, error) {
	whole := chunkBuffers.Get().(*bufio.Writer)
	defer chunkBuffers.Put(whole)
	whole.Reset(c.conn)
	n, err := httputil.NewChunkedWriter(whole).Write(p)
	if err != nil {
		return n, err
	}
	return n, whole.Flush()
}
