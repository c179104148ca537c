package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/locales"
)

// Clusters checks each cluster's health, syncs its bindings, cleans up after its grants, and
// posts its outages to the webhook.
func (r *Runner) Clusters(
	clusters *cluster.Service, cleanups *cleanup.Service, webhooks *webhook.Service, publicURL string,
) {
	r.often(cleanup.SweepInterval, "cleanup", cleanups.Sweep)
	r.queue(binding.SyncQueue, 8)
	r.every(cluster.SyncInterval, "clusters", clusters.ScheduleSyncs)
	r.often(binding.FollowInterval, "follow_namespaces", clusters.Bindings.SyncWideGrants)
	work(r, time.Minute, func(ctx context.Context, job binding.SyncJob) error {
		return clusters.Sync(ctx, job.ClusterID, r.now())
	})
	work(r, 0, func(ctx context.Context, job cluster.NewsJob) error {
		workspace, err := tenant.Load(ctx, r.db, job.TenantID)
		if err != nil {
			return err
		}
		return webhooks.PostIfSet(ctx, r.now(), job.TenantID, webhook.Message{
			ID:    fmt.Sprintf("%s_%d_%s", job.ClusterID, job.DownSince.Unix(), job.News),
			Event: fmt.Sprintf("cluster.%s", job.News),
			Link:  publicURL + "/admin/clusters/" + job.ClusterID.String() + "?tenant=" + workspace.Slug,
			Facts: webhook.Facts{Cluster: job.Name},
			Text: func(l locales.Language) string {
				return l.T("connector.news."+string(job.News), locales.Args{Name: job.Name, Time: l.DateTime(job.DownSince.UTC())})
			},
		})
	})
}
