package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Requests closes those that have lapsed, hands the unanswered to the admins, and posts the news of all to the webhook.
func (r *Runner) Requests(requests *request.Service, webhooks *webhook.Service) {
	r.often(5*time.Second, "close_requests", requests.Sweep)
	r.often(5*time.Second, "escalate_requests", requests.Escalate)
	r.queue(webhook.QueueName, 2)
	work(r, 0, func(ctx context.Context, job webhook.Job) error {
		asked, err := request.Load(ctx, r.db, job.TenantID, job.RequestID, r.now())
		if err != nil {
			return err
		}
		workspace, err := tenant.Load(ctx, r.db, job.TenantID)
		if err != nil {
			return err
		}
		asked.Status = request.Status(job.Status)
		if job.Status == request.Escalated {
			asked.Status = request.Pending
		}
		return webhooks.PostIfSet(ctx, r.now(), job.TenantID, webhook.Message{
			ID: asked.ID.String() + "_" + job.Status, Event: "request." + job.Status,
			Link: requests.URL(workspace.Slug, asked.ID),
			Text: func(l locales.Language) string {
				if job.Status == request.Escalated {
					return l.T("request.escalated") + " " + news.Whole(l, asked)
				}
				return news.Whole(l, asked)
			},
			Facts: webhook.Facts{
				Actor: asked.DecidedBy, Account: asked.Account, Cluster: asked.Cluster, Role: asked.Role,
				Namespace: asked.Namespace, Reason: asked.Reason,
			},
		})
	})
}
