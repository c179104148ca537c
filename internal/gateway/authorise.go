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
func (p callerState) admit(q Request) *Refusal {
	if refusal := p.blocked(); refusal != nil {
		return refusal
	}
	switch {
	case !p.token.ExpiresAt.IsZero() && !p.now.Before(p.token.ExpiresAt):
		return &Refusal{Reason: TokenExpired, Cluster: p.Cluster.Name, At: p.token.ExpiresAt}
	case q.Ambiguous:
		return p.refuse(AmbiguousPath)
	case q.Discovery():
		// kubectl prints a refusal in one line only if its discovery worked.
		return nil
	case len(p.groups) == 0:
		return p.noGrantRefusal(q)
	case q.impersonates:
		return p.refuse(Impersonation)
	case q.UnknownUpgrade():
		return p.refuse(UnknownUpgrade)
	case q.MintsToken() && !p.mayMintToken(q):
		return p.refuse(MintsToken)
	}
	return nil
}

// blocked says what ends open streams too, whatever the grants. A token's expiry does not.
func (p callerState) blocked() *Refusal {
	switch {
	case p.Disabled:
		return p.refuse(AccountDisabled)
	case p.Cluster.Deleted:
		return p.refuse(ClusterDeleted)
	case p.Cluster.Withheld:
		return p.refuse(ClusterWithheld)
	case p.token.Revoked:
		return p.refuse(TokenRevoked)
	case p.token.SignedOut:
		return p.refuse(SignedOut)
	case p.Confirmation.Lapsed(p.now):
		return &Refusal{Reason: Unconfirmed, Cluster: p.Cluster.Name, At: p.Confirmation.End}
	}
	return nil
}

func (p callerState) mayMintToken(q Request) bool {
	return slices.ContainsFunc(p.grants, func(g accesscache.Grant) bool {
		return g.Live(p.now) && g.Applies(q.Request) && g.Need().MintsTokens()
	})
}

// noGrantRefusal names the grant that stopped last, preferring one whose scope holds the request. Failing that, it
// names the one that is about to begin.
func (p callerState) noGrantRefusal(q Request) *Refusal {
	refusal, inScope := p.refuse(NoGrant), false
	for _, g := range p.grants {
		reaches := g.Reaches(q.Namespace)
		if !g.Over(p.now) || g.Cancelled() || (inScope && !reaches) ||
			(inScope == reaches && g.StoppedAt().Before(refusal.At)) {
			continue
		}
		refusal.Reason, refusal.Grant, refusal.At, inScope = GrantEnded, g.Grant, g.StoppedAt(), reaches
		if g.Revoked() {
			refusal.Reason = GrantRevoked
		}
	}
	for _, g := range p.grants {
		if !g.Over(p.now) && !g.Live(p.now) && (refusal.Reason != NotYet || g.Begins().Before(refusal.At)) &&
			g.Reaches(q.Namespace) && len(p.groups) == 0 && !inScope {
			refusal.Reason, refusal.Grant, refusal.At = NotYet, g.Grant, g.Begins()
		}
	}
	return refusal
}

func (p callerState) refuse(reason Reason) *Refusal {
	return &Refusal{Reason: reason, Cluster: p.Cluster.Name}
}
