package request

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// announce queues the news of a request that was just made or closed.
func (s *Service) announce(ctx context.Context, tx pgx.Tx, now time.Time, r Request) (err error) {
	kind, readers := mail.RequestOutcome, []uuid.UUID{r.AccountID}
	switch {
	case r.Status == Pending:
		kind = mail.RequestWaiting
		if readers, err = requestsql.New(tx).Deciders(ctx, r.tenantID, r.ID); err != nil {
			return err
		}
	case r.seen:
		readers = nil
	}
	for _, id := range readers {
		// The only admin has no need to hear of a request that they have just made themselves.
		if r.Status == Pending && id == r.AccountID && r.agentSessionID == nil {
			continue
		}
		if err := s.Mail.Queue(ctx, tx, now, mail.Email{
			TenantID: r.tenantID, Kind: kind, AccountID: &id, AboutID: &r.ID,
		}); err != nil {
			return err
		}
	}
	if r.Status == Scheduled {
		r.Status = Approved // the news is the approval
	}
	return webhook.Queue(ctx, s.DB, tx, webhook.Job{TenantID: r.tenantID, RequestID: r.ID, Status: string(r.Status)})
}
