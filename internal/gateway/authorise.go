package gateway

import (
	"context"
	"slices"

	"github.com/curfew/curfew/internal/gateway/accesscache"
)

// authorise looks twice before it refuses: the grant may just have been made on another replica.
// The callerState has no holdings when the refusal is that the caller could not be looked up.
func (g *Gateway) authorise(ctx context.Context, caller Caller, q Request) (callerState, *Refusal) {
	caller.request = q.Request
	state, refusal := g.lookUp(ctx, caller)
	if refusal != nil || state.admit(q) == nil {
		return state, refusal
	}
	g.access.Refresh(ctx)
	state, refusal = g.lookUp(ctx, caller)
	if refusal != nil {
		return state, refusal
	}
	return state, state.admit(q)
}

// admit decides on a new request.
func (state callerState) admit(q Request) *Refusal {
	if refusal := state.blocked(); refusal != nil {
		return refusal
	}
	switch {
	case !state.token.ExpiresAt.IsZero() && !state.now.Before(state.token.ExpiresAt):
		return &Refusal{Reason: TokenExpired, Cluster: state.Cluster.Name, At: state.token.ExpiresAt}
	case q.Ambiguous:
		return state.refuse(AmbiguousPath)
	case q.Discovery():
		// kubectl prints a refusal in one line only if its discovery worked.
		return nil
	case len(state.groups) == 0:
		return state.noGrantRefusal(q)
	case q.impersonates:
		return state.refuse(Impersonation)
	case q.UnknownUpgrade():
		return state.refuse(UnknownUpgrade)
	case q.MintsToken() && !state.mayMintToken(q):
		return state.refuse(MintsToken)
	}
	return nil
}

// blocked says what ends open streams too, whatever the grants. A token's expiry does not.
func (state callerState) blocked() *Refusal {
	switch {
	case state.Disabled:
		return state.refuse(AccountDisabled)
	case state.Cluster.Deleted:
		return state.refuse(ClusterDeleted)
	case state.Cluster.Withheld:
		return state.refuse(ClusterWithheld)
	case state.token.Revoked:
		return state.refuse(TokenRevoked)
	case state.token.SignedOut:
		return state.refuse(SignedOut)
	case state.Confirmation.Lapsed(state.now):
		return &Refusal{Reason: Unconfirmed, Cluster: state.Cluster.Name, At: state.Confirmation.End}
	}
	return nil
}

func (state callerState) mayMintToken(q Request) bool {
	return slices.ContainsFunc(state.grants, func(g accesscache.Grant) bool {
		return g.Live(state.now) && g.Applies(q.Request) && g.Need().MintsTokens()
	})
}

// noGrantRefusal names the grant that stopped last, preferring one whose scope holds the request. Failing that, it
// names the one that is about to begin.
func (state callerState) noGrantRefusal(q Request) *Refusal {
	refusal, inScope := state.refuse(NoGrant), false
	for _, g := range state.grants {
		reaches := g.Reaches(q.Namespace)
		if !g.Over(state.now) || g.Cancelled() || (inScope && !reaches) ||
			(inScope == reaches && g.StoppedAt().Before(refusal.At)) {
			continue
		}
		refusal.Reason, refusal.Grant, refusal.At, inScope = GrantEnded, g.Grant, g.StoppedAt(), reaches
		if g.Revoked() {
			refusal.Reason = GrantRevoked
		}
	}
	for _, g := range state.grants {
		if !g.Over(state.now) && !g.Live(state.now) && (refusal.Reason != NotYet || g.Begins().Before(refusal.At)) &&
			g.Reaches(q.Namespace) && len(state.groups) == 0 && !inScope {
			refusal.Reason, refusal.Grant, refusal.At = NotYet, g.Grant, g.Begins()
		}
	}
	return refusal
}

func (state callerState) refuse(reason Reason) *Refusal {
	return &Refusal{Reason: reason, Cluster: state.Cluster.Name}
}
