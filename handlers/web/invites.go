package web

import (
	"net/http"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/views/pages"
)

// invitePages is Admin → Invitations, and the page behind an invitation's link.
type invitePages struct {
	Invites *invite.Service
	Groups  *group.Service
}

const invitesPath = "/admin/invites"

// Invites registers the pages.
func (s *Site) Invites(invites *invite.Service, groups *group.Service) {
	p := invitePages{invites, groups}
	s.get(invitesPath, p.list)
	s.post(invitesPath, func(r *request) error {
		results, err := p.Invites.CreateMany(r.ctx, r.Actor, r.now, typedInvites(r))
		if err != nil {
			return r.retry(err, p.list)
		}
		return p.show(r, results)
	})
	s.post(invitesPath+"/:id/resend", func(r *request) error {
		sent, err := p.Invites.Resend(r.ctx, r.Actor, r.now, r.id("id"))
		if err != nil {
			return err
		}
		return p.show(r, []invite.Result{{Entry: sent.Invite.Email, Sent: sent}})
	})
	s.post(invitesPath+"/:id/withdraw", func(r *request) error {
		return r.done(p.Invites.Withdraw(r.ctx, r.Actor, r.now, r.id("id")), invitesPath, "invite.withdrawn", p.list)
	})
	s.public(http.MethodGet, "/invite/:token", p.acceptForm)
	s.public(http.MethodPost, "/invite/:token", p.accept)
}

func typedInvites(r *request) invite.Draft {
	return invite.Draft{
		GroupIDs: idsIn(r.http.Request().PostForm["group_ids"]),
		Email:    r.value("email"), Role: r.typedOr("role", "member"), Language: r.typedOr("language", string(r.language())),
	}
}

func (p invitePages) list(r *request) error { return p.show(r, nil) }

func (p invitePages) show(r *request, results []invite.Result) error {
	open, err := p.Invites.List(r.ctx, r.Actor, r.now, r.paging())
	if err != nil {
		return err
	}
	data := pages.InvitesData{Open: open, Typed: typedInvites(r), Results: results, Mailed: p.Invites.Mail.Enabled()}
	groups, err := p.Groups.List(r.ctx, r.Actor, pickList)
	data.Groups = groups.Items
	if err != nil {
		return err
	}
	if results != nil {
		data.Typed.Email = ""
	}
	return r.page("nav.invites", pages.Invites(data))
}

func (p invitePages) acceptForm(r *request) error {
	invitation, err := p.Invites.Open(r.ctx, r.now, r.http.Param("token"))
	if err != nil {
		return err
	}
	newcomer, err := read[account.Newcomer](r)
	if err != nil {
		return err
	}
	workspace, err := tenant.Load(r.ctx, r.site.db, invitation.TenantID)
	if err != nil {
		return err
	}
	offer, err := r.site.signOn.SignInOption(r.ctx, workspace.Slug)
	if err != nil {
		return err
	}
	r.Account.Language = &invitation.Language
	return r.plain("invite.accept", pages.AcceptInvite(invitation, newcomer, offer, workspace.Slug))
}

func (p invitePages) accept(r *request) error {
	newcomer, err := read[account.Newcomer](r)
	if err != nil {
		return err
	}
	joined, err := p.Invites.Accept(r.ctx, r.now, r.client.Address, r.http.Param("token"), newcomer)
	if err != nil {
		return r.retry(err, p.acceptForm)
	}
	return r.welcome(joined)
}
