package replicas

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// joinWait is how long a change waits for its replica to join. PostgreSQL ends a transaction that idles for 8 s.
const joinWait = 5 * time.Second

func (r *Replica) keepRegistered(ctx context.Context) {
	steadySince, warned := time.Now(), false
	for first := true; first || sleep.For(ctx, beatEvery) == nil; first = false {
		others, err := r.beat(ctx)
		if err != nil || r.View.Position().Away {
			steadySince = time.Now()
		}
		if err != nil {
			continue // the outage is reported once, by rideOutOutages
		}
		untold := r.join(ctx, others)
		steady := time.Since(steadySince) > deadAfter
		if len(untold) > 0 && !warned && !first {
			r.Log.Warn("changes of access are refused until these replicas answer or their grace period is over",
				"replicas", untold)
			warned = true
		}
		if len(untold) == 0 && steady && slices.ContainsFunc(others, func(e entry) bool { return e.silent > deadAfter }) {
			limited, cancel := context.WithTimeout(ctx, beatLimit)
			_ = r.registry.evict(limited, deadAfter) // the next beat tries again
			cancel()
		}
	}
}

// beat renews this replica's row, and gives those of the others.
func (r *Replica) beat(ctx context.Context) ([]entry, error) {
	ctx, cancel := context.WithTimeout(ctx, beatLimit)
	defer cancel()
	began, id := time.Now(), r.introduction().ID
	knows := slices.AppendSeq([]uuid.UUID{}, maps.Keys(r.toAsk(began)))
	present, err := r.registry.renew(ctx, id, knows)
	if err == nil && !present {
		id = r.startAnew()
		err = r.registry.insert(ctx, entry{id: id, address: r.Address, grace: r.Grace})
	}
	if err != nil {
		return nil, err
	}
	// After the insert has committed, so that of two replicas that start together at least one sees the other.
	others, err := r.registry.list(ctx)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(e entry) bool { return e.id == id })
	r.noteListed(began, others)
	return others, nil
}

// startAnew takes a new id, since what the others knew of the old one may have gone with its row.
func (r *Replica) startAnew() uuid.UUID {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.id, r.joined, r.listedAt = uuid.New(), false, time.Time{}
	return r.id
}

func (r *Replica) noteListed(began time.Time, others []entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listedAt = began
	for _, other := range others {
		r.learn(other.id, other.address, time.Time{})
	}
	for id, known := range r.peers {
		listed := slices.ContainsFunc(others, func(e entry) bool { return e.id == id })
		switch {
		case listed, known.learntAt.After(began): // the list may be older than its row
		case known.goneAt.IsZero():
			known.goneAt = time.Now()
			r.peers[id] = known
		case time.Since(known.goneAt) > keepFor:
			delete(r.peers, id)
		}
	}
	maps.DeleteFunc(r.commits, func(c *commit, _ bool) bool { return c.stale() })
}

// join tells the others of this replica, unless that is done. It gives the addresses of those that could be serving
// without the database and would not hear of a change from here.
func (r *Replica) join(ctx context.Context, others []entry) (untold []string) {
	if _, joined := r.standing(); joined {
		return nil
	}
	own := r.introduction()
	told, dead := make([]bool, len(others)), make([]bool, len(others))
	var telling sync.WaitGroup
	for i, other := range others {
		telling.Go(func() { told[i], dead[i] = r.tell(ctx, own, other) })
	}
	telling.Wait()

	for i, other := range others {
		asksOneWhoKnows := false
		for j, witness := range others {
			asksOneWhoKnows = asksOneWhoKnows || told[j] && slices.Contains(other.knows, witness.id)
		}
		if !told[i] && !dead[i] && !asksOneWhoKnows && other.silent < other.grace {
			untold = append(untold, other.address)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.joined = len(untold) == 0
	return untold
}

// tell takes a replica for dead if nothing listens at its address, or another replica does.
func (r *Replica) tell(ctx context.Context, own introduction, other entry) (told, dead bool) {
	switch {
	case slices.Contains(other.knows, own.ID):
		return true, false
	case other.address == "":
		return false, false
	case other.address == own.Address:
		return false, true
	}
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	reply, err := r.ask(ctx, other.address, own)
	if err != nil {
		return false, errors.Is(err, syscall.ECONNREFUSED)
	}
	return reply.ID == other.id, reply.ID != other.id
}

func (r *Replica) standing() (id uuid.UUID, joined bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.id, r.joined
}

// commit is a transaction of this replica that changes access.
type commit struct {
	changes    []accesscache.Change
	finishedAt time.Time // zero while the commit is on its way
}

func (c *commit) stale() bool { return !c.finishedAt.IsZero() && time.Since(c.finishedAt) > keepFor }

// allowCommit lets a transaction commit changes. hold locks the row with an id in that transaction, if it is still
// there.
func (r *Replica) allowCommit(
	ctx context.Context, changes []accesscache.Change, hold func(uuid.UUID) (bool, error),
) (finished func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, joinWait)
	defer cancel()
	for held := false; ; {
		if id, joined := r.standing(); joined {
			held, err = hold(id)
		}
		if err != nil {
			return nil, err
		}
		if held {
			break
		}
		if sleep.For(ctx, 20*time.Millisecond) != nil {
			return nil, fault.New(fault.Unavailable, "fault.replica_untold")
		}
	}
	own := &commit{changes: changes}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.commits[own] = true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		own.finishedAt = time.Now()
	}, nil
}
