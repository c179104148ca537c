package cluster

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

const (
	expiryWarning = 7 * input.Day
	returnShown   = time.Hour
)

// AlertKind is why a cluster is in the bell. Each has a message, cluster.alert.<name>.
type AlertKind string

// The kinds of alert.
const (
	Expiring AlertKind = "expiring" // its credential ends within a week, or has ended
	Down     AlertKind = "unreachable"
	Back     AlertKind = "reachable"
)

// Alert is news of a cluster for the admins' bells.
type Alert struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	Kind AlertKind `json:"kind" enum:"expiring,unreachable,reachable"`
	At   time.Time `json:"at" doc:"When it happens or happened"`
}

// Alerts gives an admin the clusters that need a look, and anyone else none.
func (s *Service) Alerts(ctx context.Context, by actor.Actor, now time.Time) ([]Alert, error) {
	if !by.IsAdmin() {
		return []Alert{}, nil
	}
	rows, err := clustersql.New(s.DB).Alerts(ctx, by.TenantID, now.Add(expiryWarning), now.Add(-returnShown))
	return paging.Map(rows, func(row clustersql.AlertsRow) Alert {
		return Alert{ID: row.ID, Name: row.Name, Kind: AlertKind(row.Kind), At: row.At}
	}), err
}
