// Package hold keeps access for as long as a command runs: it takes it, renews it and gives it back.
package hold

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
	pollInterval    = time.Second
	bindingTimeout  = 10 * time.Second
	giveBackTimeout = 15 * time.Second
)

// Terminal is what a Holder needs of the person's machine. It reads the time only from the server's answers, so a
// test's Sleep can move that clock instead of waiting.
type Terminal struct {
	Sleep           func(context.Context, time.Duration) error
	Say, Warn       func(format string, args ...any)
	WarnOfEmergency func()
	Clock           func(time.Time) string
	Describe        func(cluster, role, namespace string) string
	SayWhoHasIt     func(request.Request)
	// Ask makes the first request, and returns once it is approved.
	Ask func(context.Context, request.Draft) (request.Request, error)
	// Changed follows each look at the grants.
	Changed func(context.Context)
}

type holdings struct {
	Grants []grant.Grant
	Now    time.Time
}

type oneRequest struct{ Request request.Request }

func liveGrants(ctx context.Context, session *apiclient.Session) ([]grant.Grant, error) {
	held, err := apiclient.Get[holdings](ctx, session, "/me/grants")
	return held.Grants, err
}

// Holder holds one access for one run of a command. All that it asks for carries the run's id, so the server puts it
// in grants of the run's own, and giving those back takes nothing from anyone else.
type Holder struct {
	Terminal
	session *apiclient.Session
	Draft   request.Draft // for new access
	step    time.Duration // how much it asks for at a time

	asked   bool
	own     map[uuid.UUID]bool // the grants that it was given
	foreign map[uuid.UUID]bool // those of other runs, which may be given back at any moment
	renewal
}

// New prepares a run. A draft for more time on a grant stands for that grant's access.
func New(ctx context.Context, session *apiclient.Session, terminal Terminal, draft request.Draft) (*Holder, error) {
	step, err := input.Duration("--duration", draft.Duration)
	if err != nil {
		return nil, err
	}
	if draft.GrantID != nil {
		held, err := liveGrants(ctx, session)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(held, func(g grant.Grant) bool { return g.ID == *draft.GrantID })
		if at < 0 {
			return nil, errors.New("that grant has just ended; ask for new access")
		}
		draft.GrantID = nil
		draft = draft.For(held[at].Access())
	}
	draft.CommandID = new(uuid.New())
	return &Holder{Terminal: terminal, session: session, Draft: draft, step: step, own: map[uuid.UUID]bool{}}, nil
}

// covering asks the server which grants have the run's role wherever the run needs it.
func (h *Holder) covering(ctx context.Context) (holdings, error) {
	wanted := h.Draft.Access()
	query := url.Values{
		"cluster": {wanted.Cluster}, "cluster_selector": {wanted.Selector}, "role": {wanted.Role},
		"namespace": {wanted.Namespace},
	}
	if wanted.Namespaces != nil {
		query.Set("namespace", strings.Join(wanted.Namespaces, ",")+",") // the comma keeps a list of one a list
	}
	return apiclient.Get[holdings](ctx, h.session, "/me/covering-grants?"+query.Encode())
}

// lastGrant gives the grant with which the run's access ends, or nil if there is no access now.
func (h *Holder) lastGrant(held holdings) *grant.Grant {
	usable := slices.DeleteFunc(slices.Clone(held.Grants), func(g grant.Grant) bool {
		cleansTooMuch := g.Cleanup && h.Draft.Cleanup != nil && !*h.Draft.Cleanup && !h.own[g.ID]
		return h.foreign[g.ID] || cleansTooMuch
	})
	return grant.LastOf(usable, held.Now, held.Now)
}

func (h *Holder) recentRequests(ctx context.Context) ([]request.Request, error) {
	list, err := apiclient.Get[struct{ Requests []request.Request }](ctx, h.session, "/me/requests?limit=500")
	return list.Requests, err
}

func (h *Holder) mine(r request.Request) bool {
	return r.CommandID != nil && *r.CommandID == *h.Draft.CommandID
}

// refresh reads the covering grants, and whose they are whenever there is one that it has not met.
func (h *Holder) refresh(ctx context.Context) (holdings, error) {
	h.Changed(ctx)
	held, err := h.covering(ctx)
	if err != nil || !slices.ContainsFunc(held.Grants, func(g grant.Grant) bool {
		_, met := h.foreign[g.ID]
		return !met
	}) {
		return held, err
	}
	requests, err := h.recentRequests(ctx)
	if err != nil {
		return held, err
	}
	h.foreign = map[uuid.UUID]bool{}
	for _, g := range held.Grants {
		h.foreign[g.ID] = false
	}
	for _, r := range requests {
		if r.Given != nil && h.mine(r) {
			h.own[r.Given.GrantID] = true
		} else if r.Given != nil && r.CommandID != nil {
			h.foreign[r.Given.GrantID] = true
		}
	}
	return held, nil
}

