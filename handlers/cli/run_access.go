package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request"
)

const (
	bindingPatience  = 10 * time.Second
	giveBackPatience = 15 * time.Second
)

// keeper holds one access for one run of a command. All that it asks for carries the run's id, so the server puts it
// in grants of the run's own, and giving those back takes nothing from anyone else.
type keeper struct {
	session *apiclient.Session
	draft   request.Draft // for new access
	step    time.Duration // how much it asks for at a time

	asked   bool
	own     map[uuid.UUID]bool // the grants that it was given
	foreign map[uuid.UUID]bool // those of other runs, which may be given back at any moment
	renewal
}

func newKeeper(ctx context.Context, session *apiclient.Session, draft request.Draft) (*keeper, error) {
	step, err := input.Duration("--duration", draft.Duration)
	if err != nil {
		return nil, err
	}
	if draft.GrantID != nil {
		held, err := liveGrants(ctx, session)
		at := slices.IndexFunc(held, func(g grant.Grant) bool { return g.ID == *draft.GrantID })
		if at < 0 {
			return nil, cmp.Or(err, errors.New("that grant has just ended; ask for new access"))
		}
		draft.GrantID = nil
		draft = draft.For(held[at].Access())
	}
	draft.CommandID = new(uuid.New())
	return &keeper{session: session, draft: draft, step: step, own: map[uuid.UUID]bool{}}, nil
}

// covering asks the server which grants have the run's role wherever the run needs it.
func (k *keeper) covering(ctx context.Context) (holdings, error) {
	wanted := k.draft.Access()
	query := url.Values{
		"cluster": {wanted.Cluster}, "cluster_selector": {wanted.Selector}, "role": {wanted.Role},
		"namespace": {wanted.Namespace},
	}
	if wanted.Namespaces != nil {
		query.Set("namespace", strings.Join(wanted.Namespaces, ",")+",") // the comma keeps a list of one a list
	}
	return apiclient.Get[holdings](ctx, k.session, "/me/covering-grants?"+query.Encode())
}

// lasting gives the grant with which the access ends, or nil if there is no access now. The grants come soonest end
// first.
func (k *keeper) lasting(held holdings) (last *grant.Grant) {
	for _, g := range held.Grants {
		follows := last != nil && (last.EndsAt == nil || !g.StartsAt.After(*last.EndsAt))
		if !k.foreign[g.ID] && (!upcoming(g) || follows) {
			last = &g
		}
	}
	return last
}

func (k *keeper) recentRequests(ctx context.Context) ([]request.Request, error) {
	list, err := apiclient.Get[struct{ Requests []request.Request }](ctx, k.session, "/me/requests?limit=500")
	return list.Requests, err
}

func (k *keeper) mine(r request.Request) bool {
	return r.CommandID != nil && *r.CommandID == *k.draft.CommandID
}

// look reads the covering grants, and whose they are whenever there is one that it has not met.
func (k *keeper) look(ctx context.Context) (holdings, error) {
	refreshPrompt(ctx, k.session)
	held, err := k.covering(ctx)
	if err != nil || !slices.ContainsFunc(held.Grants, func(g grant.Grant) bool {
		_, met := k.foreign[g.ID]
		return !met
	}) {
		return held, err
	}
	requests, err := k.recentRequests(ctx)
	if err != nil {
		return held, err
	}
	k.foreign = map[uuid.UUID]bool{}
	for _, g := range held.Grants {
		k.foreign[g.ID] = false
	}
	for _, r := range requests {
		if r.Given != nil && k.mine(r) {
			k.own[r.Given.GrantID] = true
		} else if r.Given != nil && r.CommandID != nil {
			k.foreign[r.Given.GrantID] = true
		}
	}
	return held, nil
}

