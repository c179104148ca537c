package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/tunnel/tunnelsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	// A request waits this long for a connector that has only just left, as they all do when a replica restarts.
	reconnectWait = 2500 * time.Millisecond
	justLeft      = 10 * time.Second
	lookEvery     = 100 * time.Millisecond
)

// NoConnectorError is the error of a cluster that has no connector.
type NoConnectorError struct {
	Since time.Time // zero if it never had one
}

func (*NoConnectorError) Error() string { return "no connector is connected" }

var errDeclined = errors.New("the replica no longer holds a link")

type route struct {
	hub       *Hub
	clusterID uuid.UUID
	peer      atomic.Pointer[string] // the replica that served last
}

func (r *route) send(request *http.Request) (*http.Response, error) {
	response, err := r.deliver(request)
	if err == nil {
		r.hub.noteLink(request.Context(), response)
	}
	return response, err
}

func (r *route) deliver(request *http.Request) (*http.Response, error) {
	d, giveUp := &delivery{request: request}, time.Now().Add(reconnectWait)
	for ctx := request.Context(); ; {
		if d.overLinks(r.hub, r.clusterID) {
			return d.response, d.err
		}
		last := r.peer.Load()
		if last != nil && r.overPeer(d, *last) {
			return d.response, d.err
		}
		holders, err := r.holders(ctx)
		if err != nil {
			return nil, err
		}
		var away NoConnectorError
		for _, holder := range holders {
			untried := last == nil || holder.Replica != *last
			if !holder.Gone && holder.Replica == "" {
				d.err = errors.New("the replica that holds the connector has no CURFEW_PEER_ADDRESS")
			} else if !holder.Gone && holder.Replica != r.hub.address && untried && r.overPeer(d, holder.Replica) {
				return d.response, d.err
			}
			away.Since = holders[0].ServedAt
		}
		if time.Since(away.Since) > justLeft || time.Now().After(giveUp) {
			if present := slices.ContainsFunc(holders, func(h tunnelsql.HoldersRow) bool { return !h.Gone }); present &&
				d.err != nil {
				return nil, d.err
			}
			return nil, &away
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lookEvery):
		}
	}
}

// holders are the replicas that may have a link. Without the database, that is any of them.
func (r *route) holders(ctx context.Context) (holders []tunnelsql.HoldersRow, err error) {
	if !r.hub.db.Outage.Ongoing() {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		holders, err = tunnelsql.New(r.hub.db).Holders(ctx, r.clusterID)
		if !postgres.IsUnavailable(err) {
			return holders, err
		}
	}
	for _, address := range r.hub.Replicas.Addresses() {
		holders = append(holders, tunnelsql.HoldersRow{Replica: address})
	}
	if len(holders) == 0 {
		return nil, errors.New("no connector is linked here, and the database is away")
	}
	return holders, nil
}

func (r *route) overPeer(d *delivery, address string) (settled bool) {
	settled = d.try(func(out *http.Request) (*http.Response, error) {
		return r.hub.peers.send(address, r.clusterID, out)
	})
	if d.err == nil {
		r.peer.Store(&address)
	} else {
		r.peer.Store(nil)
		d.err = fmt.Errorf("through the replica at %s: %w", address, d.err)
	}
	return settled
}

// delivery is one request's attempts. It makes another only while that cannot repeat a change: the request merely
// reads, or it is known not to have left.
type delivery struct {
	request  *http.Request
	response *http.Response
	err      error

	tried    []*Link
	bodyRead atomic.Bool
}

// overLinks tries this replica's own links, and reports whether the request is settled, for better or worse.
func (d *delivery) overLinks(h *Hub, clusterID uuid.UUID) (settled bool) {
	for link := h.pick(clusterID, d.tried); link != nil; link = h.pick(clusterID, d.tried) {
		d.tried = append(d.tried, link)
		if d.try(link.roundTrip) {
			return true
		}
	}
	return false
}

func (d *delivery) try(send linkTransport) (settled bool) {
	var sent atomic.Bool
	ctx := d.request.Context()
	out := d.request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { sent.Store(true) },
	}))
	hasBody := out.Body != nil && out.Body != http.NoBody
	if hasBody {
		out.Body, out.GetBody = attemptBody{d}, nil
	}
	d.response, d.err = send(out) //nolint:bodyclose // by the route's caller
	reads := !hasBody && (out.Method == http.MethodGet || out.Method == http.MethodHead)
	unsent := (!sent.Load() || errors.Is(d.err, errDeclined)) && !d.bodyRead.Load()
	return d.err == nil || ctx.Err() != nil || !reads && !unsent
}

// attemptBody is a request's body for one attempt, which would otherwise close it even if it failed before reading.
type attemptBody struct{ *delivery }

func (b attemptBody) Read(p []byte) (int, error) {
	b.bodyRead.Store(true)
	return b.request.Body.Read(p)
}

// Close ends an upgrade's pipe once it has been read from, since HTTP/2 counts on that to wake its reader.
func (b attemptBody) Close() error {
	if pipe, ok := b.request.Body.(*io.PipeReader); ok && b.bodyRead.Load() {
		return pipe.Close()
	}
	return nil
}