// Take returns once the access works. It asks for nothing if the account has it already, unless it is about to end.
func (h *Holder) Take(ctx context.Context) error {
	held, err := h.refresh(ctx)
	if err != nil {
		return err
	}
	if g := h.lastGrant(held); g != nil && h.Draft.StartsAt == nil &&
		(g.EndsAt == nil || g.EndsAt.Sub(held.Now) >= grant.MinLength/2) {
		h.Say("You have %s already.", h.Describe(g.Cluster, g.Role, g.Namespace))
		h.end, h.since = *cmp.Or(g.EndsAt, &time.Time{}), held.Now
		return nil
	}
	h.asked = true
	r, err := h.Ask(ctx, h.Draft)
	if err != nil {
		return err
	}
	h.own[r.Given.GrantID], h.Draft.StartsAt = true, nil
	h.end, h.since = r.Given.EndsAt, r.Given.EndsAt.Add(-time.Duration(r.Given.Duration))
	return h.awaitGrant(ctx, r.Given.GrantID)
}

// awaitGrant waits for a grant's start, and for a while for its binding, which is made just after an approval.
func (h *Holder) awaitGrant(ctx context.Context, id uuid.UUID) error {
	for waited := time.Duration(0); ; waited += pollInterval / 4 {
		held, err := h.covering(ctx)
		at, wait := slices.IndexFunc(held.Grants, func(g grant.Grant) bool { return g.ID == id }), pollInterval/4
		switch {
		case apiclient.IsTransient(err):
			wait = pollInterval
		case err != nil:
			return err
		case at < 0 && held.Now.Before(h.end):
			return errors.New("the access was taken away before the command could start")
		case at < 0:
			return nil // it has run out already, and is renewed at once
		case held.Grants[at].Status == grant.Scheduled:
			wait = min(held.Grants[at].ForNotice().Begins().Sub(held.Now), refreshInterval)
			waited = 0
		case held.Grants[at].Binding == nil || held.Grants[at].Binding.Problem != binding.Pending,
			waited > bindingTimeout:
			return nil
		}
		if err := h.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// GiveBack goes by the server's records, so it also finds what was given by an answer that never arrived.
func (h *Holder) GiveBack(ctx context.Context) {
	if !h.asked {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, giveBackTimeout)
	defer cancel()
	attempt := func() error {
		withdrawErr := h.withdraw(ctx)
		if err := h.release(ctx); withdrawErr == nil { // the grants go back even if a request could not be withdrawn
			return err
		}
		return withdrawErr
	}
	err := attempt()
	if apiclient.IsTransient(err) && ctx.Err() == nil {
		h.Say("The server does not answer. Trying for a few seconds to give the access back.")
	}
	for apiclient.IsTransient(err) && h.Sleep(ctx, pollInterval) == nil {
		err = attempt()
	}
	if err != nil {
		h.Warn("The access was not given back, and runs to its end: %v", err)
	}
}

func (h *Holder) withdraw(ctx context.Context) error {
	requests, err := h.recentRequests(ctx)
	for _, r := range requests {
		if !h.mine(r) || r.Status != request.Pending {
			continue
		}
		if err := h.session.Delete(ctx, "/me/requests/"+r.ID.String()); err == nil {
			h.Say("Withdrew the request that was still pending.")
		} else if apiclient.StatusOf(err) != http.StatusConflict { // it was decided just now
			return err
		}
	}
	return err
}

// release leaves a grant on which an admin or another request has since given time, as that is not the run's to end.
func (h *Holder) release(ctx context.Context) error {
	requests, err := h.recentRequests(ctx)
	if err != nil {
		return err
	}
	held, err := liveGrants(ctx, h.session)
	if err != nil {
		return err
	}
	defer h.Changed(ctx)
	for _, g := range held {
		var given *time.Time
		shared := false
		for _, r := range requests {
			switch {
			case r.Given == nil || r.Given.GrantID != g.ID:
			case !h.mine(r):
				shared = true
			case given == nil || r.Given.EndsAt.After(*given):
				given = &r.Given.EndsAt
			}
		}
		if given == nil {
			continue
		}
		what := h.Describe(g.Cluster, g.Role, g.Namespace)
		if shared || grant.Later(g.EndsAt, given) {
			h.Say("You still have %s, because it was also given to you apart from this command.", what)
		} else if err := h.session.Delete(ctx, "/me/grants/"+g.ID.String()); err == nil {
			h.Say("Gave back %s.", what)
		} else if apiclient.StatusOf(err) != http.StatusConflict { // it ended just now
			return err
		}
	}
	return nil
}
