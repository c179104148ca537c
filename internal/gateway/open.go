package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// Open authorises, audits and forwards r, whose path is one on the cluster. Any account may call it,
// and what the cluster then answers is up to RBAC. It fails with a *Refusal, or with the error of r's
// context.
func (g *Gateway) Open(caller Caller, r *http.Request) (*Exchange, error) {
	q := readRequest(r)
	if q.ReadsAllSecrets() {
		r, q.Excluded = g.excludeProtected(caller, r)
	}
	// Every attempt has the same id, since an event may be stored although the database's answer is lost.
	for id, giveUp := audit.NewID(), g.now().Add(DatabaseWait); ; {
		x, refusal := g.admit(r.Context(), caller, q)
		if refusal == nil {
			refusal = g.send(x, r, id)
			if refusal == nil {
				if q.Excluded != nil && x.Response.StatusCode == http.StatusOK {
					g.WarnOfPart(x.Response.Header)
				}
				return x, nil
			}
			_ = x.Close()
		}
		if refusal.Reason == NotAudited {
			r = r.WithContext(r.Context()) // a copy, whose body may be replaced
		}
		if refusal.Reason != NotAudited || !g.awaitDatabase(caller, r, giveUp) {
			return nil, g.failure(r.Context(), refusal)
		}
	}
}

// admit authorises a request and gives it an exchange that is guarded, or else audits its refusal.
func (g *Gateway) admit(ctx context.Context, caller Caller, q Request) (*Exchange, *Refusal) {
	limits := g.Limits
	if caller.Nested {
		limits.Calls = 0
	}
	// The slot is taken first, so that nothing waits between being authorised and being forwarded.
	release := g.usage.acquire(ctx, limits, caller.AccountID, q.Stream())
	state, refusal := g.authorise(ctx, caller, q)
	switch {
	case refusal != nil:
	case q.KubeletShell() && state.ShellRecording != recording.Off:
		refusal = state.refuse(NotRecordable)
	case release == nil && q.Stream():
		refusal = state.refuse(TooManyStreams)
	case release == nil:
		refusal = state.refuse(TooManyCalls)
	}
	if refusal != nil {
		if release != nil {
			release()
		}
		if id := audit.NewID(); state.Holdings != nil && g.trail.refused(state.event(id, caller, q), refusal) {
			refusal.RequestID = id.String()
		}
		return nil, refusal
	}
	exchange := &Exchange{Request: q, caller: caller, stateAtOpen: state, releaseSlot: sync.OnceFunc(release)}
	if q.WatchOrFollow() {
		exchange.ctx, exchange.end = context.WithCancelCause(context.WithoutCancel(ctx))
		exchange.detach = context.AfterFunc(ctx, func() { exchange.end(nil) })
	} else {
		exchange.ctx, exchange.end = context.WithCancelCause(ctx)
	}
	if q.Stream() {
		g.streams.Add(1)
		context.AfterFunc(exchange.ctx, func() { g.streams.Add(-1) })
	}
	exchange.guard = g.newGuard(exchange)
	return exchange, nil
}

// send forwards the request, and audits it with its answer.
func (g *Gateway) send(exchange *Exchange, r *http.Request, id uuid.UUID) (refusal *Refusal) {
	state, request := exchange.stateAtOpen, exchange.Request
	conn, err := g.conns.Conn(exchange.ctx, state.Cluster.ID, state.Cluster.CredentialVersion)
	if err == nil && g.trail.backlog() >= maxBacklog {
		err = errBacklog
	}
	if err != nil {
		return cmp.Or(exchange.CutReason(), &Refusal{Reason: NoDatabase, Cluster: state.Cluster.Name, Cause: err})
	}
	exchange.toCaller = flow{
		exchange: exchange, stalls: &g.stalls, buffered: conn.Buffers(request.Request), stallTimeout: longestStall,
	}
	exchange.toCluster = flow{exchange: exchange, stalls: &g.stalls, buffered: conn.Buffers(request.Request)}
	if request.EntersPod() {
		exchange.toCaller.stallTimeout = longestSessionStall
	}
	out := outbound(exchange.linkTrace.Trace(exchange.ctx), conn, r, request, state, exchange.caller.Address, id.String())
	event := state.event(id, exchange.caller, request)
	event.AuditID = id.String()
	var record *record
	if request.needsAuditFirst() {
		record, refusal = g.storeFirst(exchange, event)
		if refusal != nil {
			return refusal
		}
		refusal = g.beginRecording(exchange, event, out)
	} else {
		record = g.trail.add(event)
	}
	exchange.Grants, exchange.Credential = state.forNotices(), state.token.Ends
	exchange.Credential.Confirmation = state.Confirmation
	seen, sent := inspectBodies(request, out), time.Now()
	if refusal == nil {
		exchange.Response, refusal = g.forwardTracked(exchange, conn, out, id) //nolint:bodyclose // by Close
	}
	exchange.Waited = time.Since(sent)
	if refusal != nil || exchange.Response.StatusCode != http.StatusSwitchingProtocols {
		g.dropRecording(exchange)
	}
	answer := seen.auditDetails(exchange.Response)
	if refusal == nil {
		// The cluster normally keeps the Audit-ID that it was sent.
		if own := exchange.Response.Header.Get("Audit-Id"); own != out.Header.Get("Audit-Id") {
			answer.AuditID = clip(own)
		}
		if exchange.Response.StatusCode != http.StatusForbidden || !request.OverAllNamespaces() {
			g.trail.finish(record, exchange.Response.StatusCode, answer)
			return nil
		}
		exchange.toCaller.buffered = upstream.CopyBuffer // the parts count their own
		exchange.auditStatus = func(status int, reason string) {
			answer.Reason = reason
			g.trail.finish(record, status, answer)
		}
		return nil
	}
	refusal = cmp.Or(exchange.CutReason(), refusal)
	refusal.Cluster, refusal.RequestID = state.Cluster.Name, id.String()
	if r.Context().Err() != nil {
		g.trail.finish(record, audit.StatusAbandoned, answer)
	} else {
		answer.Reason = string(refusal.Reason)
		g.trail.finish(record, refusal.Status(), answer)
	}
	return refusal
}

func (g *Gateway) failure(ctx context.Context, refusal *Refusal) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if refusal.RequestID == "" {
		refusal.RequestID = uuid.NewString()
	}
	if refusal.Status() >= http.StatusInternalServerError {
		level := slog.LevelWarn
		if g.DatabaseAway() && (refusal.Reason == NoDatabase || refusal.Reason == NotAudited) {
			level = slog.LevelDebug // the outage is logged once
		}
		g.log.Log(ctx, level, "gateway: request failed", "request_id", refusal.RequestID,
			"cluster", refusal.Cluster, "error", refusal)
	}
	return refusal
}
