// Package alert lists and sends the alerts that the audit's table of sensitive acts raises. Alerts of one kind by one
// actor are one entry in the bell, and those that are waiting together leave in one message.
package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/alert/alertsql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Kept is how long an alert is listed. Those of emergencies stay for good, as part of their receipts.
const Kept = 90 * input.Day

// Service lists the alerts and sends them.
type Service struct {
	DB   *postgres.DB
	Mail *mail.Service
}

// Alert is one thing that was done.
type Alert struct {
	ID    uuid.UUID       `json:"id"`
	Kind  audit.AlertKind `json:"kind" enum:"self_grant,permanent_cluster_admin,new_admin,admin_removed,admin_credential,factors_reset,namespace_unprotected,foreign_binding,safeguard_off,destination_changed,sign_on_changed,schedule_set,schedule_failing,emergency"`
	Event audit.Event     `json:"event" doc:"What happened, in the form that the audit has"`
	Count int             `json:"count" doc:"In the bell: how many alerts of this kind and actor it is the latest of"`
	Open  bool            `json:"open" doc:"The caller has not marked it as seen or, for an emergency, it is not signed off"`
}

func read(row alertsql.BellRow) (Alert, error) {
	a := Alert{ID: row.ID, Kind: audit.AlertKind(row.Kind), Count: int(row.Count), Open: true}
	if err := json.Unmarshal(row.Event, &a.Event); err != nil {
		return a, fmt.Errorf("read the alert %s: %w", row.ID, err)
	}
	return a, nil
}

func readAll(rows []alertsql.BellRow, err error) ([]Alert, error) {
	alerts := make([]Alert, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		alerts[i], err = read(rows[i])
	}
	return alerts, err
}

// Bell gives an admin the emergencies that are not signed off, then the alerts that they have not marked as seen.
func Bell(ctx context.Context, db postgres.Querier, by actor.Actor) ([]Alert, error) {
	if !by.IsAdmin() {
		return []Alert{}, nil
	}
	return readAll(alertsql.New(db).Bell(ctx, by.ID, by.TenantID))
}

// List gives admins and auditors the workspace's alerts, newest first.
func (s *Service) List(ctx context.Context, by actor.Actor, page paging.Request) (found paging.Page[Alert], err error) {
	if err := by.MayReadAll(); err != nil {
		return found, err
	}
	params := alertsql.ListParams{TenantID: by.TenantID, AccountID: by.ID, Fetch: page.Fetch()}
	params.Before, params.BeforeID, err = page.Before()
	if err != nil {
		return found, err
	}
	rows, err := alertsql.New(s.DB).List(ctx, params)
	found = paging.Cut(page, rows, func(row alertsql.ListRow) Alert {
		a, readErr := read(alertsql.BellRow{ID: row.ID, Kind: row.Kind, Event: row.Event, Count: 1})
		a.Open = row.Open
		err = errors.Join(err, readErr)
		return a
	}, func(a Alert) string { return paging.TimeKey(a.Event.At, a.ID) })
	return found, err
}

// MarkSeen takes the alerts up to a moment out of an admin's own bell. Emergencies stay until they are signed off.
func (s *Service) MarkSeen(ctx context.Context, by actor.Actor, until time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return audit.MarkAlertsSeen(ctx, s.DB, by.ID, until)
}

// Purge deletes the alerts that are older than Kept.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return audit.PurgeAlerts(ctx, db, now.Add(-Kept))
}
