package jobs

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Alerts sends them to the other admins and to the webhook.
func (r *Runner) Alerts(alerts *alert.Service, webhooks *webhook.Service, publicURL string) {
	message := func(ctx context.Context, tenantID uuid.UUID, a alert.Alert) (webhook.Message, error) {
		workspace, err := tenant.Load(ctx, r.db, tenantID)
		return alertMessage(a, publicURL+news.AlertPath(a)+"?tenant="+workspace.Slug), err
	}
	r.often(2*time.Second, "tell_alerts", alerts.Tell)
	work(r, 0, func(ctx context.Context, job alert.PostJob) error {
		told, err := alert.Bulletin(ctx, r.db, job.TenantID, job.BulletinID)
		if err != nil {
			return err
		}
		latest, err := message(ctx, job.TenantID, told[0])
		if err != nil {
			return err
		}
		return webhooks.PostIfSet(ctx, r.now(), job.TenantID, latest)
	})
	work(r, 0, func(ctx context.Context, job webhook.FormerJob) error {
		last, err := message(ctx, job.TenantID,
			alert.Alert{ID: job.Event.ID, Kind: audit.AlertDestination, Event: job.Event, Count: 1})
		if err != nil {
			return err
		}
		return webhooks.PostToFormer(ctx, r.now(), job, last)
	})
}

func alertMessage(a alert.Alert, link string) webhook.Message {
	e := a.Event
	return webhook.Message{
		ID: a.ID.String(), Event: "alert." + string(a.Kind), Link: link,
		Text: func(l locales.Language) string { return news.AlertTitle(l, a) + ": " + news.Alert(l, time.UTC, a) },
		Facts: webhook.Facts{
			Actor: e.Actor, Account: e.Account, Group: e.Group, Cluster: e.Cluster, Role: e.Role, Namespace: e.Namespace,
			Reason: e.Reason, Count: a.Count,
		},
	}
}
