package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/grants/notice"
)

// statusAbandoned is nginx's code for a caller that left before the answer.
const statusAbandoned = 499

// Exchange is a request that the cluster has begun to answer. It must be closed.
type Exchange struct {
	Request Request
	// Response has no hop-by-hop header and no cookie, and a Location in it is a path on the cluster.
	// After a 101 its Body is an io.ReadWriteCloser.
	Response *http.Response
	// Grants are the caller's, live and lately stopped, as they were when the request was let through.
	Grants []notice.Grant
	// Credential says when the caller's token stops working.
	Credential notice.Credential
	// Waited is how long the cluster took to begin its answer.
	Waited time.Duration
	// Recorder is set for a shell that must be recorded. All that passes must be given to it first.
	Recorder *recording.Recorder

	event  audit.Event
	caller Caller
	opened callerState
	ctx    context.Context
	end    context.CancelCauseFunc
	guard  *time.Timer
	leave  func() // gives the account's place back
}

// Open authorises, audits and forwards r, whose path is one on the cluster. Any account may call it,
// and what the cluster then answers is up to RBAC. It fails with a *Refusal, or with the error of r's
// context.
func (g *Gateway) Open(caller Caller, r *http.Request) (opened *Exchange, _ error) {
	q := readRequest(r)
	// The place comes first, so that nothing waits between being authorised and being forwarded.
	leave := g.usage.enter(r.Context(), g.Limits, caller.AccountID, q.Stream())
	p, refusal := g.authorise(r.Context(), caller, q)
	if refusal == nil && q.kubeletShell() && p.ShellRecording != recording.Off {
		refusal = p.refuse(NotRecordable)
	}
	if leave == nil && refusal == nil {
		refusal = p.refuse(TooManyCalls)
		if q.Stream() {
			refusal.Reason = TooManyStreams
		}
	}
	defer func() {
		if opened == nil && leave != nil {
			leave()
		}
	}()
	if refusal != nil {
		if p.Holdings != nil {
			event := p.event(caller, q)
			if g.trail.refused(event, refusal) {
				refusal.RequestID = event.ID.String()
			}
		}
		return nil, g.failure(r.Context(), refusal)
	}
	conn, err := g.conns.Conn(r.Context(), p.Cluster.ID, p.Cluster.CredentialVersion)
	if err != nil {
		return nil, g.failure(r.Context(), &Refusal{Reason: NoDatabase, Cluster: p.Cluster.Name, Cause: err})
	}

	x := &Exchange{Request: q, Grants: p.forNotices(), Credential: p.token.Ends, caller: caller, opened: p}
	x.Credential.Confirmation = p.Confirmation
	x.ctx, x.end = context.WithCancelCause(r.Context())
	// Any request can be made to last, by a slow body if nothing else. Most end before this fires.
	x.guard = time.AfterFunc(guardAfter, func() { g.guard(x, caller, p) })

	x.event = p.event(caller, q)
	x.event.AuditID = x.event.ID.String()
	var seen *bodies
	record, err := g.trail.begin(x.ctx, x.event, q.sensitive())
	if err != nil {
		refusal = &Refusal{Reason: NoDatabase, Cause: err}
	} else if refusal = g.beginRecording(x, r); refusal == nil {
		out, sent := outbound(x.ctx, conn, r, q, p, caller.Address, x.event.AuditID), time.Now()
		seen = watchBodies(q, out)
		x.Response, refusal = forward(conn, out, q) //nolint:bodyclose // by x.Close
		x.Waited = time.Since(sent)
	}
	if refusal != nil || x.Response.StatusCode != http.StatusSwitchingProtocols {
		g.dropRecording(x)
	}
	answer := seen.learn(x.Response)
	if refusal == nil {
		// The cluster normally keeps the Audit-ID that it was sent.
		if id := x.Response.Header.Get("Audit-Id"); id != x.event.AuditID {
			answer.AuditID = clip(id)
		}
		g.trail.finish(record, x.Response.StatusCode, answer)
		x.leave = sync.OnceFunc(leave)
		return x, nil
	}

	if cut := x.Cut(); cut != nil {
		refusal = cut
	}
	_ = x.Close()
	refusal.Cluster, refusal.RequestID = p.Cluster.Name, x.event.AuditID
	if record != nil && r.Context().Err() != nil {
		g.trail.finish(record, statusAbandoned, answer)
	} else if record != nil {
		answer.Reason = string(refusal.Reason)
		g.trail.finish(record, refusal.Status(), answer)
	}
	return nil, g.failure(r.Context(), refusal)
}

func (g *Gateway) failure(ctx context.Context, refusal *Refusal) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if refusal.RequestID == "" {
		refusal.RequestID = uuid.NewString()
	}
	if refusal.Status() >= http.StatusInternalServerError {
		g.log.WarnContext(ctx, "gateway: request failed", "request_id", refusal.RequestID,
			"cluster", refusal.Cluster, "error", refusal)
	}
	return refusal
}

// Context is done when the exchange is over: closed, abandoned by the caller, or cut. That ends an
// ordinary answer by itself; after a 101, whoever holds the exchange must close it then.
func (x *Exchange) Context() context.Context { return x.ctx }

// Cut says why Curfew ended the exchange, or is nil if it did not.
func (x *Exchange) Cut() *Refusal {
	refusal, _ := errors.AsType[*Refusal](context.Cause(x.ctx))
	return refusal
}

// Close ends the exchange. It may be called again, and from any goroutine.
func (x *Exchange) Close() (err error) {
	x.guard.Stop()
	x.end(nil)
	if x.leave != nil {
		x.leave()
	}
	if x.Response != nil {
		err = x.Response.Body.Close()
	}
	return err
}
