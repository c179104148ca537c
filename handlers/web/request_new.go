package web

import (
	"errors"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	asking "github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/views/pages"
)

func (p requestPages) form(r *request) error {
	form, err := p.prefill(r)
	if err != nil {
		return err
	}
	return r.page("request.new", pages.NewRequest(form))
}

// prefill fills the form from a link's query, or with what a failed one sent.
func (p requestPages) prefill(r *request) (f pages.RequestForm, err error) {
	f = pages.RequestForm{
		AccessForm: r.access(), Duration: r.value("duration"),
		OtherDuration: r.value("other_duration"), Reason: r.value("reason"), StartsAt: r.value("starts_at"),
	}
	f.Mailed = p.Requests.Mail.Enabled() && r.Account.RequestNotifications
	f.Longest, err = p.Requests.Longest(r.ctx, r.Actor)
	if err != nil {
		return f, err
	}
	f.Offers, err = p.Rules.Allowances(r.ctx, r.Actor, r.now)
	if err != nil {
		return f, err
	}
	if r.value("grant") != "" {
		old, err := p.linkedGrant(r)
		if err != nil {
			return f, err
		}
		f.AccessForm = formOf(old.Cluster, old.ClusterSelector, old.Role, old.Namespace)
		f.Reason, f.Target = r.typedOr("reason", old.Reason), old.Target()
		if more, err := p.Requests.MayAskMore(r.ctx, r.Actor, old); err != nil || more {
			f.Grant = &old
			return f, err
		} else {
			f.TargetDeleted = old.TargetDeleted
			if old.TargetDeleted {
				f.Cluster, f.Role = "", "" // their names may have gone to others
			}
		}
	}
	f.Target, err = grant.Resolve(r.ctx, r.site.db, r.TenantID, f.Access())
	if err != nil && !fault.Is(err, fault.Invalid) {
		return f, err
	}
	if err := r.preview(&f.AccessForm); err != nil {
		return f, err
	}
	f.Clusters, err = p.Clusters.Offered(r.ctx, r.Actor)
	if err != nil {
		return f, err
	}
	f.Roles, err = p.Roles.List(r.ctx, r.Actor)
	return f, err
}

// linkedGrant follows an old link to the grant that gives the same access now.
func (p requestPages) linkedGrant(r *request) (grant.Grant, error) {
	id, err := uuid.Parse(r.value("grant"))
	if err != nil {
		return grant.Grant{}, fault.ErrNotFound
	}
	linked, err := p.Requests.Extendable(r.ctx, r.Actor, r.now, id)
	if err != nil {
		return grant.Grant{}, err
	}
	live, err := p.Requests.Grants.Held(r.ctx, r.Actor, r.now, r.ID)
	return linked.Outlasting(live, r.now), err
}

func (p requestPages) ask(r *request) error {
	start, err := r.optionalTime("starts_at")
	if err != nil {
		return r.retry(err, p.form)
	} else if r.unseen(r.access()) {
		return p.form(r)
	}
	draft := asking.Draft{
		Duration: r.value("duration"), Reason: r.value("reason"), StartsAt: start, Cleanup: r.cleanup(),
	}.For(r.access().Access())
	draft.Emergency = new(r.value("emergency") != "false")
	draft.ConfirmEmergency = r.value("emergency") == ""
	if draft.Duration == pages.CustomEnd {
		draft.Duration = r.value("other_duration")
	}
	if id, err := uuid.Parse(r.value("grant")); err == nil {
		draft.GrantID = &id
	}
	made, err := p.Requests.Ask(r.ctx, r.Actor, r.now, draft)
	switch {
	case errors.Is(err, asking.ErrEmergency):
		return p.form(r)
	case err != nil:
		return r.retry(err, p.form)
	case made.AlreadyHeld():
		return r.redirect("/", "request.already_held")
	case made.Given != nil && len(made.Clusters) == 0:
		return r.redirect("/", "request.granted_nowhere")
	case made.Emergency:
		return r.redirect("/", "emergency.taken")
	case made.Given != nil:
		return r.redirect("/", "request.granted_at_once")
	case made.Unchanged:
		return r.redirect(requestsPath+"/"+made.ID.String(), "request.already_pending")
	default:
		return r.redirect(requestsPath+"/"+made.ID.String(), "request.sent")
	}
}
