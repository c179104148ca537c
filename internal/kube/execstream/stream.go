// Package execstream follows the two directions of an exec or attach, over WebSocket or SPDY, and adds messages to what
// the API server sends. Both sides' own bytes pass unchanged and in order. It knows nothing of what is said, or when.
package execstream

import (
	"io"
	"net/http"
	"strings"
)

// Channel says what a message is.
type Channel byte

// The channels.
const (
	Stdin  Channel = 0
	Stdout Channel = 1
	Stderr Channel = 2
	status Channel = 3
	Resize Channel = 4
)

// Tap is shown the contents of messages, in pieces of any size, before they are passed on. An error stops the stream.
type Tap func(channel Channel, data []byte) error

// framing is one direction of a protocol.
type framing interface {
	// next reads p as far as the end of one frame, and returns how much that was.
	next(p []byte, take Tap) (int, error)
	// between holds where a message can be added.
	between() bool
	// finished holds once the sender has closed.
	finished() bool
	ready(Channel) bool
	appendMessage(to []byte, channel Channel, data []byte) []byte
	appendEnd(to []byte) []byte
}

// Follow gives the two directions of a client whose upgrade got that answer. Lines go to a channel, and Stdout is taken
// to be a terminal. Without a tap, what cannot be read passes as it is. With one, it stops the stream.
func Follow(answer http.Header, client io.ReadWriter, lines Channel, tap Tap) (io.Reader, *Writer) {
	protocol := answer.Get("Sec-Websocket-Protocol") + answer.Get("X-Stream-Protocol-Version")
	encoded := strings.Contains(protocol, "base64.")
	in, out := &reader{client: client, tap: tap, frames: &socket{encoded: encoded}}, NewWriter(client, lines)
	out.tap, out.frames = tap, &socket{encoded: encoded}
	out.plainStatus = !strings.HasPrefix(protocol, "v4.") && !strings.HasPrefix(protocol, "v5.")
	if !strings.EqualFold(answer.Get("Upgrade"), "websocket") {
		opened := &streams{byID: map[uint32]*stream{}}
		in.frames, out.frames = &spdyFrames{streams: opened}, &spdyFrames{streams: opened, fromServer: true}
	}
	return in, out
}

// reader passes a client's bytes on.
type reader struct {
	client io.Reader
	frames framing
	tap    Tap
	err    error
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.client.Read(p)
	for rest := p[:n]; len(rest) > 0 && r.err == nil; {
		var used int
		used, r.err = r.frames.next(rest, r.take)
		rest = rest[used:]
	}
	if r.err != nil && r.tap != nil {
		return 0, r.err
	}
	return n, err
}

func (r *reader) take(channel Channel, data []byte) error {
	if r.tap == nil || channel != Stdin && channel != Resize {
		return nil
	}
	return r.tap(channel, data)
}
