package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/execstream"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// shortCommand is how long a command without a terminal may run before the notice that its Warning
// header has just given is repeated, with the link.
const shortCommand = 2 * time.Second

// shell is the client of an exec or attach, whose frames are followed.
type shell struct {
	io.Reader
	*execstream.Writer
	conn     *hijacked
	exchange *gateway.Exchange
	handler  *Handler
}

func (s shell) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	return n, s.stopIfUnreadable(err)
}

func (s shell) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	return n, s.stopIfUnreadable(err)
}

func (s shell) stopIfUnreadable(err error) error {
	if errors.Is(err, execstream.ErrUnreadable) {
		s.exchange.CutFor(gateway.NotRecordable)
	}
	return err
}

func (s shell) Close() error { return s.conn.Close() }

// CloseWrite first tells the client why it was cut, if it was.
func (s shell) CloseWrite() error {
	if refusal := s.exchange.CutReason(); refusal != nil {
		status := s.handler.status(refusal)
		status.Reason = "" // kubectl words some reasons itself, and drops the message
		encoded, _ := json.Marshal(status)
		s.conn.explaining.Store(true)
		_ = s.Fail(encoded) // the connection closes either way
	}
	return tunnel.CloseWrite(s.conn)
}

// attachShell has a shell recorded if it must be, and makes its client hear of that and of its grant's end.
func (h *Handler) attachShell(conn *hijacked, exchange *gateway.Exchange, options url.Values) shell {
	// Without a terminal, stdout may be a file on its way somewhere.
	channel, opened := execstream.Stderr, upstream.IsSet(options, "stderr")
	if exchange.Request.Terminal && upstream.IsSet(options, "stdout") {
		channel, opened = execstream.Stdout, true
	} else if exchange.Request.Terminal {
		opened = false // a terminal has no stderr
	}
	in, frames := execstream.Follow(exchange.Response.Header, conn, channel, tap(exchange.Recorder))
	if exchange.Recorder != nil && channel == execstream.Stdout {
		line := h.Voice.Prefix + ": this shell is recorded"
		if exchange.Recorder.WithInput() {
			line += ", with all that you type"
		}
		_ = frames.Open(line) // a client that has gone is noticed by the next write
	}
	if opened && channel == execstream.Stdout {
		go h.tell(frames, exchange, 0)
	} else if opened {
		go h.tell(frames, exchange, shortCommand)
	}
	if opened {
		go h.tellOfRestart(frames, exchange)
	}
	return shell{in, frames, conn, exchange, h}
}

func (h *Handler) tell(frames *execstream.Writer, exchange *gateway.Exchange, firstWait time.Duration) {
	var told notice.Shell
	var held string
	release := time.Now().Add(firstWait)
	first := true
	for closing := range h.Gateway.ClosingGrants(exchange) {
		link := h.Home + "requests/new?grant=" + closing.ID.String() + "&tenant=" + h.workspace
		line := told.Next(h.Voice, closing, link, h.Now())
		if first {
			held, line, first = line, "", false
		}
		if line == "" && !time.Now().Before(release) {
			line = held
		}
		if line == "" {
			continue
		}
		held = ""
		if frames.Say(line) != nil {
			return
		}
		metrics.ShellNotices.Inc()
	}
}

func (h *Handler) tellOfRestart(frames *execstream.Writer, exchange *gateway.Exchange) {
	for left := range h.Gateway.Restarts(exchange) {
		span := fmt.Sprintf("%.0f min", left.Minutes())
		if left < time.Minute {
			span = fmt.Sprintf("%.0f s", left.Seconds())
		}
		// A client that has gone is noticed by the next write.
		_ = frames.Say(fmt.Sprintf("%s: the gateway is restarting, so this shell will close in %s (%s); open a new one",
			h.Voice.Prefix, span, h.Now().Add(left).UTC().Format("15:04 UTC")))
	}
}
