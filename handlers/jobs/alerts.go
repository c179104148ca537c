package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Alerts sends them to the other admins and to the webhook.
func (r *Runner) Alerts(alerts *alert.Service, webhooks *webhook.Service, publicURL string) {
	r.often(2*time.Second, "tell_alerts", alerts.Tell)
	work(r, 0, func(ctx context.Context, job alert.PostJob) error {
		told, err := alert.Bulletin(ctx, r.db, job.TenantID, job.BulletinID)
		if err != nil {
			return err
		}
		workspace, err := tenant.Load(ctx, r.db, job.TenantID)
		if err != nil {
			return err
		}
		latest, e := told[0], told[0].Event
		err = webhooks.Post(ctx, r.now(), job.TenantID, webhook.Message{
			ID: latest.ID.String(), Event: "alert." + string(latest.Kind),
			Link: publicURL + news.AlertPath(latest) + "?tenant=" + workspace.Slug,
			Text: func(l locales.Language) string {
				return news.AlertTitle(l, latest) + ": " + news.Alert(l, time.UTC, latest)
			},
			Facts: webhook.Facts{
				Actor: e.Actor, Account: e.Account, Group: e.Group, Cluster: e.Cluster, Role: e.Role, Namespace: e.Namespace,
				Reason: e.Reason, Count: latest.Count,
			},
		})
		if fault.Is(err, fault.NotFound) {
			return nil // the webhook was removed
		}
		return err
	})
}
