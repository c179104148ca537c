// Package noticemail finds the notices that are due by e-mail and in Slack, and checks each
// again just before it leaves. Package notice decides; the SQL only narrows down whom to ask it about.
package noticemail

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/noticemail/noticemailsql"
)

// Service queues the notices.
type Service struct {
	DB   *postgres.DB
	Mail *mail.Service
}

// QueueDue puts every notice that is due in the ledger. Replicas may run it at the same time.
func (s *Service) QueueDue(ctx context.Context, now time.Time) error {
	due, err := s.Due(ctx, now)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(due, 100) {
		if err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
			for _, email := range batch {
				if err := s.Mail.Queue(ctx, tx, now, email); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// Due finds, across the install, the notices whose moment has come and that the ledger lacks. They
// come in a fixed order, so that two replicas that insert them cannot deadlock.
func (s *Service) Due(ctx context.Context, now time.Time) ([]mail.Email, error) {
	return s.due(ctx, now, false)
}

// QueueDueInSlack is QueueDue for the workspaces that have a Slack app.
func (s *Service) QueueDueInSlack(ctx context.Context, now time.Time) error {
	due, err := s.due(ctx, now, true)
	for i := 0; i < len(due) && err == nil; i++ {
		err = slackapp.Queue(ctx, s.DB, now, slackapp.Message{
			TenantID: due[i].TenantID, Kind: slackapp.Notice, AccountID: due[i].AccountID, Ending: due[i].Ending,
		})
	}
	return err
}

func (s *Service) due(ctx context.Context, now time.Time, inSlack bool) (due []mail.Email, err error) {
	var rows []noticemailsql.CandidatesRow
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = noticemailsql.New(tx).Candidates(ctx, inSlack, now)
		return err
	})
	// Each run of rows is one account's grants for one access, which alone can cover one another.
	for len(rows) > 0 {
		first, alike := rows[0], []notice.Grant{}
		for len(rows) > 0 && rows[0].Candidate == first.Candidate {
			g := notice.Grant{Term: term.Of(rows[0].StartsAt, rows[0].WaitsUntil, rows[0].EndsAt, nil)}
			g.ID = rows[0].GrantID
			alike, rows = append(alike, g), rows[1:]
		}
		if slices.ContainsFunc(notice.EmailsDue(alike, now), func(g notice.Grant) bool { return g.End.Equal(first.Ending) }) {
			due = append(due,
				mail.Email{TenantID: first.TenantID, Kind: mail.Notice, AccountID: first.AccountID, Ending: mail.Ending{
					ClusterID: first.ClusterID, RoleID: first.RoleID, Namespace: first.Namespace, EndsAt: first.Ending,
				}})
		}
	}
	return due, err
}

// StillDue gives the grant that a notice is about, or nil if the notice must not leave: the grant has
// ended, was revoked, has another end or is now covered, or the person has left its group.
func (s *Service) StillDue(
	ctx context.Context, now time.Time, person account.Account, ending mail.Ending,
) (*grant.Grant, error) {
	held, err := grant.Holdings(ctx, s.DB, person.TenantID, person.ID, now, now)
	for _, g := range grant.ApplyNoticeRule(held, now, notice.EmailsDue) {
		if g.PlaceID == ending.ClusterID && g.RoleID == ending.RoleID && g.ScopeKey == ending.Namespace &&
			g.EndsAt.Equal(ending.EndsAt) {
			return &g, err
		}
	}
	return nil, err
}
