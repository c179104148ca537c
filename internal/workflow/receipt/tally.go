package receipt

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/receipt/receiptsql"
)

type scopes map[uuid.UUID]receiptsql.ScopesRow

// under gives the grants that could have allowed a call: those that were live, less any whose scope or role rules it
// out. If that leaves none, as for most refusals, it could have been meant for any of them.
func (s scopes) under(e audit.Event) []uuid.UUID {
	narrow := func(ids []uuid.UUID, rulesOut func(receiptsql.ScopesRow) bool) []uuid.UUID {
		if left := slices.DeleteFunc(slices.Clone(ids), func(id uuid.UUID) bool { return rulesOut(s[id]) }); len(left) > 0 {
			return left
		}
		return ids
	}
	if len(e.Grants) == 1 {
		return e.Grants
	}
	inScope := narrow(e.Grants, func(g receiptsql.ScopesRow) bool {
		return !scope.Reaches(g.Namespace, e.Namespace, nil)
	})
	return narrow(inScope, func(g receiptsql.ScopesRow) bool {
		return g.ClusterRole == binding.View && (kindOf(e) != unlisted || e.Action == audit.ShellEnd)
	})
}

type holding struct{ grantID, accountID uuid.UUID }

// Tally files newly sealed events under their grants, and adds them to the grants' sums.
func Tally(ctx context.Context, tx pgx.Tx, events []audit.Event) error {
	q, known := receiptsql.New(tx), scopes{}
	for _, e := range events {
		for _, id := range e.Grants {
			known[id] = receiptsql.ScopesRow{}
		}
	}
	rows, err := q.Scopes(ctx, slices.Collect(maps.Keys(known)))
	if err != nil {
		return err
	}
	for _, row := range rows {
		known[row.ID] = row
	}
	var links receiptsql.LinkParams
	sums := map[holding]*Use{}
	for _, e := range events {
		if e.Action == audit.KubeRequest && e.Reason == audit.Joined {
			continue // its parts say what was read, and under which grant
		}
		var grants []uuid.UUID
		if strings.HasPrefix(string(e.Action), "grant.") && e.TargetID != nil {
			grants = []uuid.UUID{*e.TargetID}
		} else if e.Resource != "" && !isReview(e) || e.Action == audit.ShellEnd { // not discovery, which needs no grant
			grants = known.under(e)
		}
		for i, id := range grants {
			if slices.Contains(grants[:i], id) { // held in two ways at once
				continue
			}
			h := holding{id, *cmp.Or(e.ActorID, &uuid.Nil)}
			links.GrantIds, links.AccountIds = append(links.GrantIds, id), append(links.AccountIds, h.accountID)
			links.Ats, links.EventIds = append(links.Ats, e.At), append(links.EventIds, e.ID)
			links.Kinds, links.Shareds = append(links.Kinds, string(kindOf(e))), append(links.Shareds, len(grants) > 1)
			if e.Action == audit.KubeRequest {
				sums[h] = cmp.Or(sums[h], &Use{})
				sums[h].add(e, len(grants) > 1)
			}
		}
	}
	if len(links.GrantIds) == 0 {
		return nil
	} else if err := q.Link(ctx, links); err != nil {
		return err
	}
	var counts receiptsql.CountParams
	for h, u := range sums {
		counts.GrantIds, counts.AccountIds = append(counts.GrantIds, h.grantID), append(counts.AccountIds, h.accountID)
		counts.Reads, counts.Refused = append(counts.Reads, u.Reads), append(counts.Refused, u.Refused)
		counts.Shared, counts.ByAgents = append(counts.Shared, u.Shared), append(counts.ByAgents, u.ByAgents)
		counts.LastUsed = append(counts.LastUsed, *cmp.Or(u.LastUsedAt, &counts.Never))
	}
	return q.Count(ctx, counts)
}

// add counts a call once, which is when it has its answer.
func (u *Use) add(e audit.Event, shared bool) {
	if !e.Refused() && (u.LastUsedAt == nil || e.At.After(*u.LastUsedAt)) {
		u.LastUsedAt = &e.At
	}
	calls := int64(max(e.Count, 1))
	switch {
	case e.Purpose == audit.Housekeeping:
		return
	case e.Refused():
		u.Refused += calls
	case e.Status != 0 && reads(e) && !e.DryRun && !isCurfews(e):
		u.Reads += calls
	default:
		return
	}
	if shared {
		u.Shared += calls
	}
	if e.Agent != "" {
		u.ByAgents += calls
	}
}

// Purge forgets which grants a workspace's events came under, for those older than a time. The sums stay.
func Purge(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, before time.Time) error {
	return receiptsql.New(db).Purge(ctx, tenantID, before)
}
