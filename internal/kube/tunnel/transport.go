package tunnel

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
)

// linkTransport sends requests in the tunnel's form. As a RoundTripper it takes and gives what HTTP/1.1 does: an
// upgrade travels as a POST whose two bodies stay open, and comes back as a 101 whose body can be written to.
type linkTransport func(*http.Request) (*http.Response, error)

func (send linkTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	out, target := r.WithContext(r.Context()), *r.URL
	out.URL, out.Header, target.Scheme = &target, maps.Clone(r.Header), "http"
	DropOwnHeaders(out.Header)
	protocol := r.Header.Get("Upgrade")
	var input *io.PipeWriter
	if protocol != "" {
		out.Header.Del("Connection")
		out.Header.Del("Upgrade")
		out.Header.Set(upgradeHeader, protocol)
		out.Header.Set(methodHeader, r.Method)
		out.Body, input = io.Pipe()
		out.Method, out.ContentLength, out.GetBody = http.MethodPost, -1, nil
	}
	response, err := send(out)
	if err == nil && response.Header[failureHeader] != nil {
		defer response.Body.Close()
		err = errors.New(response.Header.Get(failureHeader))
	}
	switched := err == nil && response.Header[upgradeHeader] != nil
	if input != nil && !switched {
		_ = input.Close() // never fails
	}
	if err != nil {
		return nil, err
	}
	if switched {
		response.StatusCode = http.StatusSwitchingProtocols
		response.Header.Set("Upgrade", response.Header.Get(upgradeHeader))
		if input != nil {
			response.Body = duplex{response.Body, input}
		}
	}
	DropOwnHeaders(response.Header)
	response.Request = r
	return response, nil
}

// duplex is an upgraded connection.
type duplex struct {
	output io.ReadCloser
	input  *io.PipeWriter
}

func (d duplex) Read(p []byte) (int, error)  { return d.output.Read(p) }
func (d duplex) Write(p []byte) (int, error) { return d.input.Write(p) }
func (d duplex) CloseWrite() error           { return d.input.Close() }

func (d duplex) Close() error {
	return errors.Join(d.input.CloseWithError(io.ErrClosedPipe), d.output.Close())
}

// Unwrap gives the connector a request as it was before the tunnel, with a header of its own.
func Unwrap(r *http.Request) *http.Request {
	inner := r.WithContext(r.Context())
	inner.Header = maps.Clone(r.Header)
	if protocol := r.Header.Get(upgradeHeader); protocol != "" {
		inner.Method, inner.ContentLength = cmp.Or(r.Header.Get(methodHeader), r.Method), 0
		inner.Header.Set("Connection", "Upgrade")
		inner.Header.Set("Upgrade", protocol)
	}
	if inner.ContentLength == 0 {
		inner.Body = http.NoBody
	}
	DropOwnHeaders(inner.Header)
	return inner
}

// Fail answers a request from the tunnel that got no answer from further on.
func Fail(w http.ResponseWriter, err error) {
	w.Header().Set(failureHeader, strings.Join(strings.Fields(err.Error()), " "))
	w.WriteHeader(http.StatusBadGateway)
}

// Answer passes a response back through the tunnel that r came from. After a 101 it copies both ways.
func Answer(w http.ResponseWriter, r *http.Request, response *http.Response) {
	w.Header()["Content-Type"] = nil // or net/http would guess one
	maps.Copy(w.Header(), response.Header)
	status, body, lasting := response.StatusCode, io.Reader(response.Body), response.ContentLength < 0
	if cluster, switched := response.Body.(io.ReadWriteCloser); switched && status == http.StatusSwitchingProtocols {
		output := newReadAhead(cluster)
		defer output.Close()
		status, body, lasting = http.StatusOK, output, true
		w.Header().Set(upgradeHeader, response.Header.Get("Upgrade"))
		w.Header().Del("Content-Length")
		go func() {
			if _, err := io.Copy(cluster, r.Body); err == nil {
				_ = CloseWrite(cluster) // if the cluster has gone, reading from it says so
			}
		}()
	}
	w.Header().Del("Upgrade")
	w.Header().Del("Connection")
	w.WriteHeader(status)
	pump(w, body, lasting)
}

// CloseWrite ends what is sent on a connection. One that cannot be half closed is closed whole.
func CloseWrite(conn io.Closer) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

var largeBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// pump flushes each piece of an answer that may pause. Such an answer waits with a small buffer, since thousands may
// be idle, and borrows a large one only while data keeps coming.
func pump(w http.ResponseWriter, body io.Reader, lasting bool) {
	control := http.NewResponseController(w)
	pass := func(buffer []byte) (n int, err error) {
		if lasting {
			_ = control.Flush() // the next write reports a failure
		}
		n, err = body.Read(buffer)
		if n > 0 {
			if _, err := w.Write(buffer[:n]); err != nil {
				return 0, err
			}
		}
		return n, err
	}
	for small := make([]byte, 1<<10); ; {
		n, err := pass(small)
		if n == len(small) && err == nil {
			large := largeBuffers.Get().(*[64 << 10]byte)
			for n >= len(small) && err == nil {
				n, err = pass(large[:])
			}
			if err == nil || errors.Is(err, io.EOF) { // after a failed write, HTTP/2 may still be reading it
				largeBuffers.Put(large)
			}
		}
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			panic(http.ErrAbortHandler) // returning would pass a part off as the whole
		}
	}
}
