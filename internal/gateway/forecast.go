package gateway

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/grants/notice"
)

const (
	// forecastLimit is generous, because a forecast holds nothing up.
	forecastLimit = 10 * time.Second
	// answerLife bounds how long a forecast misses a change in RBAC, such as a new grant's binding.
	answerLife = 15 * time.Second
)

// ClosingGrants yields the grant whose end would close a stream, or the zero Grant if none would. It does so every
// second and at each change of access, until the exchange is over. It yields nothing while the workspace has
// notices in shells turned off, the cluster does not answer, or the stream is about to be cut.
func (g *Gateway) ClosingGrants(x *Exchange) iter.Seq[notice.Grant] {
	return func(yield func(notice.Grant) bool) {
		changed := make(chan struct{}, 1)
		defer g.access.Watch(x.stateAtOpen.Actor.TenantID, x.caller.AccountID, func() { accesscache.Wake(changed) })()
		tick := time.NewTicker(recheckInterval)
		defer tick.Stop()
		f := forecast{gateway: g, exchange: x, answers: map[string]answer{}}
		for {
			if state, refusal := g.lookUp(x.ctx, x.caller); refusal == nil && state.ShellNotices && state.blocked() == nil {
				if closing, known := f.closing(state); known && !yield(closing) {
					return
				}
			}
			select {
			case <-x.ctx.Done():
				return
			case <-changed:
			case <-tick.C:
			}
		}
	}
}

// forecast asks in advance what the guard will ask at each end.
type forecast struct {
	gateway  *Gateway
	exchange *Exchange
	answers  map[string]answer // by set of groups
	failed   bool
}

type answer struct {
	yes bool
	at  time.Time
}

func (f *forecast) closing(state callerState) (closing notice.Grant, known bool) {
	f.failed = false
	left := slices.DeleteFunc(slices.Clone(state.grants), func(g accesscache.Grant) bool { return !g.Live(state.now) })
	left = withSuccessors(left, state)
	if !f.allows(state, left) {
		return closing, false
	}
	ending := slices.DeleteFunc(slices.Clone(left), accesscache.Grant.Permanent)
	// Of two that end together the one that started first goes last, and so is the one named.
	slices.SortStableFunc(ending, func(a, b accesscache.Grant) int {
		if a.End.Equal(b.End) {
			return b.Start.Compare(a.Start)
		}
		return a.End.Compare(b.End)
	})
	for _, next := range ending {
		left = slices.DeleteFunc(left, func(g accesscache.Grant) bool { return g.ID == next.ID })
		if !f.allows(state, left) {
			return next.Grant, !f.failed
		}
	}
	return closing, true
}

// withSuccessors puts in a live grant's place the scheduled one that takes its access over without a gap.
func withSuccessors(live []accesscache.Grant, state callerState) []accesscache.Grant {
	for i, g := range live {
		for _, next := range state.grants {
			if next.Group == g.Group && !next.Live(state.now) && next.CarriesOn(live[i].Term, state.now) {
				live[i] = next
			}
		}
	}
	return live
}

func (f *forecast) allows(state callerState, grants []accesscache.Grant) bool {
	q := f.exchange.Request
	state.groups = nil
	for _, g := range grants {
		state.groups = append(state.groups, g.GroupFor(q.Request))
	}
	if !slices.ContainsFunc(grants, func(g accesscache.Grant) bool { return g.Applies(q.Request) }) {
		return false
	} else if state.has(f.exchange.stateAtOpen.groups) {
		return true
	}
	slices.Sort(state.groups)
	key := strings.Join(slices.Compact(slices.Clone(state.groups)), " ")
	if state.now.Sub(f.answers[key].at) >= answerLife {
		yes, err := f.gateway.askCluster(f.exchange.ctx, time.Now().Add(forecastLimit), state, q)
		if err != nil {
			f.failed = true
			return false
		}
		f.answers[key] = answer{yes, state.now}
	}
	return f.answers[key].yes
}
