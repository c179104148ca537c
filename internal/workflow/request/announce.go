package request

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Escalated is the news that a pending request has gone from its approvers to all admins.
const Escalated = "escalated"

// notifyApprovers asks a new request's approvers to decide it or, if it has too few, the admins too.
func (s *Service) notifyApprovers(ctx context.Context, tx pgx.Tx, now time.Time, r Request) (Request, error) {
	q := requestsql.New(tx)
	workspace, err := tenant.Load(ctx, tx, r.tenantID)
	if err != nil {
		return r, err
	}
	approvers, err := q.Approvers(ctx, []uuid.UUID{r.ID})
	if err != nil {
		return r, err
	}
	if len(approvers) >= r.tally.needed() && workspace.EscalationMinutes > 0 {
		escalatesAt := now.Add(time.Duration(workspace.EscalationMinutes) * time.Minute)
		if err := q.SetEscalation(ctx, r.ID, &escalatesAt); err != nil {
			return r, err
		}
	}
	r, err = Load(ctx, tx, r.tenantID, r.ID, now)
	if err != nil {
		return r, err
	}
	if err := postToSlack(ctx, tx, now, r, r.tally.rules, r.deciders); err != nil {
		return r, err
	}
	return r, s.tell(ctx, tx, now, r, string(Pending), mail.RequestWaiting, r.deciders...)
}

// nameDeciders fills in who is to decide and who has approved each pending request. All are of one workspace.
func nameDeciders(ctx context.Context, db requestsql.DBTX, now time.Time, requests []Request) error {
	var pending []uuid.UUID
	for _, r := range requests {
		if r.Status == Pending {
			pending = append(pending, r.ID)
		}
	}
	if pending == nil {
		return nil
	}
	if err := countApprovals(ctx, db, requests); err != nil {
		return err
	}
	admins, adminsErr := requestsql.New(db).Admins(ctx, requests[0].tenantID)
	approvers, approversErr := requestsql.New(db).Approvers(ctx, pending)
	for i := range requests {
		r := &requests[i]
		add := func(id uuid.UUID, handle string) {
			if r.Status == Pending && !slices.Contains(r.deciders, id) && !slices.Contains(r.ApprovedBy, handle) {
				r.deciders, r.WaitingFor = append(r.deciders, id), append(r.WaitingFor, handle)
			}
		}
		for _, a := range approvers {
			if a.RequestID == r.ID {
				add(a.ID, a.Handle)
			}
		}
		withApprovers := r.EscalatesAt != nil && r.EscalatesAt.After(now) && r.deciders != nil
		for _, a := range admins {
			if !withApprovers && (a.ID != r.AccountID || len(admins) == 1) {
				add(a.ID, a.Handle)
			}
		}
	}
	return errors.Join(adminsErr, approversErr)
}

// Escalate tells the admins, in every workspace, of the requests whose approvers have had their time or are gone.
func (s *Service) Escalate(ctx context.Context, now time.Time) error {
	due, err := requestsql.New(s.DB).Unanswered(ctx, now)
	for _, d := range due {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx pgx.Tx) error { return s.escalate(ctx, tx, now, d.TenantID, d.ID) }))
	}
	return err
}

func (s *Service) escalate(ctx context.Context, tx pgx.Tx, now time.Time, tenantID, id uuid.UUID) error {
	q := requestsql.New(tx)
	if changed, err := q.Escalate(ctx, now, id); err != nil || changed == 0 {
		return err
	}
	r, err := Load(ctx, tx, tenantID, id, now)
	if err != nil || r.Status != Pending {
		return err
	}
	admins, err := q.Admins(ctx, tenantID)
	if err != nil {
		return err
	}
	if err := audit.Record(ctx, tx, actor.System(tenantID), now, r.event(audit.RequestEscalate)); err != nil {
		return err
	}
	readers := paging.Map(admins, func(a requestsql.AdminsRow) uuid.UUID { return a.ID })
	if err := postToSlack(ctx, tx, now, r, r.tally.rules, r.deciders); err != nil {
		return err
	}
	return s.tell(ctx, tx, now, r, Escalated, mail.RequestEscalated, readers...)
}

// announce queues the news of a request that was just closed.
func (s *Service) announce(ctx context.Context, tx pgx.Tx, now time.Time, r Request) error {
	news := r.Status
	if news == Scheduled {
		news = Approved
	}
	if r.seen {
		return s.tell(ctx, tx, now, r, string(news), mail.RequestOutcome)
	}
	return s.tell(ctx, tx, now, r, string(news), mail.RequestOutcome, r.AccountID)
}

func (s *Service) tell(
	ctx context.Context, tx pgx.Tx, now time.Time, r Request, news string, kind mail.Kind, readers ...uuid.UUID,
) error {
	for _, id := range readers {
		// The only admin has no need to hear of a request that they have made themselves.
		if r.Status == Pending && id == r.AccountID && r.agentSessionID == nil {
			continue
		}
		if err := s.Mail.Queue(ctx, tx, now, mail.Email{
			TenantID: r.tenantID, Kind: kind, AccountID: &id, AboutID: &r.ID,
		}); err != nil {
			return err
		}
	}
	return webhook.Queue(ctx, s.DB, tx, r.tenantID, webhook.Job{TenantID: r.tenantID, RequestID: r.ID, Status: news})
}
