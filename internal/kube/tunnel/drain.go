package tunnel

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/tunnel/tunnelsql"
)

// Closing is how a link ends whose connector or replica is draining.
type Closing struct {
	At      time.Time
	Retired bool // it takes no new request
}

// LinkTrace notes which link carried a request, on this replica or another.
type LinkTrace struct{ used atomic.Pointer[usedLink] }

type usedLink struct {
	hub    *Hub
	linkID uuid.UUID
}

type traceKey struct{}

// Trace gives the context for the request.
func (t *LinkTrace) Trace(ctx context.Context) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

// Closing reports whether the request went through a link that is now draining.
func (t *LinkTrace) Closing() (closing Closing, draining bool) {
	if used := t.used.Load(); used != nil {
		used.hub.mu.RLock()
		defer used.hub.mu.RUnlock()
		closing, draining = used.hub.draining[used.linkID]
	}
	return closing, draining
}

func (h *Hub) noteLink(ctx context.Context, response *http.Response) {
	trace, traced := ctx.Value(traceKey{}).(*LinkTrace)
	if linkID, err := uuid.Parse(response.Header.Get(linkHeader)); traced && err == nil {
		trace.used.Store(&usedLink{h, linkID})
	}
}

// Drain has each connector open a link to another replica. Until it has, its link here takes requests as before.
func (h *Hub) Drain(closesAt time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closesAt = closesAt
	for _, links := range h.links {
		for _, link := range links {
			h.moveAway(link)
		}
	}
}

// moveAway needs mu.
func (h *Hub) moveAway(link *Link) {
	link.closing.CompareAndSwap(nil, &Closing{At: h.closesAt})
	if link.drains {
		h.holding.Go(func() { _, _ = link.signal(h.running, moveHeader) }) // or else it dials again when the link ends
	}
}

// Draining holds from Drain on. No new connector should then be taken.
func (h *Hub) Draining() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return !h.closesAt.IsZero()
}

// Relaying counts the open requests of other replicas that pass through this one.
func (h *Hub) Relaying() int64 { return h.relaying.Load() }

// awaitDrain returns when the link ends, or when its connector says that it is stopping.
func (l *Link) awaitDrain(ctx context.Context) {
	reply, err := l.signal(ctx, drainHeader)
	if left, bad := time.ParseDuration(reply); err == nil && bad == nil {
		closing := Closing{At: time.Now().Add(left), Retired: true}
		if earlier := l.closing.Load(); earlier != nil && earlier.At.Before(closing.At) {
			closing.At = earlier.At
		}
		l.closing.Store(&closing)
	}
}

// signal sends a request that is for the connector itself.
func (l *Link) signal(ctx context.Context, header string) (reply string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://connector/", nil)
	if err != nil {
		return "", err
	}
	request.Header.Set(header, "1")
	response, err := l.client.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReason))
	return string(text), err
}

// shareDraining tells the other replicas which of this one's links are draining, and learns the same of all.
func (h *Hub) shareDraining(ctx context.Context, held map[*Link]uuid.UUID) error {
	queries := tunnelsql.New(h.db)
	for link := range held {
		if closing := link.closing.Load(); closing != nil {
			if err := queries.Drain(ctx, closing.At, closing.Retired, link.id); err != nil {
				return err
			}
		}
	}
	rows, err := queries.Draining(ctx)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.draining)
	for _, row := range rows {
		h.draining[row.ID] = Closing{row.ClosesAt, row.Retired}
	}
	return nil
}

// retired needs mu.
func (h *Hub) retired(link *Link) bool {
	own := link.closing.Load()
	return own != nil && (own.Retired || h.draining[link.id].Retired)
}
