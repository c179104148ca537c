package gateway

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/curfew/curfew/internal/kube/upstream"
)

const (
	guardAfter = 25 * time.Millisecond
	// reviewLimit keeps the cut within a second of a revoke, the poll that brings the news included.
	reviewLimit = 900 * time.Millisecond
	// recheckInterval bounds how late an end is noticed when the wall clock jumps.
	recheckInterval = time.Second
)

// guard cuts an exchange when its caller no longer has what it needs. It has no goroutine between its checks, since
// thousands of watches may be idle.
type guard struct {
	gateway  *Gateway
	exchange *Exchange
	due      atomic.Bool // a check is about to begin
	// changes counts changes to the account's access, and checked is how much of it a finished check has seen.
	changes, checked atomic.Uint64

	mu         sync.Mutex // held for a whole check, and guards the fields below
	timer      *time.Timer
	state      callerState
	sufficient []string // groups that are known to allow the request
	following  bool
}

// newGuard starts one. Any request can be made to last, by a slow body if nothing else, but most end before the first
// check.
func (g *Gateway) newGuard(x *Exchange) *guard {
	u := &guard{gateway: g, exchange: x, state: x.stateAtOpen}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.timer = time.AfterFunc(guardAfter, u.check)
	return u
}

// subscribe has the exchange checked at each change of its account's access, and a stream cut at a shutdown.
func (u *guard) subscribe() {
	g, x := u.gateway, u.exchange
	u.following, u.sufficient = true, x.stateAtOpen.groupsReaching(x.Request)
	unwatch := g.access.Watch(x.stateAtOpen.Actor.TenantID, x.caller.AccountID, func() {
		u.changes.Add(1)
		if !u.due.Swap(true) {
			go u.catchUpSoon()
		}
	})
	serving := g.serving
	if x.Request.Resumable() {
		serving = g.watching
	}
	outlast := context.AfterFunc(serving, func() {
		if x.Request.Stream() {
			x.CutFor(ShuttingDown)
		}
	})
	context.AfterFunc(x.ctx, func() {
		unwatch()
		outlast()
	})
}

func (u *guard) catchUpSoon() {
	u.due.Store(false)
	u.catchUp()
}

// catchUp returns once every change so far has been checked.
func (u *guard) catchUp() {
	changes := u.changes.Load()
	if u.checked.Load() >= changes {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.checked.Load() < changes {
		u.reauthorise()
	}
}

func (u *guard) check() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.following {
		u.changes.Add(1) // one may have come before the subscription, so nothing passes until the first check is done
	}
	u.reauthorise()
}

// reauthorise needs mu.
func (u *guard) reauthorise() {
	defer u.checked.Store(u.changes.Load())
	g, x := u.gateway, u.exchange
	if x.ctx.Err() != nil {
		return
	} else if !u.following {
		u.subscribe()
	}
	if x.linkIsOver() {
		x.CutFor(ShuttingDown)
		return
	}
	// A slow database must not carry the stream past an end that is already known.
	ctx, cancel := context.WithTimeout(x.ctx, max(u.state.untilNextEnd(g.now()), 0)+reviewLimit)
	defer cancel()
	var refusal *Refusal
	u.state, u.sufficient, refusal = g.reauthorise(ctx, x.caller, x.Request, u.sufficient)
	if refusal != nil {
		x.end(refusal)
	} else {
		u.timer.Reset(min(u.state.untilNextEnd(g.now()), recheckInterval))
	}
}

// reauthorise takes groups that are known to allow the request, and returns those that are now.
func (g *Gateway) reauthorise(
	ctx context.Context, caller Caller, q Request, sufficient []string,
) (callerState, []string, *Refusal) {
	deadline := time.Now().Add(reviewLimit)
	caller.request = q.Request
	state, refusal := g.lookUp(ctx, caller)
	if refusal == nil && (state.blocked() != nil || !state.has(sufficient)) {
		g.access.Refresh(ctx) // the grant may just have been extended
		state, refusal = g.lookUp(ctx, caller)
	}
	if refusal == nil {
		refusal = state.blocked()
	}
	switch {
	case refusal != nil:
		return state, nil, refusal
	case state.has(sufficient):
		return state, sufficient, nil
	case len(state.groups) > 0 && (!q.MintsToken() || state.mayMintToken(q)) && g.allowed(ctx, deadline, state, q):
		return state, state.groupsReaching(q), nil
	}
	return state, nil, state.noGrantRefusal(q)
}

// groupsReaching are the groups whose scope holds a request. No other can be what allowed it, so losing another is no
// reason to ask the cluster again. If none does, it is all of them.
func (state callerState) groupsReaching(q Request) (groups []string) {
	for _, grant := range state.grants {
		if grant.Live(state.now) && grant.Applies(q.Request) {
			groups = append(groups, grant.Group)
		}
	}
	if groups == nil {
		return state.groups
	}
	return groups
}

func (state callerState) has(groups []string) bool {
	return !slices.ContainsFunc(groups, func(group string) bool { return !slices.Contains(state.groups, group) })
}

// untilNextEnd is an hour at most.
func (state callerState) untilNextEnd(now time.Time) time.Duration {
	left := time.Hour
	for _, grant := range state.grants {
		if grant.Live(state.now) && !grant.Permanent() {
			left = min(left, grant.End.Sub(now))
		}
	}
	return left
}

// allowed is askCluster, but logs an error and treats it as a denial.
func (g *Gateway) allowed(ctx context.Context, deadline time.Time, state callerState, q Request) bool {
	yes, err := g.askCluster(ctx, deadline, state, q)
	if err != nil {
		g.log.WarnContext(ctx, "gateway: no answer on whether a stream may stay open",
			"cluster", state.Cluster.Name, "error", err)
	}
	return yes
}

// askCluster is the access review of whether a caller's groups could open a request.
func (g *Gateway) askCluster(ctx context.Context, deadline time.Time, state callerState, q Request) (bool, error) {
	// Watches of many single objects share the answer about the whole collection.
	if q.Verb == "watch" && q.Name != "" {
		all := q
		all.Name = ""
		if yes, _ := g.askCluster(ctx, deadline, state, all); yes {
			return true, nil
		}
	}
	hurried := time.Until(deadline) <= reviewLimit // a cut must not wait for a forecast's slow answer
	for _, verb := range q.verbs() {
		question := q.accessReviewSpec(verb)
		key := fmt.Sprintf("%t %s %q %q %#v %#v", hurried, state.Cluster.ID, state.User, state.groups,
			question.ResourceAttributes, question.NonResourceAttributes)
		answer, err, _ := g.reviews.Do(key, func() (any, error) {
			// Other streams share the answer, so it must not depend on this one staying open.
			ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
			defer cancel()
			conn, err := g.conns.Conn(ctx, state.Cluster.ID, state.Cluster.CredentialVersion)
			if err != nil {
				return false, err
			}
			return conn.Allows(ctx, &upstream.Identity{User: state.User, Groups: state.groups}, question)
		})
		if answer != true {
			return false, err
		}
	}
	return true, nil
}

func (q Request) accessReviewSpec(verb string) (spec authorizationv1.SelfSubjectAccessReviewSpec) {
	if !q.IsResourceRequest {
		spec.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: verb, Path: q.Path}
		return spec
	}
	spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb: verb, Group: q.APIGroup, Version: q.APIVersion, Resource: q.Resource, Subresource: q.Subresource,
		Namespace: q.Namespace, Name: q.Name,
	}
	return spec
}
