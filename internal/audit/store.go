package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Record stamps and stores the events of a change. Pass the transaction that makes the change, so that both happen or
// neither does. A sensitive act fails here if its actor must prove who they are first, and otherwise raises its alert.
func Record(ctx context.Context, tx postgres.Querier, by actor.Actor, now time.Time, events ...Event) error {
	events = paging.Map(events, func(e Event) Event { return Stamp(by, now, e) })
	for _, event := range events {
		guard := safeguardsOf(event)
		if guard.Reauthenticate {
			if err := by.RequireRecentAuth(now); err != nil {
				return err
			}
		}
		if guard.Alert != "" {
			if err := raiseAlert(ctx, tx, guard.Alert, event); err != nil {
				return err
			}
		}
	}
	return Store(ctx, tx, events...)
}

// Store is the one way into the audit. It takes events that are already stamped. Storing a cluster request again adds
// its answer.
func Store(ctx context.Context, db postgres.Querier, events ...Event) error {
	var columns auditsql.StoreParams
	lists := grantLists{}
	for _, e := range events {
		listID, err := lists.takeFrom(ctx, db, &e)
		if err != nil {
			return err
		}
		details, err := json.Marshal(e.Details)
		if err != nil {
			return fmt.Errorf("encode the audit event %s: %w", e.Action, err)
		}
		columns.Ids = append(columns.Ids, e.ID)
		columns.TenantIds = append(columns.TenantIds, e.TenantID)
		columns.Ats = append(columns.Ats, e.At)
		columns.Actions = append(columns.Actions, string(e.Action))
		columns.ActorIds = append(columns.ActorIds, orNil(e.ActorID))
		columns.Actors = append(columns.Actors, e.Actor)
		columns.Addresses = append(columns.Addresses, e.Address)
		columns.TokenIds = append(columns.TokenIds, orNil(e.TokenID))
		columns.AccountIds = append(columns.AccountIds, orNil(e.AccountID))
		columns.Clusters = append(columns.Clusters, e.Cluster)
		columns.Statuses = append(columns.Statuses, int32(e.Status))
		columns.GrantListIds = append(columns.GrantListIds, listID)
		columns.Details = append(columns.Details, details)
	}
	return auditsql.New(db).Store(ctx, columns)
}

func orNil(id *uuid.UUID) uuid.UUID {
	if id == nil {
		return uuid.Nil
	}
	return *id
}
