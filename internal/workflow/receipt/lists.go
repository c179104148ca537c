package receipt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/receipt/receiptsql"
)

func (r *Receipt) list(ctx context.Context, q *receiptsql.Queries, whose receiptsql.ListedParams) error {
	r.Changes, r.SecretsRead, r.Shells, r.Outlives = []Call{}, []Call{}, []Call{}, []Call{}
	if err := r.addKinds(ctx, q, whose, change, lasting, secret, shell); err != nil {
		return err
	}
	slices.SortStableFunc(r.Changes, func(a, b Call) int { return a.At.Compare(b.At) })
	r.Outlives = oncePerObject(r.Outlives)
	return r.describeShells(ctx, q)
}

func (r *Receipt) addKinds(
	ctx context.Context, q *receiptsql.Queries, whose receiptsql.ListedParams, kinds ...kind,
) error {
	for _, k := range kinds {
		whose.Kind, whose.Fetch = string(k), MaxListed+1
		rows, err := q.Listed(ctx, whose)
		if err != nil {
			return err
		} else if len(rows) > MaxListed {
			rows, r.Truncated = rows[1:], true
		}
		for _, row := range rows {
			e, err := audit.FromRow(audit.Row(row.AuditRow))
			if err != nil {
				return err
			}
			r.add(k, e, row.Shared, row.Deleted)
		}
	}
	return nil
}

func (r *Receipt) add(k kind, e audit.Event, shared, deleted bool) {
	c := Call{
		At: e.At, Verb: verbOf(e), APIGroup: e.APIGroup, Resource: e.Resource, Subresource: e.Subresource,
		Namespace: e.Namespace, Name: e.Name, Cluster: e.Cluster, Account: e.Actor, Agent: e.Agent, EventID: e.ID,
		Shared: shared, Uncertain: e.Status == 0 || e.Status >= http.StatusBadRequest, Command: e.Command,
		Undo: e.Purpose == audit.Undo, AccountID: *cmp.Or(e.ActorID, &uuid.Nil), writes: !reads(e),
	}
	switch k {
	case secret:
		r.SecretsRead = append(r.SecretsRead, c)
	case shell:
		r.Shells = append(r.Shells, c)
	default:
		r.Changes = append(r.Changes, c)
	}
	// A certificate works on without its request, and a binding while it waits for a finalizer.
	if risk := riskOf(e); !deleted || risk == Certificate || risk == Binding {
		r.addOutliving(c, risk)
	}
}

// SameObject reports that two calls were about one thing.
func (c Call) SameObject(o Call) bool {
	return c.Name == o.Name && c.Namespace == o.Namespace && c.Resource == o.Resource && c.APIGroup == o.APIGroup &&
		c.Cluster == o.Cluster
}

func (r *Receipt) describeShells(ctx context.Context, q *receiptsql.Queries) error {
	ends, err := q.ShellEnds(ctx, paging.Map(r.Shells, func(c Call) uuid.UUID { return c.EventID }))
	for i, end := range ends {
		var ended audit.Details
		if end.Ended != nil {
			err = errors.Join(err, json.Unmarshal(end.Ended, &ended))
		}
		r.Shells[i].Duration, r.Shells[i].ExitCode = ended.Duration, ended.ExitCode
		if end.Recorded {
			r.Shells[i].RecordingID = &r.Shells[i].EventID
		}
	}
	return err
}
