package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/binding"
)

// Clusters checks each cluster's health and syncs its bindings.
func (r *Runner) Clusters(clusters *cluster.Service) {
	r.queue(binding.SyncQueue, 8)
	r.every(cluster.SyncInterval, "clusters", clusters.ScheduleSyncs)
	work(r, time.Minute, func(ctx context.Context, job binding.SyncJob) error {
		return clusters.Sync(ctx, job.ClusterID, r.now())
	})
}
