package kube

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/execstream"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// shortCommand is how long a command without a terminal may run before the notice that its Warning
// header has just given is repeated, with the link.
const shortCommand = 2 * time.Second

// shell is the client of an exec or attach that can be spoken to.
type shell struct {
	io.ReadWriteCloser
	frames   *execstream.Writer
	farewell func()
}

func (s shell) Write(p []byte) (int, error) { return s.frames.Write(p) }

func (s shell) CloseWrite() error {
	s.farewell()
	return closeWrite(s.ReadWriteCloser)
}

// narrate makes a client hear of its grant's end beforehand, and of why it was cut.
func (h *Handler) narrate(
	client io.ReadWriteCloser, exchange *gateway.Exchange, options url.Values,
) io.ReadWriteCloser {
	// Without a terminal, stdout may be a file on its way somewhere.
	channel, opened := execstream.Stderr, isSet(options, "stderr")
	if isSet(options, "tty") && isSet(options, "stdout") {
		channel, opened = execstream.Stdout, true
	} else if isSet(options, "tty") {
		opened = false // a terminal has no stderr
	}
	frames := execstream.NewWriter(client, channel)
	if opened && channel == execstream.Stdout {
		go h.tell(frames, exchange, 0)
	} else if opened {
		go h.tell(frames, exchange, shortCommand)
	}
	return shell{client, frames, func() {
		if refusal := exchange.Cut(); refusal != nil {
			status := h.status(refusal)
			status.Reason = "" // kubectl words some reasons itself, and drops the message
			encoded, _ := json.Marshal(status)
			_ = frames.Fail(encoded) // the connection closes either way
		}
	}}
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
		if held = ""; frames.Say(line) != nil {
			return
		}
		metrics.ShellNotices.Inc()
	}
}

// isSet reads a boolean as the API server does.
func isSet(options url.Values, name string) bool {
	return options.Has(name) && options.Get(name) != "0" && !strings.EqualFold(options.Get(name), "false")
}
