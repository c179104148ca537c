package gateway

import (
	"net/http"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// excludeProtected narrows a list or a watch of all Secrets to those that a restricted role may read, so that `helm
// list -A` works under one. It gives the namespaces that it has left out.
func (g *Gateway) excludeProtected(caller Caller, r *http.Request) (*http.Request, []string) {
	state, refusal := g.lookUp(r.Context(), caller)
	if refusal != nil {
		return r, nil // it is refused next
	}
	var excluded []string
	for _, grant := range state.grants {
		switch {
		case !grant.Live(state.now):
		case grant.Need().Restricted():
			excluded = scope.Excludable(grant.Protected)
		case grant.Scope == input.WholeCluster:
			return r, nil
		}
	}
	if len(excluded) == 0 {
		return r, nil
	}
	// The caller's own selector comes last, where a trailing backslash cannot swallow one of these terms.
	terms := paging.Map(excluded, func(name string) string { return "metadata.namespace!=" + name })
	query := r.URL.Query()
	if own := query.Get("fieldSelector"); own != "" {
		terms = append(terms, own)
	}
	query.Set("fieldSelector", strings.Join(terms, ","))
	narrowed := r.Clone(r.Context())
	narrowed.URL.RawQuery = query.Encode()
	return narrowed, excluded
}

// Withholds reports whether a call that the cluster's access review allows would be refused all the same, because the
// role that allows it only views in protected namespaces.
func (g *Gateway) Withholds(x *Exchange, what authorizationv1.ResourceAttributes) bool {
	q, caller := Request{Request: upstream.RequestFromReview(what)}, x.caller
	if len(x.stateAtOpen.grants) > 0 {
		q.Excluded = scope.Excludable(x.stateAtOpen.grants[0].Protected)
	}
	caller.request = q.Request
	state, refusal := g.lookUp(x.ctx, caller)
	return refusal == nil && !state.has(x.stateAtOpen.groups) && !g.allowed(x.ctx, time.Now().Add(forecastLimit), state, q)
}
