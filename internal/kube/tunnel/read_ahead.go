package tunnel

import (
	"bytes"
	"io"
	"sync"
)

// readAhead gives in one Read what has arrived since the last. An API server sends a stream in many small TLS records,
// and a frame of the tunnel costs much the same whatever its size.
type readAhead struct {
	changed *sync.Cond // its lock guards the fields below
	arrived bytes.Buffer
	err     error
}

// newReadAhead reads until source fails, or the next read after Close returns.
func newReadAhead(source io.Reader) *readAhead {
	r := &readAhead{changed: sync.NewCond(new(sync.Mutex))}
	go func() {
		for piece, more := make([]byte, 16<<10), true; more; {
			n, err := source.Read(piece)
			more = r.add(piece[:n], err)
		}
	}()
	return r
}

// add keeps a piece, waits until there is room for another, and reports whether that is wanted.
func (r *readAhead) add(piece []byte, err error) bool {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	r.arrived.Write(piece)
	if r.err == nil {
		r.err = err
	}
	r.changed.Broadcast()
	for r.arrived.Len() >= maxFrame && r.err == nil {
		r.changed.Wait()
	}
	return r.err == nil
}

func (r *readAhead) Read(p []byte) (int, error) {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	for r.arrived.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.changed.Wait()
	}
	r.changed.Broadcast()
	return r.arrived.Read(p)
}

func (r *readAhead) Close() { r.add(nil, io.ErrClosedPipe) }
