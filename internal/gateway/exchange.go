package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/tunnel"
)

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

	shell       *audit.Event // the one that opened it, if it is a shell
	caller      Caller
	stateAtOpen callerState
	ctx         context.Context
	end         context.CancelCauseFunc
	guard       *guard
	linkTrace   tunnel.LinkTrace
	detach      func() bool // frees a watch or a followed log from its request's context
	releaseSlot func()      // gives the account's slot back

	toCaller, toCluster flow

	// auditStatus audits the answer of a refusal that may yet be answered from parts. Only its first call counts.
	auditStatus func(status int, reason string)
	settled     sync.Once
}

// AnsweredFromParts has the audit say what the caller got in place of the cluster's refusal of a list or a watch over
// all namespaces.
func (x *Exchange) AnsweredFromParts(status int) { x.auditAnswer(status, audit.Joined) }

func (x *Exchange) auditAnswer(status int, reason string) {
	if x.auditStatus != nil {
		x.settled.Do(func() { x.auditStatus(status, reason) })
	}
}

// Context is done when the exchange is over: closed, abandoned by the caller, or cut. That ends an
// ordinary answer by itself; after a 101, whoever holds the exchange must close it then.
func (x *Exchange) Context() context.Context { return x.ctx }

// Detach lets a watch or a followed log go on after its request's context has ended. Its holder must then notice when
// the caller leaves.
func (x *Exchange) Detach() {
	if x.detach != nil {
		x.detach()
	}
}

// CutReason says why Curfew ended the exchange, or is nil if it did not.
func (x *Exchange) CutReason() *Refusal {
	refusal, _ := errors.AsType[*Refusal](context.Cause(x.ctx))
	return refusal
}

// Close ends the exchange. It may be called again, and from any goroutine.
func (x *Exchange) Close() (err error) {
	x.auditAnswer(http.StatusForbidden, "")
	x.guard.timer.Stop()
	x.Detach()
	x.end(nil)
	x.releaseSlot()
	if x.Response != nil {
		err = x.Response.Body.Close()
	}
	return err
}