// take returns once the access works. It asks for nothing if the account has it already, unless it is about to end.
func (k *keeper) take(ctx context.Context) error {
	held, err := k.look(ctx)
	if err != nil {
		return err
	}
	if g := k.lasting(held); g != nil && k.draft.StartsAt == nil &&
		(g.EndsAt == nil || g.EndsAt.Sub(held.Now) >= grant.MinLength/2) {
		say("You have %s already.", access(g.Cluster, g.Role, g.Namespace))
		k.end, k.since = *cmp.Or(g.EndsAt, &time.Time{}), held.Now
		return nil
	}
	k.asked = true
	r, err := ask(ctx, k.session, k.draft)
	if err == nil {
		r, err = awaitDecision(ctx, k.session, r)
	}
	if err == nil {
		err = verdict(r)
	}
	if err != nil {
		return err
	}
	k.own[r.Given.GrantID], k.draft.StartsAt = true, nil
	k.end, k.since = r.Given.EndsAt, r.Given.EndsAt.Add(-time.Duration(r.Given.Duration))
	return k.awaitGrant(ctx, r.Given.GrantID)
}

// awaitGrant waits for a grant's start, and for a while for its binding, which is made just after an approval.
func (k *keeper) awaitGrant(ctx context.Context, id uuid.UUID) error {
	for began := time.Now(); ; {
		held, err := readHoldings(ctx, k.session)
		at, wait := slices.IndexFunc(held.Grants, func(g grant.Grant) bool { return g.ID == id }), pollEvery/4
		switch {
		case apiclient.Passing(err):
			wait = pollEvery
		case at < 0 && (err != nil || held.Now.Before(k.end)):
			return cmp.Or(err, errors.New("the access was taken away before the command could start"))
		case at < 0:
			return nil // it has run out already, and is renewed at once
		case upcoming(held.Grants[at]):
			wait = min(held.Grants[at].StartsAt.Sub(held.Now), lookEvery)
			began = time.Now().Add(wait)
		case held.Grants[at].Binding == nil || held.Grants[at].Binding.Problem != binding.Pending,
			time.Since(began) > bindingPatience:
			return nil
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}

// giveBack goes by the server's records, so it also finds what was given by an answer that never arrived.
func (k *keeper) giveBack(ctx context.Context) {
	if !k.asked {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, giveBackPatience)
	defer cancel()
	attempt := func() error { return cmp.Or(k.withdraw(ctx), k.release(ctx)) }
	err := attempt()
	if apiclient.Passing(err) && ctx.Err() == nil {
		say("The server does not answer. Trying for a few seconds to give the access back.")
	}
	for apiclient.Passing(err) && pause(ctx, pollEvery) == nil {
		err = attempt()
	}
	if err != nil {
		warn("The access was not given back, and runs to its end: %v", err)
	}
}

func (k *keeper) withdraw(ctx context.Context) error {
	requests, err := k.recentRequests(ctx)
	for _, r := range requests {
		if !k.mine(r) || r.Status != request.Pending {
			continue
		}
		if err := k.session.Delete(ctx, "/me/requests/"+r.ID.String()); err == nil {
			say("Withdrew the request that was still pending.")
		} else if apiclient.StatusOf(err) != http.StatusConflict { // it was decided just now
			return err
		}
	}
	return err
}

// release leaves a grant on which an admin or another request has since given time, as that is not the run's to end.
func (k *keeper) release(ctx context.Context) error {
	requests, requestsErr := k.recentRequests(ctx)
	held, heldErr := liveGrants(ctx, k.session)
	if err := cmp.Or(requestsErr, heldErr); err != nil {
		return err
	}
	defer refreshPrompt(ctx, k.session)
	for _, g := range held {
		var given *time.Time
		shared := false
		for _, r := range requests {
			switch {
			case r.Given == nil || r.Given.GrantID != g.ID:
			case !k.mine(r):
				shared = true
			case given == nil || r.Given.EndsAt.After(*given):
				given = &r.Given.EndsAt
			}
		}
		if given == nil {
			continue
		}
		what := access(g.Cluster, g.Role, g.Namespace)
		if shared || grant.Later(g.EndsAt, given) {
			say("You still have %s, because it was also given to you apart from this command.", what)
		} else if err := k.session.Delete(ctx, "/me/grants/"+g.ID.String()); err == nil {
			say("Gave back %s.", what)
		} else if apiclient.StatusOf(err) != http.StatusConflict { // it ended just now
			return err
		}
	}
	return nil
}
