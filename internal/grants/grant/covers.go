package grant

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// maxCovering is the most grants that Covering lists.
const maxCovering = 50

// Covers reports whether held gives all that wanted could ever give. It is the one place that says so. A cluster that
// wanted names is taken with the labels that it has now.
func (f Fleet) Covers(held, wanted Target) bool {
	clusters := scope.SelectorWithin(wanted.Selector, held.Selector)
	if wanted.Selector == "" {
		clusters = len(f.Of(wanted).Of(held)) > 0
	}
	if !clusters || !binding.Includes(held.ClusterRole, wanted.ClusterRole) {
		return false
	}
	if held.Restricted() && wanted.ClusterRole != binding.View && f.NamedProtected(wanted) != "" {
		return false
	}
	return scope.Within(wanted.Namespace, held.Namespace, f.Protected(wanted))
}

// Meets reports whether two targets could reach the same namespace of the same cluster, whatever their roles.
func (f Fleet) Meets(a, b Target) bool {
	clusters := len(f.Of(a).Of(b)) > 0
	if a.Selector != "" && b.Selector != "" {
		clusters = scope.SelectorsOverlap(a.Selector, b.Selector)
	}
	return clusters && scope.Overlap(a.Namespace, b.Namespace)
}

// NamedProtected gives a protected namespace that a target names, or "".
func (f Fleet) NamedProtected(target Target) string {
	protected := f.Protected(target)
	for _, name := range scope.Names(target.Namespace) {
		if scope.Protects(protected, name) {
			return name
		}
	}
	return ""
}

// Covering narrows some grants to those that cover a target, and that no ceiling keeps from working there.
func (f Fleet) Covering(grants []Grant, wanted Target) []Grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool {
		bound := g.Target().Need
		if bound.Namespace != input.WholeCluster {
			bound.Namespace = wanted.Namespace
		}
		forbids := func(c Labelled) bool { return binding.CheckCeiling(c.Ceiling, bound) != nil }
		return !f.Covers(g.Target(), wanted) || slices.ContainsFunc(f.Of(wanted), forbids)
	})
}

// LastOf follows some grants from a moment on for as long as they leave no gap, and gives the one with which access
// ends. It is nil if none gives access at that moment.
func LastOf(grants []Grant, from, now time.Time) (last *Grant) {
	for last == nil || last.EndsAt != nil {
		next := slices.IndexFunc(grants, func(g Grant) bool { return g.ForNotice().LiveAt(from, now) })
		if next < 0 {
			break
		}
		last = &grants[next]
		from = last.ForNotice().End
	}
	return last
}

// CoveringOwn lists the actor's live and scheduled grants that cover an access.
func (s *Service) CoveringOwn(ctx context.Context, by actor.Actor, now time.Time, access Access) ([]Grant, error) {
	wanted, err := Resolve(ctx, s.DB, by.TenantID, access)
	if err != nil {
		return nil, err
	}
	return HeldCovering(ctx, s.DB, by.TenantID, by.ID, now, wanted)
}

// HeldCovering is CoveringOwn for a caller that has decided who may.
func HeldCovering(
	ctx context.Context, db grantsql.DBTX, tenantID, accountID uuid.UUID, now time.Time, wanted Target,
) ([]Grant, error) {
	held, err := Holdings(ctx, db, tenantID, accountID, now, now)
	if err != nil {
		return nil, err
	}
	fleet, err := LoadFleet(ctx, db, tenantID)
	return fleet.Covering(held, wanted), err
}

// Covering lists the other grants that give a grant's holders the same access or more, now or when it starts, so that
// nobody takes a revoke for the end of that access. It is for a caller that has been let read the grant.
func (s *Service) Covering(ctx context.Context, now time.Time, tenantID, id uuid.UUID) ([]Grant, error) {
	g, err := load(ctx, s.DB, tenantID, id, now)
	if err != nil {
		return nil, err
	}
	at := now
	if g.waitsUntil != nil {
		at = latest(*g.waitsUntil, now)
	}
	rows, err := grantsql.New(s.DB).OfSameHolders(ctx, id, at)
	if err != nil {
		return nil, err
	}
	fleet, err := LoadFleet(ctx, s.DB, tenantID)
	if err != nil {
		return nil, err
	}
	others := paging.Map(rows, func(row grantsql.NamedGrant) Grant { return fromRow(row, now) })
	covering := fleet.Covering(others, g.Target())
	covering = covering[:min(len(covering), maxCovering)]
	return covering, locate(ctx, s.DB, covering)
}
