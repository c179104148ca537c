package tunnel

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
)

// corkedConn lies under the connector's WebSocket. The library writes a client's message 4 KiB at a time, and each
// of those would be a TLS record and a system call of its own.
type corkedConn struct {
	io.ReadCloser
	transport http.RoundTripper

	mu     sync.Mutex // guards the fields below
	buffer *bufio.Writer
	corked bool
}

// RoundTrip takes the place of the connection that an upgrade gives.
func (c *corkedConn) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := c.transport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if conn, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		c.ReadCloser, c.buffer = conn, bufio.NewWriterSize(conn, 2*maxFrame)
		response.Body = c
	}
	return response, nil
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n, err := c.buffer.Write(p)
	if err != nil || c.corked {
		return n, err
	}
	return n, c.buffer.Flush()
}

// cork holds writes back, or sends them.
func (c *corkedConn) cork(on bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.corked = on
	if on {
		return nil
	}
	return c.buffer.Flush()
}

// corkedSocket sends each message whole.
type corkedSocket struct {
	net.Conn
	under *corkedConn
}

func (s corkedSocket) Write(p []byte) (int, error) {
	_ = s.under.cork(true) // never fails
	n, err := s.Conn.Write(p)
	return n, errors.Join(err, s.under.cork(false))
}
