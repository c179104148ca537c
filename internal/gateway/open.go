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

// statusAbandoned is nginx's code for a caller that left before the answer.
const statusAbandoned = 499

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
		x, refusal := g.letIn(r.Context(), caller, q)
		if refusal == nil {
			refusal = g.send(x, r, id)
			if refusal == nil {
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

// letIn authorises a request and gives it an exchange that is guarded, or else audits its refusal.
func (g *Gateway) letIn(ctx context.Context, caller Caller, q Request) (*Exchange, *Refusal) {
	limits := g.Limits
	if caller.Nested {
		limits.Calls = 0
	}
	// The slot is taken first, so that nothing waits between being authorised and being forwarded.
	leave := g.usage.enter(ctx, limits, caller.AccountID, q.Stream())
	p, refusal := g.authorise(ctx, caller, q)
	switch {
	case refusal != nil:
	case q.kubeletShell() && p.ShellRecording != recording.Off:
		refusal = p.refuse(NotRecordable)
	case leave == nil && q.Stream():
		refusal = p.refuse(TooManyStreams)
	case leave == nil:
		refusal = p.refuse(TooManyCalls)
	}
	if refusal != nil {
		if leave != nil {
			leave()
		}
		if id := audit.NewID(); p.Holdings != nil && g.trail.refused(p.event(id, caller, q), refusal) {
			refusal.RequestID = id.String()
		}
		return nil, refusal
	}
	x := &Exchange{Request: q, caller: caller, opened: p, leave: sync.OnceFunc(leave)}
	if q.Feed() {
		x.ctx, x.end = context.WithCancelCause(context.WithoutCancel(ctx))
		x.detach = context.AfterFunc(ctx, func() { x.end(nil) })
	} else {
		x.ctx, x.end = context.WithCancelCause(ctx)
	}
	if q.Stream() {
		g.streams.Add(1)
		context.AfterFunc(x.ctx, func() { g.streams.Add(-1) })
	}
	x.guard = g.newGuard(x)
	return x, nil
}

// send forwards the request, and audits it with its answer.
func (g *Gateway) send(x *Exchange, r *http.Request, id uuid.UUID) (refusal *Refusal) {
	p, q := x.opened, x.Request
	conn, err := g.conns.Conn(x.ctx, p.Cluster.ID, p.Cluster.CredentialVersion)
	if err == nil && g.trail.backlog() >= maxBacklog {
		err = errBacklog
	}
	if err != nil {
		return cmp.Or(x.Cut(), &Refusal{Reason: NoDatabase, Cluster: p.Cluster.Name, Cause: err})
	}
	x.toCaller = flow{exchange: x, stalls: &g.stalls, buffered: conn.Buffers(q.Request), patience: longestStall}
	x.toCluster = flow{exchange: x, stalls: &g.stalls, buffered: conn.Buffers(q.Request)}
	if q.EntersPod() {
		x.toCaller.patience = longestSessionStall
	}
	out := outbound(x.path.Trace(x.ctx), conn, r, q, p, x.caller.Address, id.String())
	event := p.event(id, x.caller, q)
	event.AuditID = id.String()
	var record *record
	if q.sensitive() {
		record, refusal = g.storeFirst(x, event)
		if refusal != nil {
			return refusal
		}
		refusal = g.beginRecording(x, event, out)
	} else {
		record = g.trail.add(event)
	}
	x.Grants, x.Credential = p.forNotices(), p.token.Ends
	x.Credential.Confirmation = p.Confirmation
	seen, sent := watchBodies(q, out), time.Now()
	if refusal == nil {
		x.Response, refusal = g.forwardTracked(x, conn, out, id) //nolint:bodyclose // by x.Close
	}
	x.Waited = time.Since(sent)
	if refusal != nil || x.Response.StatusCode != http.StatusSwitchingProtocols {
		g.dropRecording(x)
	}
	answer := seen.learn(x.Response)
	if refusal == nil {
		// The cluster normally keeps the Audit-ID that it was sent.
		if own := x.Response.Header.Get("Audit-Id"); own != out.Header.Get("Audit-Id") {
			answer.AuditID = clip(own)
		}
		if x.Response.StatusCode != http.StatusForbidden || !q.OverAllNamespaces() {
			g.trail.finish(record, x.Response.StatusCode, answer)
			return nil
		}
		x.toCaller.buffered = upstream.CopyBuffer // the parts count their own
		x.settle = func(status int, reason string) {
			answer.Reason = reason
			g.trail.finish(record, status, answer)
		}
		return nil
	}
	refusal = cmp.Or(x.Cut(), refusal)
	refusal.Cluster, refusal.RequestID = p.Cluster.Name, id.String()
	if r.Context().Err() != nil {
		g.trail.finish(record, statusAbandoned, answer)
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
