package cluster

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// Delete removes a cluster and revokes its grants and tokens at once. Admins only. The credential is
// erased, or the connectors are dropped, when a job has pruned the bindings. With force that happens now
// and the bindings stay behind; force also finishes a deletion that is waiting.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, force bool) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := clustersql.New(tx)
		if err := grant.LockLabels(ctx, tx, by.TenantID); err != nil {
			return err
		}
		row, err := q.Lock(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		if row.DeletedAt != nil && !force {
			return fault.ErrNotFound
		}
		if row.DeletedAt == nil {
			if err := q.Delete(ctx, now, id); err != nil {
				return err
			}
			if err := grant.RevokeAllOf(ctx, tx, by, now, id); err != nil {
				return err
			}
			if _, err := grant.Rematch(ctx, tx, by, now, grant.Labelled{ID: id, Name: row.Name}); err != nil {
				return err
			}
			event := audit.Event{Action: audit.ClusterDelete, Cluster: row.Name, Details: audit.Details{TargetID: &id}}
			if err := audit.Record(ctx, tx, by, now, event); err != nil {
				return err
			}
		}
		if force || row.NeverConnected {
			return erase(ctx, tx, by, now, id, row.Name)
		}
		return s.DB.Enqueue(ctx, tx, binding.SyncJob{ClusterID: id})
	})
}

func erase(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID, name string) error {
	if err := cleanup.Abandon(ctx, tx, id); err != nil {
		return err
	}
	if erased, err := clustersql.New(tx).Erase(ctx, id); err != nil || erased == 0 {
		return err
	}
	if err := binding.Forget(ctx, tx, id); err != nil {
		return err
	}
	if err := tunnel.DisconnectAll(ctx, tx, id); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action: audit.ClusterErase, Cluster: name, Details: audit.Details{TargetID: &id},
	})
}
