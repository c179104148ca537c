package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// AlertKind is why the admins are told of an event. Each has a title, alert.kind.<kind>, in package locales.
type AlertKind string

// The kinds of alert.
const (
	AlertSelfGrant       AlertKind = "self_grant"
	AlertPermanentAdmin  AlertKind = "permanent_cluster_admin"
	AlertNewAdmin        AlertKind = "new_admin"
	AlertAdminRemoved    AlertKind = "admin_removed"
	AlertAdminCredential AlertKind = "admin_credential"
	AlertFactorsReset    AlertKind = "factors_reset"
	AlertUnprotected     AlertKind = "namespace_unprotected"
	AlertSafeguard       AlertKind = "safeguard_off"
	AlertDestination     AlertKind = "destination_changed"
	AlertSignOn          AlertKind = "sign_on_changed"
	AlertForeignBinding  AlertKind = "foreign_binding"
	AlertSchedule        AlertKind = "schedule_set"
	AlertScheduleFailing AlertKind = "schedule_failing"
	AlertEmergency       AlertKind = "emergency"
)

// raiseAlert only inserts, so it waits for nobody. Package alert lists and sends what it stores.
func raiseAlert(ctx context.Context, db postgres.Querier, kind AlertKind, event Event) error {
	encoded, err := json.Marshal(event)
	if err != nil {
		return fmt.Errorf("encode the alert about %s: %w", event.Action, err)
	}
	row := auditsql.RaiseAlertParams{
		ID: event.ID, TenantID: event.TenantID, At: event.At, Kind: string(kind), Actor: event.Actor, Event: encoded,
		Aware: []uuid.UUID{orNil(event.ActorID)}, UntilSeen: kind != AlertEmergency,
	}
	switch kind {
	case AlertNewAdmin, AlertFactorsReset:
		row.Aware = append(row.Aware, orNil(event.AccountID))
	case AlertAdminRemoved: // they may have been the only other admin
		row.FormerAdmin = orNil(event.AccountID)
	default:
	}
	return auditsql.New(db).RaiseAlert(ctx, row)
}

// MarkAlertsSeen takes the alerts up to a moment out of one account's bell.
func MarkAlertsSeen(ctx context.Context, db postgres.Querier, accountID uuid.UUID, until time.Time) error {
	return auditsql.New(db).MarkAlertsSeen(ctx, accountID, until)
}

// GatherAlerts puts an alert that has not been sent, and the earlier ones of its kind and actor, in one bulletin, which
// takes its id. It reports false if that alert is in a bulletin already.
func GatherAlerts(ctx context.Context, db postgres.Querier, now time.Time, latestID uuid.UUID) (bool, error) {
	gathered, err := auditsql.New(db).GatherAlerts(ctx, now, latestID)
	return gathered > 0, err
}

// PurgeAlerts deletes the alerts before a moment, except those of emergencies.
func PurgeAlerts(ctx context.Context, db postgres.Querier, before time.Time) error {
	return auditsql.New(db).PurgeAlerts(ctx, before)
}
