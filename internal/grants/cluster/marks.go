package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Marks decide which wide grants and rules reach a cluster. Each replaces what the cluster has, and nil leaves it
// alone.
type Marks struct {
	Labels              map[string]string `json:"labels,omitzero" required:"false"`
	ProtectedNamespaces []string          `json:"protected_namespaces,omitzero" required:"false" doc:"Names and patterns that no pattern matches"`
}

// Check finds what is wrong with the marks.
func (m Marks) Check() error {
	_, err := scope.Patterns("protected_namespaces", m.ProtectedNamespaces)
	return errors.Join(scope.CheckLabels("labels", m.Labels), err)
}

// Changes are new marks, a new credential, or both.
type Changes struct {
	Marks
	Kubeconfig string `json:"kubeconfig,omitempty"`
	Rebuilt    bool   `json:"rebuilt,omitempty" doc:"Confirms that the grants go to a cluster other than the one they were for"`
}

// Change is ReplaceCredential and Mark in one call. Admins only.
func (s *Service) Change(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to Changes,
) (Cluster, grant.Shift, error) {
	if to.Kubeconfig != "" || to.Labels == nil && to.ProtectedNamespaces == nil {
		if err := by.MayManage(); err != nil {
			return Cluster{}, grant.Shift{}, err
		}
		if err := to.Check(); err != nil {
			return Cluster{}, grant.Shift{}, err
		}
		if _, err := s.ReplaceCredential(ctx, by, now, id, Replacement{to.Kubeconfig, to.Rebuilt}); err != nil {
			return Cluster{}, grant.Shift{}, err
		}
	}
	return s.Mark(ctx, by, now, id, to.Marks)
}

// Mark changes a cluster's labels or protected namespaces, and says which grants it joined and left. Admins only.
func (s *Service) Mark(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, marks Marks,
) (Cluster, grant.Shift, error) {
	marked, shift, err := s.StoreMarks(ctx, by, now, id, marks)
	if err == nil && (marks.ProtectedNamespaces != nil || len(shift.Gained)+len(shift.Lost) > 0) {
		postgres.AfterCommit(ctx, func(ctx context.Context) { s.Bindings.SyncClusters(ctx, now, id) })
	}
	return marked, shift, err
}

var errRehearsal = errors.New("only a rehearsal")

// PreviewMarks says what Mark would do, and changes nothing.
func (s *Service) PreviewMarks(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, marks Marks,
) (marked Cluster, shift grant.Shift, err error) {
	if err := s.DB.InOneTx(ctx, func(ctx context.Context) error {
		marked, shift, err = s.StoreMarks(ctx, by, now, id, marks)
		return errRehearsal
	}); !errors.Is(err, errRehearsal) {
		return marked, shift, err
	}
	return marked, shift, err
}

// StoreMarks is Mark without the bindings, for a caller that changes many clusters and then syncs their bindings.
func (s *Service) StoreMarks(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, marks Marks,
) (marked Cluster, shift grant.Shift, err error) {
	if err := by.MayManage(); err != nil {
		return marked, shift, err
	}
	if err := marks.Check(); err != nil {
		return marked, shift, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := grant.LockLabels(ctx, tx, by.TenantID); err != nil {
			return err
		}
		before, err := get(ctx, tx, by.TenantID, id)
		if err != nil {
			return err
		}
		shift, err = mark(ctx, tx, by, now, before, marks, true)
		if err != nil {
			return err
		}
		marked, err = get(ctx, tx, by.TenantID, id)
		return err
	})
	return marked, shift, err
}

// insert adds a cluster's row. Even one without labels joins grants, such as that for "env!=prod".
func insert(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID, name string, marks Marks,
) error {
	if err := grant.LockLabels(ctx, tx, by.TenantID); err != nil {
		return err
	}
	if err := clustersql.New(tx).Insert(ctx, id, by.TenantID, name, now); err != nil {
		return fault.Duplicate(err, "name", name)
	}
	added := Cluster{ID: id, Name: name, Labels: map[string]string{}, ProtectedNamespaces: grant.UsuallyProtected()}
	_, err := mark(ctx, tx, by, now, added, marks, false)
	return err
}

func (s *Service) syncIfReached(ctx context.Context, now time.Time, id uuid.UUID) {
	// After an error the sync job makes the bindings.
	if live, err := clustersql.New(s.DB).LiveGrants(ctx, id, now); err == nil && len(live) > 0 {
		s.Bindings.SyncClusters(ctx, now, id)
	}
}

// mark is told whether the cluster was there before tx. A new one's labels only give away what its adder brought.
func mark(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, c Cluster, to Marks, existed bool,
) (grant.Shift, error) {
	if to.ProtectedNamespaces != nil {
		if err := protect(ctx, tx, by, now, c, to.ProtectedNamespaces); err != nil {
			return grant.Shift{}, err
		}
	}
	labelsBefore := c.Labels
	if to.Labels != nil && !maps.Equal(to.Labels, c.Labels) {
		if err := relabel(ctx, tx, by, now, c, to.Labels, existed); err != nil {
			return grant.Shift{}, err
		}
		c.Labels = to.Labels
	}
	if err := rule.RefitAll(ctx, tx, by.TenantID); err != nil {
		return grant.Shift{}, err
	}
	taken, err := rule.Relabel(ctx, tx, by, now, c.ID, labelsBefore, c.Labels)
	if err != nil {
		return grant.Shift{}, err
	}
	shift, err := grant.Rematch(ctx, tx, by, now, grant.Labelled{ID: c.ID, Name: c.Name, Labels: c.Labels})
	shift.Lost = append(shift.Lost, taken...)
	return shift, err
}

func protect(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, c Cluster, typed []string) error {
	protected, err := scope.Patterns("protected_namespaces", typed)
	if err != nil || slices.Equal(protected, c.ProtectedNamespaces) {
		return err
	}
	if err := clustersql.New(tx).SetProtected(ctx, c.ID, protected); err != nil {
		return err
	}
	event := audit.Event{Action: audit.ClusterProtection, Cluster: c.Name, Details: audit.Details{
		TargetID: &c.ID, Value: strings.Join(protected, ", "), PreviousValue: strings.Join(c.ProtectedNamespaces, ", "),
	}}
	event.Sensitivity.Widens = slices.ContainsFunc(c.ProtectedNamespaces, func(entry string) bool {
		return !scope.Protects(protected, entry)
	})
	return audit.Record(ctx, tx, by, now, event)
}

func relabel(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, c Cluster, labels map[string]string, existed bool,
) error {
	encoded, _ := json.Marshal(labels) // strings always encode
	if err := clustersql.New(tx).SetLabels(ctx, c.ID, encoded); err != nil {
		return err
	}
	gains, err := rule.GainsByLabels(ctx, tx, by.ID, c.ID, c.Labels, labels)
	if err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action: audit.ClusterLabels, Cluster: c.Name, Sensitivity: audit.Sensitivity{Widens: existed},
		Details: audit.Details{
			TargetID: &c.ID, Value: scope.WriteLabels(labels), PreviousValue: scope.WriteLabels(c.Labels), SelfGranted: gains,
		},
	})
}
