// Package execstream adds messages to what a Kubernetes API server sends over the WebSocket of an exec
// or attach. The server's own bytes pass unchanged and in order. It knows nothing of what is said, or when.
package execstream

import (
	"io"
	"net/http"
	"sync"
)

// Channel is the first byte of each message.
type Channel byte

// The channels that the server writes to.
const (
	Stdout Channel = 1
	Stderr Channel = 2
	status Channel = 3
)

// maxHeld is far above the 32 KiB that the API server puts in a message.
const maxHeld = 1 << 20

// Speaks reports whether the answer to an upgrade chose a protocol that this package can add to.
func Speaks(answer http.Header) bool {
	protocol := answer.Get("Sec-Websocket-Protocol")
	return (protocol == "v5.channel.k8s.io" || protocol == "v4.channel.k8s.io") &&
		answer.Get("Sec-Websocket-Extensions") == ""
}

// Writer passes the server's bytes to a client. It holds back a message until it is whole, so that the
// stream can be ended properly at any moment.
type Writer struct {
	mu      sync.Mutex // guards all below, and orders the writes
	client  io.Writer
	scanner scanner
	held    []byte
	torn    bool   // the client has part of a message that was too long to hold
	waiting string // a line for the next place where one fits
}

// NewWriter makes a Writer whose lines go to a channel. Stdout is taken to be a terminal.
func NewWriter(client io.Writer, lines Channel) *Writer {
	return &Writer{client: client, scanner: scanner{watched: lines}}
}

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	whole := 0
	for rest := p; len(rest) > 0; {
		n := w.scanner.next(rest)
		w.held, rest = append(w.held, rest[:n]...), rest[n:]
		if w.scanner.between() {
			w.held = w.appendWaiting(w.held)
			whole, w.torn = len(w.held), false
		}
	}
	if w.scanner.over || w.torn || len(w.held)-whole > maxHeld {
		whole, w.torn = len(w.held), !w.scanner.between()
	}
	if whole == 0 {
		return len(p), nil
	}
	_, err := w.client.Write(w.held[:whole])
	w.held = append(w.held[:0], w.held[whole:]...)
	return len(p), err
}

// Say shows a line by itself: now, or as soon as the output is not inside a message, an escape sequence
// or a character. It replaces a line that is still waiting, which is then out of date.
func (w *Writer) Say(line string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = line
	if !w.scanner.between() {
		return nil
	}
	return w.send(w.appendWaiting(nil))
}

func (w *Writer) appendWaiting(to []byte) []byte {
	if w.waiting == "" || w.scanner.over || !w.scanner.text.atRest() {
		return to
	}
	line := w.freshLine() + w.waiting + w.newline()
	w.waiting, w.scanner.text.midLine = "", false
	return appendMessage(to, w.scanner.watched, []byte(line))
}

// Fail ends the stream with a Status in JSON, which kubectl prints. It adds nothing if the server has
// already ended it. Nothing more may be written after it.
func (w *Writer) Fail(statusJSON []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.scanner.over || w.torn {
		return nil
	}
	w.scanner.over = true
	var last []byte
	if w.scanner.watched == Stdout {
		// CAN abandons an unfinished sequence, which would swallow the reason.
		if !w.scanner.text.atRest() {
			last = appendMessage(last, Stdout, []byte{can})
		}
		last = appendMessage(last, Stdout, []byte(w.freshLine()))
	}
	const normalClosure = "\x03\xe8"
	return w.send(appendFrame(appendMessage(last, status, statusJSON), finalBit|opClose, []byte(normalClosure)))
}

func (w *Writer) send(frames []byte) (err error) {
	if len(frames) > 0 {
		_, err = w.client.Write(frames)
	}
	return err
}

func (w *Writer) freshLine() string {
	if w.scanner.text.midLine {
		return w.newline()
	}
	return ""
}

// newline has a carriage return for a terminal, which kubectl has put in raw mode.
func (w *Writer) newline() string {
	if w.scanner.watched == Stdout {
		return "\r\n"
	}
	return "\n"
}
