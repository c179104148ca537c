package execstream

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/platform/termtext"
)

const (
	// maxHeld is far above the 32 KiB that the API server puts in a message.
	maxHeld   = 1 << 20
	maxStatus = 16 << 10
)

// Writer passes the server's bytes to a client. It holds back a message until it is whole, so that the
// stream can be ended properly at any moment.
type Writer struct {
	mu          sync.Mutex // guards all below, and orders the writes
	client      io.Writer
	frames      framing
	tap         Tap
	plainStatus bool // the protocol is older than v4, and ends with a message in place of a Status

	lines   Channel
	text    termtext.Position // of that channel
	held    []byte
	status  []byte
	lost    bool   // the frames cannot be followed
	ended   bool   // by Fail
	torn    bool   // the client has part of a message that was too long to hold
	opening string // a line that comes before any other
	waiting string // a line for the next place where one fits
}

// NewWriter makes a Writer for a WebSocket of the present protocol.
func NewWriter(client io.Writer, lines Channel) *Writer {
	return &Writer{client: client, lines: lines, frames: &socket{}}
}

// over holds once nothing may be added.
func (w *Writer) over() bool { return w.lost || w.ended || w.status != nil || w.frames.finished() }

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	whole, rest := 0, p
	for len(rest) > 0 && !w.lost {
		n, err := w.frames.next(rest, w.take)
		if err != nil && w.tap != nil {
			return 0, errors.Join(err, w.send(w.held[:whole]))
		}
		w.held, rest, w.lost = append(w.held, rest[:n]...), rest[n:], err != nil
		if w.frames.between() {
			w.held = w.appendWaiting(w.held)
			whole, w.torn = len(w.held), false
		}
	}
	w.held = append(w.held, rest...)
	if w.over() || w.torn || len(w.held)-whole > maxHeld {
		whole, w.torn = len(w.held), !w.frames.between()
	}
	err := w.send(w.held[:whole])
	w.held = append(w.held[:0], w.held[whole:]...)
	return len(p), err
}

func (w *Writer) take(channel Channel, data []byte) error {
	if channel == status {
		w.status = append(w.status, data[:min(len(data), maxStatus-len(w.status))]...)
		return nil
	}
	if channel == w.lines {
		w.text.Pass(data)
	}
	if w.tap == nil {
		return nil
	}
	return w.tap(channel, data)
}

// Open shows a line before all else that the client gets.
func (w *Writer) Open(line string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.opening = line + w.newline()
	return w.send(w.appendWaiting(nil))
}

// Say shows a line by itself: now, or as soon as the output is not inside a message, an escape sequence
// or a character. It replaces a line that is still waiting, which is then out of date.
func (w *Writer) Say(line string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = line + w.newline()
	if !w.frames.between() {
		return nil
	}
	return w.send(w.appendWaiting(nil))
}

func (w *Writer) appendWaiting(to []byte) []byte {
	if w.opening == "" && w.waiting == "" || w.over() || !w.text.AtRest() || !w.frames.ready(w.lines) {
		return to
	}
	line := []byte(w.freshLine() + w.opening + w.waiting)
	w.opening, w.waiting, w.text.MidLine = "", "", false
	if w.tap != nil {
		_ = w.tap(w.lines, line) // a tap that has failed says so again at the next message
	}
	return w.frames.appendMessage(to, w.lines, line)
}

// Fail ends the stream with a Status in JSON, which kubectl prints. It adds nothing if the server has
// already ended it. Nothing more may be written after it.
func (w *Writer) Fail(statusJSON []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.over() || w.torn {
		return nil
	}
	w.ended = true
	var last []byte
	if w.lines == Stdout {
		if !w.text.AtRest() {
			const cancel = 0x18 // abandons an unfinished sequence, which would swallow the reason
			last = w.frames.appendMessage(last, Stdout, []byte{cancel})
		}
		last = w.frames.appendMessage(last, Stdout, []byte(w.freshLine()))
	}
	if failure := (metav1.Status{}); w.plainStatus && json.Unmarshal(statusJSON, &failure) == nil {
		statusJSON = []byte(failure.Message)
	}
	return w.send(w.frames.appendEnd(w.frames.appendMessage(last, status, statusJSON)))
}

// ExitCode is the command's, if the server has told it.
func (w *Writer) ExitCode() *int {
	w.mu.Lock()
	defer w.mu.Unlock()
	var told metav1.Status
	if json.Unmarshal(w.status, &told) != nil {
		return nil
	} else if told.Status == metav1.StatusSuccess {
		return new(0)
	}
	for _, cause := range cmp.Or(told.Details, &metav1.StatusDetails{}).Causes {
		if code, err := strconv.ParseInt(cause.Message, 10, 32); err == nil && cause.Type == "ExitCode" {
			return new(int(code))
		}
	}
	return nil
}

func (w *Writer) send(frames []byte) (err error) {
	if len(frames) > 0 {
		_, err = w.client.Write(frames)
	}
	return err
}

func (w *Writer) freshLine() string {
	if w.text.MidLine {
		return w.newline()
	}
	return ""
}

// newline has a carriage return for a terminal, which kubectl has put in raw mode.
func (w *Writer) newline() string {
	if w.lines == Stdout {
		return "\r\n"
	}
	return "\n"
}
