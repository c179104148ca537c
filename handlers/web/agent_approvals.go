package web

import "github.com/curfew/curfew/views/pages"

func (p agentPages) addApprovals(s *Site) {
	const one = "/approvals/:id"
	show := func(r *request) error {
		approval, err := p.Agents.Approval(r.ctx, r.Actor, r.now, r.id("id"))
		if err != nil {
			return err
		}
		return r.page("approval.title", pages.Approval(approval))
	}
	s.get(one, show)
	s.post(one+"/approve", func(r *request) error {
		return r.done(p.Agents.Approve(r.ctx, r.Actor, r.now, r.id("id")), "/approvals/"+r.id("id").String(), "", show)
	})
	s.post(one+"/deny", func(r *request) error {
		return r.done(p.Agents.Deny(r.ctx, r.Actor, r.now, r.id("id")), "/approvals/"+r.id("id").String(), "", show)
	})
}
