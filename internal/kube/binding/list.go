package binding

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
)

// atOnce is how many of a list's bindings are made at the same time.
const atOnce = 8

type namespace = metav1.PartialObjectMetadata

func listNamespaces(ctx context.Context, conn *upstream.Conn) ([]namespace, error) {
	return upstream.List[namespace](ctx, conn, "/api/v1/namespaces")
}

// admits reports whether a list is to have its binding in a namespace.
func (c targetCluster) admits(list Need, name string) bool {
	return name != "" && scope.Reaches(list.Namespace, name, c.Protected) && c.limit.Check(list.ClusterRole, name) == nil
}

// targets gives the namespaces that are to have a list's binding. A credential that may not list namespaces still
// serves those that are named or were found before.
func (c targetCluster) targets(
	row bindingsql.NeedsRow, existing func() ([]namespace, error),
) (names []string, trouble State) {
	all, err := existing()
	if err != nil {
		names = slices.Concat(scope.Names(row.Namespace), row.Reached)
		if scope.HasPattern(row.Namespace) {
			trouble = failed(err)
		}
	}
	for _, found := range all {
		// Nothing can be made in a namespace that is being deleted.
		if found.DeletionTimestamp == nil || slices.Contains(row.Reached, found.Name) {
			names = append(names, found.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !c.admits(needOf(row), name) })
	return slices.Compact(slices.Sorted(slices.Values(names))), trouble
}

// repairList makes the bindings that a list lacks, and records where it now reaches.
func (s *Service) repairList(
	ctx context.Context, conn *upstream.Conn, cluster targetCluster, row bindingsql.NeedsRow, kept map[string]object,
	existing func() ([]namespace, error), now time.Time,
) (err error) {
	need, key := needOf(row), listKey(row.Namespace)
	names, state := cluster.targets(row, existing)
	made, failures := make([]*object, len(names)), make([]error, len(names))
	var makers errgroup.Group
	makers.SetLimit(atOnce)
	for i, name := range names {
		if want := need.member(cluster.ID, key, name); !matches(kept[pathOf(want)], want) {
			_, exists := kept[pathOf(want)]
			made[i] = &want
			makers.Go(func() error {
				failures[i] = put(ctx, conn, want, exists)
				return nil
			})
		}
	}
	_ = makers.Wait() // each has its place in failures
	var reached []string
	var newest *object
	for i, name := range names {
		if failures[i] != nil {
			gone := apierrors.HasStatusCause(failures[i], corev1.NamespaceTerminatingCause)
			if trouble := failed(failures[i]); !gone && trouble.Problem != NoNamespace {
				state = trouble
			}
			continue
		}
		reached, newest = append(reached, name), cmp.Or(made[i], newest)
		if made[i] != nil &&
			slices.Contains(row.Reached, name) {
			err = errors.Join(err, audit.Record(ctx, s.DB, actor.System(cluster.TenantID), now, audit.Event{
				Action: audit.BindingRepair, Cluster: cluster.Name,
				Details: audit.Details{Name: made[i].Name, Role: row.Role, Namespace: name},
			}))
		}
	}
	if state == (State{}) {
		state = cluster.listState(ctx, conn, need, len(reached), newest)
	}
	if state != stateOf(row) || !slices.Equal(reached, row.Reached) {
		err = errors.Join(err, s.save(ctx, cluster, need, state, reached))
	}
	return err
}

// put is apply in one call, for a binding that was not there a moment ago.
func put(ctx context.Context, conn *upstream.Conn, want object, exists bool) (err error) {
	if exists {
		_, err = apply(ctx, conn, want)
	} else {
		_, err = upstream.Send(ctx, conn, http.MethodPost, collectionOf(want),
			nil, want)
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
	}
	return err
}

// listState gives the state of a list whose bindings all could be made.
func (c targetCluster) listState(
	ctx context.Context, conn *upstream.Conn, list Need, reached int, newest *object,
) State {
	if reached == 0 && !c.fits(list) {
		return State{Problem: AboveCeiling}
	} else if reached == 0 {
		return State{Problem: NoNamespace}
	}
	role, err := clusterRole(ctx, conn, list.ClusterRole)
	if apierrors.IsNotFound(err) {
		return State{Problem: NoClusterRole, Detail: list.ClusterRole}
	} else if err != nil {
		return failed(err)
	}
	if newest != nil {
		awaitAuthorizer(ctx, conn, *newest, role)
	}
	return State{}
}
