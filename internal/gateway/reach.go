package gateway

import (
	"context"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

// probes is how many of a role's namespaces are asked about before the role is taken not to allow something.
const probes = 3

// Reach is who a caller is, and the namespaces that their live grants name or match.
type Reach struct {
	Actor        actor.Actor
	Namespaces   []string // sorted
	WholeCluster bool     // one of the grants is on the whole cluster, which adds no namespace

	state  callerState
	byRole map[string][]string
}

// Reach looks a caller up, and asks the cluster nothing. It fails with a *Refusal.
func (g *Gateway) Reach(ctx context.Context, caller Caller) (Reach, error) {
	state, refusal := g.lookUp(ctx, caller)
	if refusal == nil {
		refusal = state.blocked()
	}
	if refusal != nil {
		return Reach{}, refusal
	}
	reach := Reach{Actor: state.Actor, state: state, byRole: map[string][]string{}}
	for _, grant := range state.grants {
		if !grant.Live(state.now) {
			continue
		} else if grant.Scope == input.WholeCluster {
			reach.WholeCluster = true
			continue
		}
		names := grant.Reached
		if !scope.IsList(grant.Scope) {
			names = []string{grant.Scope}
		}
		for _, name := range names {
			if !scope.Protects(grant.Protected, name) || grant.Reaches(name) {
				reach.byRole[grant.ClusterRole] = append(reach.byRole[grant.ClusterRole], name)
				reach.Namespaces = append(reach.Namespaces, name)
			}
		}
	}
	reach.Namespaces = slices.Compact(slices.Sorted(slices.Values(reach.Namespaces)))
	return reach, nil
}

// Allowing narrows a Reach to the namespaces in which the caller has a role that allows something. It asks the cluster
// once for each role, as the caller, so that a list across namespaces does not fill the audit with refusals.
func (g *Gateway) Allowing(ctx context.Context, reach Reach, what authorizationv1.ResourceAttributes) (names []string) {
	state := reach.state
	for _, namespaces := range reach.byRole {
		if slices.ContainsFunc(namespaces[:min(len(namespaces), probes)], func(name string) bool {
			what.Namespace = name
			q := Request{Request: upstream.RequestFromReview(what)}
			return g.allowed(ctx, time.Now().Add(forecastLimit), state, q)
		}) {
			names = append(names, namespaces...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
