package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// Caller is an account on a cluster. Whoever builds one by hand has authenticated the account.
type Caller struct {
	AccountID, ClusterID uuid.UUID
	Address              string
	// Only, when set, narrows the call to some of the account's grants.
	Only func(grantID uuid.UUID) bool
	// Through is the agent that calls for the account, if one does.
	Through audit.Through
	// Nested marks a part of a call that already has one of the account's slots. Whoever sets it bounds the parts.
	Nested bool

	request upstream.Request       // the one that is being authorised
	token   *accesscache.TokenHash // checked again for each request and while it lasts
}

// Identify finds whose kubeconfig token this is, and the workspace and cluster that it is for. It does
// not say that the token still works: Open does. It fails with a *Refusal.
func (g *Gateway) Identify(ctx context.Context, bearer string) (caller Caller, workspace, cluster string, err error) {
	if bearer == "" {
		return caller, "", "", &Refusal{Reason: NoToken}
	}
	hash := sha256.Sum256([]byte(bearer))
	token, err := g.access.Token(ctx, hash)
	if err != nil {
		return caller, "", "", lookupRefusal(err)
	}
	holdings, err := g.access.Holdings(ctx, g.now(), token.AccountID, token.ClusterID)
	if err != nil {
		return caller, "", "", lookupRefusal(err)
	}
	caller = Caller{AccountID: token.AccountID, ClusterID: token.ClusterID, token: &hash}
	return caller, holdings.Actor.TenantSlug, holdings.Cluster.Name, nil
}

// callerState is what a caller has at one moment.
type callerState struct {
	*accesscache.Holdings
	now    time.Time
	token  accesscache.Token   // zero for a caller without one
	grants []accesscache.Grant // the caller's part of the holdings
	groups []string            // of the live ones, sorted
}

func (g *Gateway) lookUp(ctx context.Context, caller Caller) (state callerState, refusal *Refusal) {
	if caller.token != nil {
		token, err := g.access.Token(ctx, *caller.token)
		if err != nil {
			return state, lookupRefusal(err)
		}
		state.token = *token
	}
	var err error
	state.Holdings, err = g.access.Holdings(ctx, g.now(), caller.AccountID, caller.ClusterID)
	if err != nil {
		return state, lookupRefusal(err)
	}
	state.now, state.grants = g.now(), state.Grants
	if caller.Only != nil {
		state.grants = slices.DeleteFunc(slices.Clone(state.grants),
			func(g accesscache.Grant) bool { return !caller.Only(g.ID) })
	}
	for _, grant := range state.grants {
		if grant.Live(state.now) {
			state.groups = append(state.groups, grant.GroupFor(caller.request))
		}
	}
	slices.Sort(state.groups)
	state.groups = slices.Compact(state.groups)
	return state, nil
}

func lookupRefusal(err error) *Refusal {
	if errors.Is(err, accesscache.ErrUnknown) {
		return &Refusal{Reason: UnknownToken}
	}
	return &Refusal{Reason: NoDatabase, Cause: err}
}

// Grants gives the caller's grants, live and lately stopped, for the notice rules. It fails with a *Refusal.
func (g *Gateway) Grants(ctx context.Context, caller Caller) ([]notice.Grant, error) {
	state, refusal := g.lookUp(ctx, caller)
	if refusal != nil {
		return nil, refusal
	}
	return state.forNotices(), nil
}

func (state callerState) forNotices() []notice.Grant {
	grants := make([]notice.Grant, len(state.grants))
	for i, grant := range state.grants {
		grants[i] = grant.Grant
	}
	return grants
}

func (state callerState) liveGrantIDs() (ids []uuid.UUID) {
	for _, grant := range state.grants {
		if grant.Live(state.now) {
			ids = append(ids, grant.ID)
		}
	}
	return ids
}
