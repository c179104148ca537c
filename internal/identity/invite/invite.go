// Package invite lets people join a workspace by a link that works once.
package invite

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/invite/invitesql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

// Lifetime is how long a link works.
const Lifetime = 7 * input.Day

// Service keeps the invitations.
type Service struct {
	DB        *postgres.DB
	Mail      *mail.Service
	PublicURL string
}

// Status is where an invitation stands.
type Status string

// The statuses. An invitation also reads as Withdrawn while whoever sent it is disabled or no
// longer an admin, because they saw its link.
const (
	Pending   Status = "pending"
	Accepted  Status = "accepted"
	Withdrawn Status = "withdrawn"
	Expired   Status = "expired"
)

// Invite is an invitation, without its link.
type Invite struct {
	ID            uuid.UUID        `json:"id"`
	Email         string           `json:"email"`
	Role          actor.Role       `json:"role"`
	Language      locales.Language `json:"language"`
	Status        Status           `json:"status" enum:"pending,accepted,withdrawn,expired"`
	InvitedBy     string           `json:"invited_by"`
	CreatedAt     time.Time        `json:"created_at"`
	ExpiresAt     time.Time        `json:"expires_at"`
	EmailProblem  mail.Problem     `json:"email_problem,omitempty" doc:"In the list: why its e-mail has not been delivered"`
	EmailRetrying bool             `json:"email_retrying,omitempty" doc:"In the list: its e-mail waits for another attempt"`

	GroupIDs []uuid.UUID `json:"group_ids,omitempty"`
	Groups   []string    `json:"groups,omitempty"`

	inviter     actor.Actor
	TenantID    uuid.UUID `json:"-"`
	Workspace   string    `json:"-"`
	InviterName string    `json:"-"`
}

func fromRow(row invitesql.NamedInvite, now time.Time) Invite {
	i := Invite{
		ID: row.ID, Email: row.Email, Role: actor.Role(row.Role), Language: locales.Language(row.Language), Status: Pending,
		InvitedBy: row.Inviter, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
		TenantID: row.TenantID, Workspace: row.Workspace, InviterName: row.InviterName,
		inviter: actor.Actor{TenantID: row.TenantID, ID: row.InvitedBy, Handle: row.Inviter},
	}
	switch {
	case row.AcceptedAt != nil:
		i.Status = Accepted
	case row.WithdrawnAt != nil || !row.InviterIsAdmin:
		i.Status = Withdrawn
	case !row.ExpiresAt.After(now):
		i.Status = Expired
	}
	return i
}

func (i Invite) event(action audit.Action) audit.Event {
	return audit.Event{Action: action, Details: audit.Details{
		TargetID: &i.ID, Account: i.Email, Value: string(i.Role), Group: strings.Join(i.Groups, ", "),
	}}
}

// URL is the page for a link's token.
func (s *Service) URL(token string) string { return s.PublicURL + "/invite/" + token }

// List gives admins and auditors the invitations that nobody has accepted or withdrawn, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, page paging.Request,
) (paging.Page[Invite], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Invite]{}, err
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Invite]{}, err
	}
	q := invitesql.New(s.DB)
	rows, err := q.List(ctx, by.TenantID, before, beforeID, page.Fetch())
	if err != nil {
		return paging.Page[Invite]{}, err
	}
	undelivered, err := q.Undelivered(ctx, paging.Map(rows, func(row invitesql.NamedInvite) uuid.UUID { return row.ID }))
	if err != nil {
		return paging.Page[Invite]{}, err
	}
	found := paging.Cut(page, rows, func(row invitesql.NamedInvite) Invite {
		i := fromRow(row, now)
		if at := slices.IndexFunc(undelivered, func(u invitesql.UndeliveredRow) bool { return u.InviteID == i.ID }); at >= 0 {
			i.EmailProblem = mail.Problem(undelivered[at].Problem)
			i.EmailRetrying = undelivered[at].Retrying
		}
		return i
	}, func(i Invite) string { return paging.TimeKey(i.CreatedAt, i.ID) })
	return found, withGroups(ctx, s.DB, found.Items)
}

// Purge deletes the invitations that expired long ago.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return invitesql.New(db).Purge(ctx, now.Add(-credential.History))
}
