package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// Gateway forwards requests to clusters.
type Gateway struct {
	// Limits must be set before the first request.
	Limits Limits
	// Recordings must be set before the first request.
	Recordings *recording.Service
	// Voice words the gateway's own warnings.
	Voice notice.Formatter

	usage   usage
	waiting usage // for the database
	stalls  stalls
	access  *accesscache.Cache
	conns   *upstream.Pool
	trail   *Trail
	log     *slog.Logger
	now     func() time.Time

	reviews      singleflight.Group
	serving      context.Context
	closeStreams context.CancelFunc
	watching     context.Context // ends at a drain, or with serving
	endWatches   context.CancelFunc
	closesAt     atomic.Pointer[time.Time]
	streams      atomic.Int64
}

// New makes a gateway. The access cache and the audit trail must be running.
func New(view *accesscache.Cache, conns *upstream.Pool, trail *Trail, log *slog.Logger, now func() time.Time) *Gateway {
	g := &Gateway{access: view, conns: conns, trail: trail, log: log, now: now}
	g.usage.accounts = map[uuid.UUID]*accountUsage{}
	g.waiting.accounts = map[uuid.UUID]*accountUsage{}
	g.serving, g.closeStreams = context.WithCancel(context.Background())
	g.watching, g.endWatches = context.WithCancel(g.serving)
	return g
}

// Ready fails while requests would be refused for want of the database.
func (g *Gateway) Ready(ctx context.Context) error {
	if g.trail.backlog() >= maxBacklog {
		return errBacklog
	}
	return g.access.CheckFresh(ctx)
}

// Transport lets code in this process call a cluster as the caller. Only the path and query of a
// request's URL count. A request that Curfew does not forward fails with a *Refusal.
func (g *Gateway) Transport(caller Caller) http.RoundTripper { return transport{g, caller} }

type transport struct {
	gateway *Gateway
	caller  Caller
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	t.caller.Through.Purpose = audit.PurposeOf(r.Context())
	exchange, err := t.gateway.Open(t.caller, r)
	if err != nil {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		return nil, err
	}
	response := *exchange.Response
	response.Body = body{exchange}
	return &response, nil
}

type body struct{ *Exchange }

func (b body) Read(p []byte) (int, error) {
	n, err := b.Response.Body.Read(p)
	if over := b.CheckAccess(); over != nil {
		return 0, over
	}
	return n, err
}
