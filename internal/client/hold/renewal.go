package hold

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
	// refreshInterval is how soon a run learns that someone else has changed its grants.
	refreshInterval = 15 * time.Second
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

// Renew renews the access until ctx ends. The command carries on whatever happens to it.
func (h *Holder) Renew(ctx context.Context) {
	for failing := false; ; {
		wait, err := h.renewIfDue(ctx)
		switch {
		case ctx.Err() != nil, errors.Is(err, errRefused):
			return
		case err != nil && !failing:
			h.Warn("The access cannot be renewed for now, and curfew keeps trying: %v", err)
		}
		failing = err != nil
		if failing {
			wait = 2 * pollInterval
		}
		if h.Sleep(ctx, min(wait, refreshInterval)) != nil {
			return
		}
	}
}

// renewIfDue does what is due, and says how long nothing else will be.
func (h *Holder) renewIfDue(ctx context.Context) (time.Duration, error) {
	if err := h.followRequest(ctx); err != nil {
		return 0, err
	}
	held, err := h.refresh(ctx)
	if err != nil {
		return 0, err
	}
	last := h.lastGrant(held)
	switch {
	case last == nil && held.Now.Before(h.end), last == nil && h.end.IsZero():
		h.Warn("The access was taken away, and is not asked for again. The command is still running.")
		return 0, errRefused
	case last == nil && !h.lapsed:
		h.Warn("The access ended at %s. The command is still running.", h.Clock(h.end))
		h.lapsed = true
	case last != nil && last.EndsAt == nil:
		h.end = time.Time{}
		return refreshInterval, nil
	case last != nil && !last.EndsAt.Equal(h.end):
		h.renewal = renewal{end: *last.EndsAt, since: held.Now, pending: h.pending}
	}
	if h.pending != nil {
		return pollInterval, nil
	}

	draft, left := h.Draft, h.end.Sub(h.since)
	draft.Shorten, draft.Emergency = true, cmp.Or(draft.Emergency, new(false))
	due := h.end.Add(-min(approverLead, left/2, h.step/2))
	if last != nil {
		foreseen, err := apiclient.Get[struct{ Renewal request.Renewal }](ctx, h.session,
			"/me/grants/"+last.ID.String()+"/renewal")
		if err != nil {
			return 0, err
		} else if from := foreseen.Renewal.From; from != nil && from.After(due) {
			due = *from
		}
		if held.Now.Before(due) {
			return due.Sub(held.Now), nil
		} else if h.own[last.ID] {
			draft = draft.For(grant.Access{})
			draft.GrantID = &last.ID
		}
	}
	return 0, h.renew(ctx, draft)
}

func (h *Holder) renew(ctx context.Context, draft request.Draft) error {
	// A call that was cut short could be granted after the run had looked for what to give back.
	asked, err := apiclient.Send[oneRequest](context.WithoutCancel(ctx), h.session, http.MethodPost, "/me/requests", draft)
	h.asked = true
	if status := apiclient.StatusOf(err); apiclient.IsTransient(err) || status == http.StatusTooManyRequests {
		return err
	} else if err != nil {
		h.Warn("The access ends at %s, and cannot be renewed: %v", h.Clock(h.end), err)
		return errRefused
	}
	r := asked.Request
	if r.Status != request.Pending {
		return h.settle(r)
	}
	h.pending = &r.ID
	h.Warn("No rule renews the access past %s, so an approver has been asked for %s more: %s/requests/%s",
		h.Clock(h.end), r.Duration, h.session.URL, r.ID)
	h.SayWhoHasIt(r)
	return nil
}

func (h *Holder) followRequest(ctx context.Context) error {
	if h.pending == nil {
		return nil
	}
	latest, err := apiclient.Get[oneRequest](ctx, h.session, "/me/requests/"+h.pending.String())
	if err != nil || latest.Request.Status == request.Pending {
		return err
	}
	return h.settle(latest.Request)
}

func (h *Holder) settle(r request.Request) error {
	waited := h.pending != nil
	h.pending = nil
	if r.Note != "" {
		h.Say("%s wrote: %s", r.DecidedBy, r.Note)
	}
	if r.Given == nil {
		h.Warn("The request for more time was %s. The access ends at %s.", r.Status, h.Clock(h.end))
		return errRefused
	} else if r.Emergency {
		h.WarnOfEmergency()
	}
	h.own[r.Given.GrantID] = true
	seenInGrants := waited && r.Given.EndsAt.Equal(h.end) // it was approved between a look at it and one at the grants
	if !r.Given.EndsAt.After(h.end) && !seenInGrants {
		// A rule gave less than is left of a grant from elsewhere, so the run asks again nearer the end.
		h.since = *r.DecidedAt
		return nil
	}
	h.renewal = renewal{end: r.Given.EndsAt, since: *r.DecidedAt}
	h.Say("curfew: renewed %s until %s.", h.Describe(r.Cluster, r.Role, r.Namespace), h.Clock(r.Given.EndsAt))
	return nil
}
