package binding

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// ensureTimeout is how long a person waits for a cluster. The repair job finishes what is left.
const ensureTimeout = 4 * time.Second

// Service makes, repairs and prunes bindings. Its callers have already decided who may.
type Service struct {
	DB    *postgres.DB
	Conns *upstream.Pool

	workers syncWorkers
	roles   sync.Map // of seenRole, by roleKey
}

// Ensure puts one binding in place and records how that went. Call it after the grant has committed.
// Trouble in the cluster is a State; the error is the database's.
func (s *Service) Ensure(ctx context.Context, clusterID uuid.UUID, need Need) (State, error) {
	cluster, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return State{}, err
	}
	brief, cancel := context.WithTimeout(ctx, ensureTimeout)
	defer cancel()
	state := State{Problem: AboveCeiling}
	if cluster.fits(need) {
		state, _ = place(brief, conn, need.object(clusterID))
	}
	return state, s.save(ctx, cluster, need, state, nil)
}

func place(ctx context.Context, conn *upstream.Conn, want object) (state State, changed bool) {
	changed, err := apply(ctx, conn, want)
	if err != nil {
		return failed(err), changed
	}
	// The API server accepts a binding to a ClusterRole that does not exist.
	role, err := clusterRole(ctx, conn, want.RoleRef.Name)
	if apierrors.IsNotFound(err) {
		return State{Problem: NoClusterRole, Detail: want.RoleRef.Name}, changed
	}
	if err != nil {
		return failed(err), changed
	}
	if changed {
		awaitAuthorizer(ctx, conn, want, role)
	}
	return State{}, changed
}

func apply(ctx context.Context, conn *upstream.Conn, want object) (changed bool, err error) {
	have, err := upstream.Get[object](ctx, conn, pathOf(want))
	switch {
	case apierrors.IsNotFound(err):
	case err != nil:
		return false, err
	case matches(have, want):
		return false, nil
	case have.RoleRef == want.RoleRef:
		want.ResourceVersion = have.ResourceVersion
		_, err := upstream.Send(ctx, conn, http.MethodPut, pathOf(want), nil, want)
		return true, err
	default: // roleRef cannot be changed in place
		if err := conn.Delete(ctx, pathOf(want)); err != nil {
			return false, err
		}
	}
	_, err = upstream.Send(ctx, conn, http.MethodPost, collectionOf(want), nil, want)
	if apierrors.IsAlreadyExists(err) {
		err = nil // another grant or replica made it first
	}
	return true, err
}

func matches(have, want object) bool {
	return have.RoleRef == want.RoleRef && slices.Equal(have.Subjects, want.Subjects) &&
		have.Labels[ClusterLabel] == want.Labels[ClusterLabel]
}

// awaitAuthorizer gives RBAC's cache a moment to learn of a new binding, so that a script's first
// call after a grant is not refused. Giving up costs nothing but that.
func awaitAuthorizer(ctx context.Context, conn *upstream.Conn, bound object, role rbacv1.ClusterRole) {
	i := slices.IndexFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return len(rule.Resources) > 0 && len(rule.APIGroups) > 0 && len(rule.Verbs) > 0 && len(rule.ResourceNames) == 0
	})
	if i < 0 {
		return
	}
	as := &upstream.Identity{User: probeUser, Groups: []string{bound.Subjects[0].Name}}
	question := authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
		Namespace: bound.Namespace, Verb: role.Rules[i].Verbs[0], Group: role.Rules[i].APIGroups[0],
		Resource: role.Rules[i].Resources[0],
	}}
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Second, true, func(ctx context.Context) (bool, error) {
		return conn.Allows(ctx, as, question)
	})
}

// targetCluster is a cluster as this package needs it.
type targetCluster struct {
	bindingsql.ClusterRow
	limit ceiling.Ceiling
}

func (c targetCluster) fits(need Need) bool { return CheckCeiling(c.limit, need) == nil }

// CheckCeiling says why a need is above a ceiling. A list may have patterns that match denied namespaces, which it then
// leaves out, but may not name one.
func CheckCeiling(limit ceiling.Ceiling, need Need) error {
	if !scope.IsList(need.Namespace) {
		return limit.Check(need.ClusterRole, need.Namespace)
	}
	for _, name := range scope.Names(need.Namespace) {
		if err := limit.Check(need.ClusterRole, name); err != nil {
			return err
		}
	}
	return ceiling.Ceiling{Roles: limit.Roles}.Check(need.ClusterRole, need.Namespace)
}

func (s *Service) open(
	ctx context.Context, clusterID uuid.UUID,
) (cluster targetCluster, conn *upstream.Conn, err error) {
	cluster.ClusterRow, err = bindingsql.New(s.DB).Cluster(ctx, clusterID)
	if err != nil {
		return cluster, nil, err
	}
	cluster.limit, err = ceiling.Read(cluster.Ceiling)
	if err != nil {
		return cluster, nil, err
	}
	conn, err = s.Conns.Conn(ctx, clusterID, cluster.CredentialVersion)
	return cluster, conn, err
}

func (s *Service) save(ctx context.Context, cluster targetCluster, need Need, state State, reached []string) error {
	return bindingsql.New(s.DB).SaveState(ctx, bindingsql.SaveStateParams{
		TenantID: cluster.TenantID, ClusterID: cluster.ID, RoleID: need.RoleID, Namespace: need.Namespace,
		Problem: string(state.Problem), Detail: state.Detail, Reached: append([]string{}, reached...),
	})
}
