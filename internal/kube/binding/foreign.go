package binding

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Foreign is a binding that Curfew did not make and that names one of the workspace's subjects.
// It is how a namespace admin would keep rights past a grant. The gateway refuses to write one, and
// Curfew raises an alert for any that it finds.
type Foreign struct {
	Namespace string    `json:"namespace" doc:"* for a ClusterRoleBinding"`
	Name      string    `json:"name"`
	Subject   string    `json:"subject"`
	RoleRef   string    `json:"role_ref"`
	FoundAt   time.Time `json:"found_at"`
}

// Foreign lists what the last sync of a cluster found.
func (s *Service) Foreign(ctx context.Context, clusterID uuid.UUID) ([]Foreign, error) {
	rows, err := bindingsql.New(s.DB).Foreign(ctx, clusterID)
	return paging.Map(rows, func(row bindingsql.ForeignRow) Foreign { return Foreign(row) }), err
}

// flagForeign audits each finding once, and forgets those that are gone.
func (s *Service) flagForeign(
	ctx context.Context, cluster targetCluster, known []Foreign, all []object, now time.Time,
) error {
	found := findForeign(cluster, all)
	var gone []Foreign
	for _, f := range known {
		f.FoundAt = time.Time{}
		if !found[f] {
			gone = append(gone, f)
		}
		delete(found, f)
	}
	if len(found)+len(gone) == 0 {
		return nil
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := bindingsql.New(tx)
		for _, f := range gone {
			if err := q.ForgetForeign(ctx, bindingsql.ForgetForeignParams{
				ClusterID: cluster.ID, Namespace: f.Namespace, Name: f.Name, Subject: f.Subject, RoleRef: f.RoleRef,
			}); err != nil {
				return err
			}
		}
		for f := range found {
			saved, err := q.SaveForeign(ctx, bindingsql.SaveForeignParams{
				TenantID: cluster.TenantID, ClusterID: cluster.ID, FoundAt: now,
				Namespace: f.Namespace, Name: f.Name, Subject: f.Subject, RoleRef: f.RoleRef,
			})
			if err != nil {
				return err
			}
			if saved == 0 { // another sync was first
				continue
			}
			if err := audit.Record(ctx, tx, actor.System(cluster.TenantID), now, audit.Event{
				Action: audit.BindingForeign, Cluster: cluster.Name,
				Details: audit.Details{Name: f.Name, Namespace: f.Namespace, Account: f.Subject, Role: f.RoleRef},
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

func findForeign(cluster targetCluster, all []object) map[Foreign]bool {
	// The names are the binding author's, so they are cut to what a row can store and index.
	const longest = 200
	found := map[Foreign]bool{}
	for _, o := range all {
		for _, subject := range o.Subjects {
			user := subject.Kind == rbacv1.UserKind && strings.HasPrefix(subject.Name, User(cluster.TenantSlug, ""))
			group := subject.Kind == rbacv1.GroupKind && strings.HasPrefix(subject.Name, groupPrefix(cluster.ID))
			if user || (group && !ours(cluster.ID, o)) {
				found[Foreign{
					Namespace: scopeOf(o), Name: input.Clip(o.Name, longest), Subject: input.Clip(subject.Name, longest),
					RoleRef: input.Clip(o.RoleRef.Kind+"/"+o.RoleRef.Name, longest),
				}] = true
			}
		}
	}
	return found
}
