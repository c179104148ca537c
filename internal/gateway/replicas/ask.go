package replicas

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache"
)

// introduction is who a replica is.
type introduction struct {
	ID      uuid.UUID `json:"id"`
	Address string    `json:"address"`
	// GoneFor is how long ago its row was found to have gone, if it has.
	GoneFor *time.Duration `json:"gone_for,omitempty"`
}

// answer is what a replica says to any other that introduces itself.
type answer struct {
	ID          uuid.UUID            `json:"id"`
	HasDatabase bool                 `json:"has_database"`
	Peers       []introduction       `json:"peers"`
	Changes     []accesscache.Change `json:"changes"`
}

func (r *Replica) introduction() introduction {
	id, _ := r.standing()
	return introduction{ID: id, Address: r.Address}
}

func (r *Replica) answer(from introduction) answer {
	reply := answer{HasDatabase: !r.View.Position().Away}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learn(from.ID, from.Address, time.Time{})
	reply.ID = r.id
	for id, known := range r.peers {
		other := introduction{ID: id, Address: known.address}
		if !known.goneAt.IsZero() {
			other.GoneFor = new(time.Since(known.goneAt))
		}
		reply.Peers = append(reply.Peers, other)
	}
	for own := range r.commits {
		if !own.stale() {
			reply.Changes = append(reply.Changes, own.changes...)
		}
	}
	return reply
}

// ServeHTTP answers another replica, which the caller has authenticated.
func (r *Replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var from introduction
	if err := json.NewDecoder(request.Body).Decode(&from); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(r.answer(from)) // the other has given up
}

type client struct{ transport http.RoundTripper }

func (c client) ask(ctx context.Context, address string, from introduction) (reply answer, err error) {
	body, err := json.Marshal(from)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+address, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("status %d", response.StatusCode)
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}
