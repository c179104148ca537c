package mail

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/outbox/mail/mailsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
)

var testEmails = throttle.Limit{Name: "test e-mail", Attempts: 10, Window: 15 * time.Minute}

// Status is how a workspace's e-mail has gone in the last eight days.
type Status struct {
	Configured  bool       `json:"configured"`
	From        string     `json:"from,omitempty"`
	TrialSender bool       `json:"trial_sender" doc:"Resend's trial sender delivers only to the owner of the Resend account"`
	LastSentAt  *time.Time `json:"last_sent_at"`
	LastFailure *Failure   `json:"last_failure,omitempty"`
}

// Failure is a failed attempt.
type Failure struct {
	At      time.Time `json:"at"`
	Problem Problem   `json:"problem" enum:"no_answer,settings,quota,refused,unsure"`
	Detail  string    `json:"detail"`
}

// Status is for admins and auditors.
func (s *Service) Status(ctx context.Context, by actor.Actor) (Status, error) {
	if err := by.MayReadAll(); err != nil || !s.Enabled() {
		return Status{}, err
	}
	from := s.Sender.from()
	status := Status{Configured: true, From: from, TrialSender: strings.HasSuffix(
		strings.ToLower(strings.TrimSuffix(from, ">")), "@resend.dev",
	)}
	q := mailsql.New(s.DB)
	if sent, err := q.LastSent(ctx, by.TenantID); err == nil {
		status.LastSentAt = &sent
	} else if !postgres.IsMissing(err) {
		return Status{}, err
	}
	if row, err := q.LastProblem(ctx, by.TenantID); err == nil {
		status.LastFailure = &Failure{*row.ProblemAt, Problem(row.Problem), row.ProblemDetail}
	} else if !postgres.IsMissing(err) {
		return Status{}, err
	}
	return status, nil
}

// SendTest sends an admin an e-mail, and waits a few seconds to tell how that went: sent, an Upstream
// fault with the cause, or neither yet. Without a Sender it is a Conflict.
func (s *Service) SendTest(ctx context.Context, by actor.Actor, now time.Time) (sent bool, err error) {
	if err := by.MayManage(); err != nil {
		return false, err
	}
	if err := by.MustBePerson(); err != nil {
		return false, err
	}
	if !s.Enabled() {
		return false, fault.New(fault.Conflict, "mail.off")
	}
	if err := throttle.Take(ctx, s.DB, now, testEmails.For(by.ID.String())); err != nil {
		return false, err
	}
	test := Email{TenantID: by.TenantID, Kind: Test, AccountID: &by.ID, AboutID: new(uuid.New())}
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error { return s.Queue(ctx, tx, now, test) }); err != nil {
		return false, err
	}
	for range 80 {
		time.Sleep(100 * time.Millisecond)
		switch row, err := mailsql.New(s.DB).About(ctx, by.TenantID, test.AboutID); {
		case err != nil:
			return false, err
		case row.Problem != "":
			return false, fault.New(fault.Upstream, "mail.problem."+row.Problem, fault.Args{Detail: row.ProblemDetail})
		case row.State == "sent":
			return true, nil
		}
	}
	return false, nil
}
