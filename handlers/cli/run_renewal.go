package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/workflow/request"
)

const (
	// lookEvery is how soon a run learns that someone else has changed its grants.
	lookEvery = 15 * time.Second
	// approverLead is the most that an approver is asked ahead of the end. It leaves the admins time after them.
	approverLead = 30 * time.Minute
)

// renewal is where a run stands with the present end of its access. Its times are by the server's clock.
type renewal struct {
	end     time.Time
	since   time.Time  // when that end was first seen
	pending *uuid.UUID // the request that waits, if one does
	lapsed  bool       // it has said that the access has ended
}

// errRefused stops a run from asking again for what was refused or taken away. The person has been told why.
var errRefused = errors.New("more time was refused")

// keep renews the access until ctx ends. The command carries on whatever happens to it.
func (k *keeper) keep(ctx context.Context) {
	for failing := false; ; {
		wait, err := k.tend(ctx)
		switch {
		case ctx.Err() != nil, errors.Is(err, errRefused):
			return
		case err != nil && !failing:
			warn("The access cannot be renewed for now, and curfew keeps trying: %v", err)
		}
		if failing = err != nil; failing {
			wait = 2 * pollEvery
		}
		if pause(ctx, min(wait, lookEvery)) != nil {
			return
		}
	}
}

// tend does what is due, and says how long nothing else will be.
func (k *keeper) tend(ctx context.Context) (time.Duration, error) {
	if err := k.followRequest(ctx); err != nil {
		return 0, err
	}
	held, err := k.look(ctx)
	if err != nil {
		return 0, err
	}
	last := k.lasting(held)
	switch {
	case last == nil && held.Now.Before(k.end), last == nil && k.end.IsZero():
		warn("The access was taken away, and is not asked for again. The command is still running.")
		return 0, errRefused
	case last == nil && !k.lapsed:
		warn("The access ended at %s. The command is still running.", clock(k.end))
		k.lapsed = true
	case last != nil && last.EndsAt == nil:
		k.end = time.Time{}
		return lookEvery, nil
	case last != nil && !last.EndsAt.Equal(k.end):
		k.renewal = renewal{end: *last.EndsAt, since: held.Now, pending: k.pending}
	}
	if k.pending != nil {
		return pollEvery, nil
	}

	draft, left := k.draft, k.end.Sub(k.since)
	draft.Shorten, draft.Emergency = true, cmp.Or(draft.Emergency, new(false))
	due := k.end.Add(-min(approverLead, left/2, k.step/2))
	if last != nil {
		foreseen, err := apiclient.Get[struct{ Renewal request.Renewal }](ctx, k.session,
			"/me/grants/"+last.ID.String()+"/renewal")
		if err != nil {
			return 0, err
		} else if from := foreseen.Renewal.From; from != nil && from.After(due) {
			due = *from
		}
		if held.Now.Before(due) {
			return due.Sub(held.Now), nil
		} else if k.own[last.ID] {
			draft = draft.For(grant.Access{})
			draft.GrantID = &last.ID
		}
	}
	return 0, k.renew(ctx, draft)
}

func (k *keeper) renew(ctx context.Context, draft request.Draft) error {
	// A call that was cut short could be granted after the run had looked for what to give back.
	asked, err := apiclient.Send[oneRequest](context.WithoutCancel(ctx), k.session, http.MethodPost, "/me/requests", draft)
	k.asked = true
	if status := apiclient.StatusOf(err); apiclient.Passing(err) || status == http.StatusTooManyRequests {
		return err
	} else if err != nil {
		warn("The access ends at %s, and cannot be renewed: %v", clock(k.end), err)
		return errRefused
	}
	r := asked.Request
	if r.Status != request.Pending {
		return k.settle(r)
	}
	k.pending = &r.ID
	warn("No rule renews the access past %s, so an approver has been asked for %s more: %s/requests/%s",
		clock(k.end), r.Duration, k.session.URL, r.ID)
	sayWhoHasIt(r)
	return nil
}

func (k *keeper) followRequest(ctx context.Context) error {
	if k.pending == nil {
		return nil
	}
	latest, err := apiclient.Get[oneRequest](ctx, k.session, "/me/requests/"+k.pending.String())
	if err != nil || latest.Request.Status == request.Pending {
		return err
	}
	k.pending = nil
	return k.settle(latest.Request)
}

func (k *keeper) settle(r request.Request) error {
	if r.Note != "" {
		say("%s wrote: %s", r.DecidedBy, r.Note)
	}
	if r.Given == nil {
		warn("The request for more time was %s. The access ends at %s.", r.Status, clock(k.end))
		return errRefused
	} else if r.Emergency {
		warn(emergencyWarning)
	}
	if k.own[r.Given.GrantID] = true; !r.Given.EndsAt.After(k.end) {
		// A rule gave less than is left of a grant from elsewhere, so the run asks again nearer the end.
		k.since = *r.DecidedAt
		return nil
	}
	k.renewal = renewal{end: r.Given.EndsAt, since: *r.DecidedAt}
	say("curfew: renewed %s until %s.", access(r.Cluster, r.Role, r.Namespace), clock(r.Given.EndsAt))
	return nil
}
