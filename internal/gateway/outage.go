package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	// DatabaseWait is how long a request that must be audited first waits for a database that is away.
	DatabaseWait = time.Minute
	// waitingPerAccount bounds those requests, and readAhead what each holds of its body.
	waitingPerAccount = 128
	readAhead         = 1 << 20
	retryPause        = 200 * time.Millisecond
)

var errOutage = errors.New("the database is away")

// DatabaseAway reports whether anything that needs the database would fail or hang.
func (g *Gateway) DatabaseAway() bool { return g.trail.DB.Outage.Ongoing() }

// storeFirst audits a request before it is forwarded.
func (g *Gateway) storeFirst(x *Exchange, event audit.Event) (stored *record, refusal *Refusal) {
	err := errOutage
	if !g.DatabaseAway() {
		stored, err = g.trail.storeFirst(x.ctx, event)
	}
	switch {
	case x.CutReason() != nil && err != nil:
		return nil, x.CutReason()
	case errors.Is(err, errOutage) || postgres.IsUnavailable(err):
		return nil, &Refusal{Reason: NotAudited, Cluster: x.stateAtOpen.Cluster.Name, Cause: err}
	case err != nil:
		return nil, &Refusal{Reason: NoDatabase, Cluster: x.stateAtOpen.Cluster.Name, Cause: err}
	}
	return stored, nil
}

// awaitDatabase reports whether a request that could not be audited should be tried again. The request holds none of
// its account's slots meanwhile, so that reads go on.
func (g *Gateway) awaitDatabase(caller Caller, r *http.Request, giveUp time.Time) bool {
	release := g.waiting.acquire(r.Context(), Limits{Streams: waitingPerAccount}, caller.AccountID, true)
	if release == nil {
		return false
	}
	defer release()
	// net/http notices that a client has left only once its body is read, and a write that was given up must not be sent.
	if r.Body != nil && r.Body != http.NoBody {
		start, err := io.ReadAll(io.LimitReader(r.Body, readAhead))
		if err != nil {
			return false
		}
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(start), r.Body), r.Body}
	}
	ctx, cancel := context.WithTimeout(r.Context(), giveUp.Sub(g.now()))
	defer cancel()
	for g.now().Before(giveUp) {
		select {
		case <-ctx.Done():
			return false
		case <-g.serving.Done():
			return false
		case <-time.After(retryPause):
		}
		if !g.DatabaseAway() || g.access.CheckFresh(ctx) != nil { // a view that has lapsed refuses it for good
			return true
		}
	}
	return false
}
