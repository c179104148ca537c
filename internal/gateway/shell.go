package gateway

import (
	"context"
	"errors"
	"net/http"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
)

// beginRecording comes before the request is forwarded, since the command starts as soon as it is.
func (g *Gateway) beginRecording(x *Exchange, event audit.Event, out *http.Request) *Refusal {
	if !x.Request.Shell() {
		return nil
	}
	x.shell = &event
	if x.stateAtOpen.ShellRecording == recording.Off || x.Request.Upgrade == "" {
		return nil
	}
	out.Header.Del("Sec-Websocket-Extensions") // compressed frames could not be read
	var err error
	x.Recorder, err = g.Recordings.Begin(x.ctx, event, x.stateAtOpen.ShellRecording, x.Request.Terminal, func(why error) {
		if errors.Is(why, recording.ErrFull) {
			x.CutFor(RecordingFull)
		} else {
			g.log.Warn("gateway: a shell is cut", "request_id", x.shell.ID, "error", why)
			x.CutFor(NotRecorded)
		}
	})
	if err != nil {
		return &Refusal{Reason: NotRecorded, Cause: err}
	}
	return nil
}

// dropRecording is for a shell that did not open.
func (g *Gateway) dropRecording(x *Exchange) {
	if x.Recorder != nil {
		_ = x.Recorder.Discard(context.WithoutCancel(x.ctx)) // or else it stays, empty and marked as cut short
		x.Recorder = nil
	}
}

// CutFor ends the exchange for a reason that its holder has found.
func (x *Exchange) CutFor(reason Reason) {
	x.end(&Refusal{Reason: reason, Cluster: x.stateAtOpen.Cluster.Name})
}

// CutLike ends the exchange for the reason that another was cut for.
func (x *Exchange) CutLike(cut *Refusal) { x.end(cut) }

// EndShell must follow each shell that opened. It audits the end, and closes the recording if there is one. In an
// outage that waits for the database, so close the exchange first.
func (g *Gateway) EndShell(x *Exchange, exitCode *int) {
	var reason Reason
	if cut := x.CutReason(); cut != nil {
		reason = cut.Reason
	}
	ended := x.shell.ShellEnded(g.now(), exitCode, string(reason))
	if x.Recorder == nil {
		g.trail.add(ended)
	} else if err := x.Recorder.End(g.serving, ended); err != nil {
		g.log.Warn("gateway: cannot close a recording", "request_id", x.shell.ID, "cause", err)
	}
}
