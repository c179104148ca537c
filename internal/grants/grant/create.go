package grant

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Draft is a grant as an admin asks for it.
type Draft struct {
	AccountID *uuid.UUID `json:"account_id,omitempty"`
	GroupID   *uuid.UUID `json:"group_id,omitempty"`
	Cluster   string     `json:"cluster"`
	Role      string     `json:"role"`
	Namespace string     `json:"namespace" doc:"* for the whole cluster"`
	Reason    string     `json:"reason,omitempty"`
	End
}

// Terms are a checked Draft.
type Terms struct {
	AccountID, GroupID *uuid.UUID
	Target
	EndsAt *time.Time
	Reason string
	// Continues is the group's grant that this is extra time on. It starts when that one ends, and is revoked with it.
	Continues *Grant
}

// Create makes a grant that starts now, and its binding. Admins only. A holder that is not in the
// workspace is NotFound. The grant stands even when the binding cannot be made; its Binding says why.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Grant, error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, err
	}
	var made Grant
	err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		terms, err := draft.check(ctx, tx, by.TenantID, now)
		if err != nil {
			return err
		}
		made, err = Issue(ctx, tx, by, now, terms)
		return err
	})
	if err != nil {
		return Grant{}, err
	}
	return s.Bind(ctx, made), nil
}

// ExposesCredential checks a draft as Create does, and reports whether it would let its holders read
// Secrets where Curfew's own credential may be. Admins only.
func (s *Service) ExposesCredential(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (bool, error) {
	if err := by.MayManage(); err != nil {
		return false, err
	}
	terms, err := draft.check(ctx, s.DB, by.TenantID, now)
	if err != nil {
		return false, err
	}
	return s.Bindings.ExposesCredential(ctx, terms.ClusterID, terms.Need)
}

func (d Draft) check(ctx context.Context, tx grantsql.DBTX, tenantID uuid.UUID, now time.Time) (Terms, error) {
	var holderErr error
	switch q := grantsql.New(tx); {
	case (d.AccountID == nil) == (d.GroupID == nil):
		holderErr = fault.Field("account_id", "grant.one_holder")
	case d.GroupID != nil:
		if _, err := q.HoldGroup(ctx, tenantID, *d.GroupID); err != nil {
			return Terms{}, fault.Missing(err)
		}
	default:
		disabledAt, err := q.HoldAccount(ctx, tenantID, *d.AccountID)
		if err != nil {
			return Terms{}, fault.Missing(err)
		}
		if disabledAt != nil {
			holderErr = fault.Field("account_id", "grant.holder_disabled")
		}
	}
	target, targetErr := Resolve(ctx, tx, tenantID, d.Cluster, d.Role, d.Namespace)
	end, endErr := d.resolve(now, MinLength)
	reason, reasonErr := input.Text("reason", d.Reason, MaxReason)
	terms := Terms{AccountID: d.AccountID, GroupID: d.GroupID, Target: target, EndsAt: end, Reason: reason}
	return terms, errors.Join(holderErr, targetErr, endErr, reasonErr)
}

// Issue stores and audits a grant for a caller that has decided it is due. Call Bind once tx commits.
func Issue(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, terms Terms) (Grant, error) {
	q, id := grantsql.New(tx), uuid.New()
	row := grantsql.InsertParams{
		ID: id, TenantID: by.TenantID, AccountID: terms.AccountID, GroupID: terms.GroupID, ClusterID: terms.ClusterID,
		RoleID: terms.RoleID, Namespace: terms.Namespace, StartsAt: now, EndsAt: terms.EndsAt, Reason: terms.Reason,
		GrantedBy: by.AccountID(), EmailAt: emailAt(now, terms.EndsAt),
	}
	if before := terms.Continues; before != nil {
		row.Continues, row.StartsAt, row.WaitsUntil = &before.ID, *before.EndsAt, before.EndsAt
		row.EmailAt = emailAt(row.StartsAt, terms.EndsAt)
	}
	if err := q.Insert(ctx, row); err != nil {
		return Grant{}, err
	}
	stored, err := q.Get(ctx, by.TenantID, id)
	if err != nil {
		return Grant{}, err
	}
	made := fromRow(stored, now)
	event := made.event(audit.GrantCreate)
	event.Reason = made.Reason
	if event.SelfGranted, err = q.Holds(ctx, id, by.ID); err != nil {
		return Grant{}, err
	}
	return made, record(ctx, tx, by, now, made, Created, event)
}

// Bind puts a new grant's binding in place once the grant is committed. It returns the grant with the outcome, which
// is still pending inside a caller's transaction.
func (s *Service) Bind(ctx context.Context, g Grant) Grant {
	state := binding.State{Problem: binding.Pending}
	postgres.AfterCommit(ctx, func(ctx context.Context) {
		// The grant is stored, so the call must not read as failed. After an error the repair job takes over.
		if found, err := s.Bindings.Ensure(ctx, g.ClusterID, g.Target().Need); err == nil {
			state = found
		}
	})
	if g.Binding = new(state); state.Problem == binding.InPlace {
		g.Binding = nil
	}
	return g
}
