package web

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/pages"
)

// pickList is the most accounts or groups that a pick list holds. Past it, people type.
var pickList = paging.Request{Limit: 200}

func (r *request) access() pages.AccessForm {
	return pages.AccessForm{
		Cluster: r.value("cluster"), Selector: r.value("cluster_selector"),
		Role: r.value("role"), Namespace: r.value("namespace"),
	}
}

// formOf is the form that names an access.
func formOf(cluster, selector, role, namespace string) pages.AccessForm {
	if selector != "" {
		cluster = ""
	}
	return pages.AccessForm{Cluster: cluster, Selector: selector, Role: role, Namespace: namespace}
}

// preview adds what a form's selector or list matches now. What is wrong with them is said when the form is sent.
func (r *request) preview(f *pages.AccessForm) (err error) {
	if f.Access().Wide() {
		f.Matches, err = grant.Matches(r.ctx, r.site.db, r.TenantID, f.Access(), r.CanReadAll())
	}
	if fault.Is(err, fault.Invalid) {
		return nil
	}
	return err
}

// unseen reports whether a form has a valid selector or list whose matches its sender has not been shown.
func (r *request) unseen(f pages.AccessForm) bool {
	return !f.Accepted(r.value("previewed")) && r.preview(&f) == nil && f.Matches != nil
}

// optionalTime is localTime for a field that may be empty.
func (r *request) optionalTime(field string) (*time.Time, error) {
	if strings.TrimSpace(r.value(field)) == "" {
		return nil, nil
	}
	t, err := r.localTime(field, r.value(field))
	return &t, err
}

func typedGrant(r *request) pages.GrantForm {
	return pages.GrantForm{
		AccessForm: r.access(), Holder: r.value("account_id"),
		Duration: cmp.Or(r.value("duration"), "8h"), EndsAt: r.value("ends_at"),
		OtherDuration: r.value("other_duration"), StartsAt: r.value("starts_at"), Reason: r.value("reason"),
	}
}

func (p grantPages) form(r *request, exposes bool) (err error) {
	data := pages.NewGrantData{Form: typedGrant(r), ExposesCredential: exposes}
	if err := r.preview(&data.Form.AccessForm); err != nil {
		return err
	}
	data.Accounts, err = p.Accounts.List(r.ctx, r.Actor, "", pickList)
	if err != nil {
		return err
	}
	data.Groups, err = p.Groups.List(r.ctx, r.Actor, pickList)
	if err != nil {
		return err
	}
	data.Clusters, _, err = p.Clusters.List(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	data.Roles, err = p.Roles.List(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	return r.page("grant.new", pages.NewGrant(data))
}

func (p grantPages) create(r *request) error {
	again := func(r *request) error { return p.form(r, false) }
	form := typedGrant(r)
	draft, err := p.draft(r, form)
	if err != nil {
		return r.retry(err, again)
	}
	// The warning is accepted for one role and scope, so changing either asks again.
	if !form.Accepted(r.value("accepted")) {
		exposes, err := p.Grants.ExposesCredential(r.ctx, r.Actor, r.now, draft)
		if err != nil {
			return r.retry(err, again)
		}
		if exposes {
			return p.form(r, true)
		}
	}
	if r.unseen(form.AccessForm) {
		return p.form(r, form.Accepted(r.value("accepted")))
	}
	made, existed, err := p.Grants.CreateOrExtend(r.ctx, r.Actor, r.now, draft)
	if existed {
		return r.redirect(grantsPath+"/"+made.ID.String(), "grant.existed")
	}
	return r.done(err, grantsPath+"/"+made.ID.String(), "grant.made", again)
}

func (p grantPages) draft(r *request, form pages.GrantForm) (grant.Draft, error) {
	draft := grant.Draft{Reason: form.Reason, Cleanup: r.cleanup()}.For(form.Access())
	var holderErr, startErr, endErr error
	draft.StartsAt, startErr = r.optionalTime("starts_at")
	if name, isGroup := strings.CutPrefix(input.Fold(form.Holder), pages.GroupPrefix); isGroup {
		found, err := p.Groups.Find(r.ctx, r.Actor, "account_id", name)
		draft.GroupID, holderErr = &found.ID, err
	} else if name == "" {
		holderErr = fault.Field("account_id", "grant.one_holder")
	} else {
		found, err := p.Accounts.Find(r.ctx, r.Actor, "account_id", name)
		draft.AccountID, holderErr = &found.ID, err
	}
	switch form.Duration {
	case pages.NoEnd:
		draft.Permanent = true
	case pages.CustomEnd:
		end, err := r.localTime("ends_at", form.EndsAt)
		draft.EndsAt, endErr = &end, err
	case pages.OtherLength:
		draft.Duration = form.OtherDuration
	default:
		draft.Duration = form.Duration
	}
	return draft, errors.Join(holderErr, startErr, endErr)
}
