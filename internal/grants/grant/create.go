package grant

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Draft is a grant as an admin asks for it.
type Draft struct {
	AccountID *uuid.UUID `json:"account_id,omitempty"`
	GroupID   *uuid.UUID `json:"group_id,omitempty"`
	Cluster   string     `json:"cluster,omitempty"`
	Role      string     `json:"role"`
	Namespace string     `json:"namespace,omitempty" doc:"* for the whole cluster"`
	Reason    string     `json:"reason,omitempty"`
	End

	ClusterSelector string     `json:"cluster_selector,omitempty" example:"env=prod" doc:"In place of cluster: a label selector"`
	Namespaces      []string   `json:"namespaces,omitempty" doc:"In place of namespace: names, patterns and !exclusions"`
	StartsAt        *time.Time `json:"starts_at,omitempty" doc:"Now if absent. A duration runs from it"`
	Cleanup         *bool      `json:"cleanup,omitempty" doc:"Delete the credentials and debugging pods that were made under it when it ends. Default: true, unless it is a bot's or has no end"`
}

// Access is what the draft is for.
func (d Draft) Access() Access {
	return Access{
		Cluster: d.Cluster, Selector: d.ClusterSelector, Role: d.Role, Namespace: d.Namespace, Namespaces: d.Namespaces,
	}
}

// For gives the draft for another access.
func (d Draft) For(a Access) Draft {
	d.Cluster, d.ClusterSelector, d.Role = a.Cluster, a.Selector, a.Role
	d.Namespace, d.Namespaces = a.Namespace, a.Namespaces
	return d
}

// Terms are a checked Draft.
type Terms struct {
	AccountID, GroupID *uuid.UUID
	Target
	StartsAt *time.Time // nil for now
	EndsAt   *time.Time
	Reason   string
	Cleanup  *bool // nil for the default, which leaves an existing grant as it is
	// Continues is the group's grant that this is extra time on. It starts when that one ends, and is revoked with it.
	Continues *Grant
}

// Create makes a grant and its bindings. Admins only. A holder that is not in the
// workspace is NotFound. The grant stands even when the binding cannot be made; its Binding says why.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Grant, error) {
	made, err := s.Store(ctx, by, now, draft)
	if err != nil {
		return Grant{}, err
	}
	return s.Bind(ctx, now, made), nil
}

// Store is Create without the bindings, for a caller that makes many grants and then syncs their bindings.
func (s *Service) Store(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Grant, error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, err
	}
	var made Grant
	err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		terms, err := draft.check(ctx, tx, by.TenantID, now)
		if err != nil {
			return err
		}
		made, err = Give(ctx, tx, by, now, terms, nil)
		return err
	})
	return made, err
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
	return Exposes(ctx, s.Bindings, by.TenantID, terms.Target)
}

func (d Draft) check(ctx context.Context, tx grantsql.DBTX, tenantID uuid.UUID, now time.Time) (Terms, error) {
	var disabled bool
	var err error
	if q := grantsql.New(tx); d.AccountID == nil && d.GroupID != nil {
		_, err = q.HoldGroup(ctx, tenantID, *d.GroupID)
	} else if d.AccountID != nil && d.GroupID == nil {
		disabled, err = q.HoldAccount(ctx, tenantID, *d.AccountID)
	}
	if err != nil {
		return Terms{}, fault.Missing(err)
	}
	target, targetErr := Resolve(ctx, tx, tenantID, d.Access())
	terms, err := d.Terms(now)
	terms.Target = target
	return terms, errors.Join(d.CheckHolder(disabled), targetErr, err)
}

// CheckHolder refuses a draft that has two holders or none, or a disabled one.
func (d Draft) CheckHolder(disabled bool) error {
	if (d.AccountID == nil) == (d.GroupID == nil) {
		return fault.Field("account_id", "grant.one_holder")
	} else if disabled {
		return fault.Field("account_id", "grant.holder_disabled")
	}
	return nil
}

// Terms checks the draft's times and reason. It leaves the Target for Resolve.
func (d Draft) Terms(now time.Time) (Terms, error) {
	start, startErr := Start(d.StartsAt, now, MaxLead)
	end, endErr := d.After(start, now)
	reason, reasonErr := input.Text("reason", d.Reason, MaxReason)
	terms := Terms{
		AccountID: d.AccountID, GroupID: d.GroupID, StartsAt: start, EndsAt: end, Reason: reason,
		Cleanup: d.Cleanup,
	}
	return terms, errors.Join(startErr, endErr, reasonErr)
}

func issue(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, terms Terms) (Grant, error) {
	q, id := grantsql.New(tx), uuid.New()
	row := grantsql.InsertParams{
		ID: id, TenantID: by.TenantID, AccountID: terms.AccountID, GroupID: terms.GroupID,
		ClusterID: terms.NamedCluster(), ClusterSelector: terms.Selector,
		RoleID: terms.RoleID, Namespace: terms.Namespace, StartsAt: now, EndsAt: terms.EndsAt, Reason: terms.Reason,
		GrantedBy: by.AccountID(), EmailAt: emailAt(now, terms.EndsAt),
	}
	bot, err := q.IsBot(ctx, terms.AccountID)
	if err != nil {
		return Grant{}, err
	}
	row.Cleanup = !bot && *cmp.Or(terms.Cleanup, new(terms.EndsAt != nil))
	if before := terms.Continues; before != nil {
		row.Continues, terms.StartsAt = &before.ID, before.EndsAt
	}
	if terms.StartsAt != nil {
		row.StartsAt, row.WaitsUntil = *terms.StartsAt, terms.StartsAt
		row.EmailAt = emailAt(row.StartsAt, terms.EndsAt)
	}
	if err := q.Insert(ctx, row); err != nil {
		return Grant{}, err
	}
	if err := joinFleet(ctx, tx, now, by.TenantID, id, terms.Target); err != nil {
		return Grant{}, err
	}
	made, err := load(ctx, tx, by.TenantID, id, now)
	if err != nil {
		return Grant{}, err
	}
	event := made.Event(audit.GrantCreate)
	event.Reason, event.Sensitivity = made.Reason, made.sensitivity(now)
	event.SelfGranted, err = q.Holds(ctx, id, by.ID)
	if err != nil {
		return Grant{}, err
	}
	return made, record(ctx, tx, by, now, made, Created, event)
}

// Bind puts a new grant's binding in place once the grant is committed. It returns the grant with the outcome, which
// is still pending inside a caller's transaction.
func (s *Service) Bind(ctx context.Context, now time.Time, g Grant) Grant {
	if g.Target().Wide() {
		bound := []Grant{g}
		postgres.AfterCommit(ctx, func(ctx context.Context) {
			s.Bindings.SyncClusters(ctx, now, paging.Map(g.Reaches, func(c ReachedCluster) uuid.UUID { return c.ID })...)
			_ = locate(ctx, s.DB, bound) // the grant is stored, so at worst it reads as pending
		})
		return bound[0]
	}
	state := binding.State{Problem: binding.Pending}
	postgres.AfterCommit(ctx, func(ctx context.Context) {
		// The grant is stored, so the call must not read as failed. After an error the repair job takes over.
		if found, err := s.Bindings.Ensure(ctx, g.ClusterID, g.Target().Need); err == nil {
			state = found
		}
	})
	g.Binding = new(state)
	if state.Problem == binding.InPlace {
		g.Binding = nil
	}
	return g
}
