package cleanup

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cleanup/cleanupsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// AnswerLimit is the longest that the gateway waits for the answer to a call that it tracks.
const AnswerLimit = 30 * time.Second

// Service keeps track of what may outlive a grant.
type Service struct {
	DB       *postgres.DB
	Bindings *binding.Service
}

// Made is an object that a call is about to make.
type Made struct {
	ID, TenantID, ClusterID, AccountID uuid.UUID // ID is that of the call's audit event
	At                                 time.Time
	Grants                             []uuid.UUID // those that allow the call; there is at least one
	Cleanup                            bool        // all of them clean up
	APIGroup, Resource, Namespace      string
	Command, Label                     string
	ExpiresAt                          *time.Time
	Object
}

// RecordPending stores an object before its call is forwarded, so that it is found even if the answer never comes.
func RecordPending(ctx context.Context, db cleanupsql.DBTX, made Made) error {
	return cleanupsql.New(db).Insert(ctx, cleanupsql.InsertParams{
		ID: made.ID, TenantID: made.TenantID, ClusterID: made.ClusterID, AccountID: made.AccountID, At: made.At,
		GrantID: made.Grants[0], HeldBy: made.Grants, ApiGroup: made.APIGroup, Resource: made.Resource,
		Namespace: made.Namespace, Name: made.Name, Label: made.Label, Command: made.Command, Cleanup: made.Cleanup,
		Removable: made.Removable, RetryAt: made.At.Add(AnswerLimit),
	})
}

// Confirm stores what the cluster made.
func Confirm(ctx context.Context, db cleanupsql.DBTX, made Made) error {
	return cleanupsql.New(db).Confirm(ctx, cleanupsql.ConfirmParams{
		ID: made.ID, Name: made.Name, Uid: string(made.UID), Label: made.Label, Removable: made.Removable,
		ExpiresAt: made.ExpiresAt,
	})
}

// Forget is for a call that made nothing.
func Forget(ctx context.Context, db cleanupsql.DBTX, id uuid.UUID) error {
	return cleanupsql.New(db).Delete(ctx, id)
}

// SetRemovable follows its maker's change to an object, unless that has outlived its own grants, of which made.Grants
// then has none. It gives the grants with which the object will now be deleted.
func SetRemovable(ctx context.Context, db cleanupsql.DBTX, made Made) ([]uuid.UUID, error) {
	grants, err := cleanupsql.New(db).SetRemovable(ctx, cleanupsql.SetRemovableParams{
		Removable: made.Removable, Uid: string(made.UID), ClusterID: made.ClusterID, AccountID: made.AccountID,
		Live: made.Grants,
	})
	if postgres.IsMissing(err) || err == nil && !made.Removable {
		return nil, nil
	}
	return grants, err
}

// Pending reports whether anything in a cluster is still to be deleted.
func Pending(ctx context.Context, db cleanupsql.DBTX, clusterID uuid.UUID) (bool, error) {
	return cleanupsql.New(db).AnyPending(ctx, clusterID)
}

// Abandon gives up on a cluster whose credential is being erased.
func Abandon(ctx context.Context, db cleanupsql.DBTX, clusterID uuid.UUID) error {
	return cleanupsql.New(db).Abandon(ctx, clusterID)
}

// Purge forgets the objects of the calls that the audit no longer holds, unless they are still to be deleted.
func Purge(ctx context.Context, db cleanupsql.DBTX, tenantID uuid.UUID, before time.Time) error {
	return cleanupsql.New(db).Purge(ctx, tenantID, before)
}
