package replicas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// State is how a replica stands with its database.
type State int32

// The states.
const (
	Normal    State = iota
	RidingOut       // no replica has the database, and this one serves from memory
	Refusing        // its view has lapsed, and stays so until the database is back
)

// State returns the replica's current state.
func (r *Replica) State() State { return State(r.state.Load()) }

var (
	errGraceOver = errors.New("the grace period is over")
	errNotAsked  = errors.New("the view lapsed before the other replicas could be asked")
)

func (r *Replica) rideOutOutages(ctx context.Context) {
	var extendedUntil time.Time
	failure := errNotAsked
	for sleep.For(ctx, askEvery) == nil {
		position := r.View.Position()
		trustedUntil := latest(position.PolledAt.Add(accesscache.TrustFor), extendedUntil)
		switch {
		case position.PolledAt.IsZero():
		case !position.Away:
			failure = errNotAsked
			if r.enter(Normal) {
				r.Log.Info("the outage is over: the database is back")
			}
		case !time.Now().Before(trustedUntil):
			if r.enter(Refusing) {
				r.Log.Error("the database is out of reach, so the gateway refuses every call", "cause", failure)
			}
		default:
			var extension accesscache.Extension
			extension, failure = r.confirm(ctx, position, trustedUntil)
			if failure != nil {
				continue
			}
			r.View.Extend(extension)
			extendedUntil = extension.Until
			if r.enter(RidingOut) {
				r.Log.Warn("no replica has the database, so the gateway is riding out the outage", "grace", r.Grace)
			}
			failure = errGraceOver // unless another question fails first
		}
	}
}

// enter reports whether the state is a new one.
func (r *Replica) enter(state State) bool { return r.state.Swap(int32(state)) != int32(state) }

// confirm asks every replica that is known, and every one that those know. It gives up when the view lapses.
func (r *Replica) confirm(
	ctx context.Context, position accesscache.Position, trustedUntil time.Time,
) (extension accesscache.Extension, err error) {
	began := time.Now()
	r.mu.Lock()
	graceEnd := earliest(r.listedAt, position.PolledAt).Add(r.Grace)
	r.mu.Unlock()
	if r.Grace == 0 {
		return extension, errors.New("CURFEW_OUTAGE_GRACE is 0, or there is no CURFEW_PEER_ADDRESS")
	}
	if !began.Before(graceEnd) {
		return extension, errGraceOver
	}
	ctx, cancel := context.WithDeadline(ctx, earliest(began.Add(askLimit), trustedUntil))
	defer cancel()

	own, asked := r.introduction(), map[uuid.UUID]string{}
	extension = accesscache.Extension{
		Until: earliest(began.Add(accesscache.TrustFor), graceEnd), Commits: position.Commits, Changes: r.answer(own).Changes,
	}
	for {
		due := r.toAsk(position.PolledAt)
		maps.DeleteFunc(due, func(id uuid.UUID, _ string) bool {
			_, done := asked[id]
			return done
		})
		if len(due) == 0 {
			return extension, ctx.Err()
		}
		changes, err := r.askAll(ctx, own, due)
		if err != nil {
			return extension, err
		}
		extension.Changes = append(extension.Changes, changes...)
		maps.Copy(asked, due)
	}
}

func (r *Replica) askAll(
	ctx context.Context, own introduction, addresses map[uuid.UUID]string,
) (changes []accesscache.Change, err error) {
	var asking errgroup.Group
	var mu sync.Mutex // guards changes
	for id, address := range addresses {
		asking.Go(func() error {
			if address == "" {
				return errors.New("another replica has no CURFEW_PEER_ADDRESS")
			}
			reply, err := r.ask(ctx, address, own)
			switch {
			case err != nil:
				return fmt.Errorf("the replica at %s does not answer: %w", address, err)
			case reply.ID != id:
				return fmt.Errorf("the replica at %s has been replaced", address)
			case reply.HasDatabase:
				return fmt.Errorf("the replica at %s has the database", address)
			}
			r.learnFrom(reply)
			mu.Lock()
			defer mu.Unlock()
			changes = append(changes, reply.Changes...)
			return nil
		})
	}
	err = asking.Wait()
	return changes, err
}

func (r *Replica) learnFrom(reply answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, other := range reply.Peers {
		var goneAt time.Time
		if other.GoneFor != nil {
			goneAt = time.Now().Add(-*other.GoneFor)
		}
		r.learn(other.ID, other.Address, goneAt)
	}
}

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
