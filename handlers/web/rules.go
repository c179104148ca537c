package web

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/views/pages"
)

const rulesPath = "/admin/rules"

// rulePages is Admin → Rules.
type rulePages struct {
	Rules    *rule.Service
	Groups   *group.Service
	Clusters *cluster.Service
	Roles    *role.Service
}

// Rules registers the pages.
func (s *Site) Rules(rules *rule.Service, groups *group.Service, clusters *cluster.Service, roles *role.Service) {
	p := rulePages{rules, groups, clusters, roles}
	s.get(rulesPath, p.list)
	s.get(rulesPath+"/new", func(r *request) error { return p.form(r, pages.RuleForm{AtOnce: "1h"}, false) })
	s.post(rulesPath+"/new", p.save)
	s.get(rulesPath+"/:id", p.edit)
	s.post(rulesPath+"/:id", p.save)
	s.post(rulesPath+"/:id/delete", func(r *request) error {
		return r.done(p.Rules.Delete(r.ctx, r.Actor, r.now, r.id("id")), rulesPath, "rule.deleted", p.list)
	})
}

func (p rulePages) list(r *request) error {
	rules, err := p.Rules.List(r.ctx, r.Actor, r.paging())
	if err != nil {
		return err
	}
	return r.page("nav.rules", pages.Rules(rules))
}

func (p rulePages) form(r *request, typed pages.RuleForm, exposes bool) (err error) {
	data := pages.NewRuleData{Form: typed, ExposesCredential: exposes, ID: r.http.Param("id")}
	if err := r.preview(&data.Form.AccessForm); err != nil {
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
	if data.ID != "" {
		return r.page("rule.edit", pages.NewRule(data))
	}
	return r.page("rule.add", pages.NewRule(data))
}

func (p rulePages) edit(r *request) error {
	stored, err := p.Rules.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	return p.form(r, formOfRule(stored), false)
}

func formOfRule(stored rule.Rule) pages.RuleForm {
	return pages.RuleForm{
		AccessForm: formOf(stored.Cluster, stored.ClusterSelector, stored.Role, stored.Namespace),
		Group:      stored.Group, AtOnce: stored.AtOnce.String(),
		PerDay: stored.PerDay.String(), Approvers: stored.ApproverGroup, Emergency: stored.Emergency,
		NoCleanup: !stored.Cleanup, Approvals: strconv.Itoa(stored.Approvals), AtMost: stored.AtMost.String(),
		ReasonPattern: stored.ReasonPattern, SlackChannel: stored.SlackChannel,
	}
}

// save adds a rule or, with an id in the path, changes one.
func (p rulePages) save(r *request) error {
	editing := r.http.Param("id") != ""
	var conflict error
	if editing {
		stored, err := p.Rules.Get(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		if r.value("cluster_selector") != "" {
			r.http.Request().PostForm.Set("cluster", "") // the list always sends one, which nobody chose
		}
		conflict = r.reconcile(formOfRule(stored).Values())
	}
	form, err := read[pages.RuleForm](r)
	if err != nil {
		return err
	}
	form.AccessForm = r.access() // as the confirmation read it, since read also takes JSON and names in any case
	again := func(r *request) error { return p.form(r, form, false) }
	if conflict != nil {
		return r.retry(conflict, again)
	}
	members, err := p.Groups.Find(r.ctx, r.Actor, "group_id", form.Group)
	draft := rule.Draft{
		GroupID: members.ID, AtOnce: form.AtOnce, PerDay: form.PerDay, Emergency: form.Emergency,
		Cleanup: new(!form.NoCleanup), Approvals: new(input.Number(cmp.Or(form.Approvals, "1"))),
		AtMost: form.AtMost, ReasonPattern: form.ReasonPattern, SlackChannel: form.SlackChannel,
	}.For(form.Access())
	if !form.Emergency && strings.TrimSpace(form.AtOnce) != "" {
		draft.PerDay = cmp.Or(strings.TrimSpace(form.PerDay), "8h")
	}
	if strings.TrimSpace(form.Approvers) != "" {
		approvers, findErr := p.Groups.Find(r.ctx, r.Actor, "approver_group_id", form.Approvers)
		draft.ApproverGroupID, err = &approvers.ID, errors.Join(err, findErr)
	}
	if err == nil && !form.Accepted(r.value("accepted")) {
		var exposes bool
		exposes, err = p.Rules.ExposesCredential(r.ctx, r.Actor, draft)
		if exposes {
			return p.form(r, form, true)
		}
	}
	if err == nil && r.unseen(form.AccessForm) {
		return p.form(r, form, form.Accepted(r.value("accepted")))
	}
	if err == nil && editing {
		_, err = p.Rules.Update(r.ctx, r.Actor, r.now, r.id("id"), draft)
		return r.done(err, rulesPath, "ui.saved", again)
	} else if err == nil {
		_, err = p.Rules.Create(r.ctx, r.Actor, r.now, draft)
	}
	return r.done(err, rulesPath, "rule.added", again)
}
