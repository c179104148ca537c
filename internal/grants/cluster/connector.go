package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Connection is how Curfew reaches a cluster.
type Connection string

// The kinds of connection.
const (
	Direct       Connection = "direct"
	ViaConnector Connection = "connector"
)

// Connectors is what the Service needs for clusters that dial in.
type Connectors struct {
	Hub        *tunnel.Hub
	GatewayURL string
	GatewayCA  []byte
	Image      string // the one to suggest, if the operator has named one
}

// CreateForConnector adds a cluster that waits for its connector, and returns the connector's ticket this once.
// Admins only. A name in use is a Conflict.
func (s *Service) CreateForConnector(
	ctx context.Context, by actor.Actor, now time.Time, draft Draft,
) (made Cluster, ticket connector.Ticket, err error) {
	if err := by.MayManage(); err != nil {
		return made, ticket, err
	}
	name, err := input.Label("name", draft.Name)
	err = errors.Join(err, draft.Check())
	if draft.Kubeconfig != "" {
		err = errors.Join(err, refuse("connector.or_kubeconfig"))
	}
	if err != nil {
		return made, ticket, err
	}
	id := uuid.New()
	err = s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		q := clustersql.New(tx)
		if err := insert(ctx, tx, by, now, id, name, draft.Marks); err != nil {
			return err
		}
		if err := q.AwaitConnector(ctx, id); err != nil {
			return err
		}
		ticket, err = s.issueTicket(ctx, q, by, id)
		if err != nil {
			return err
		}
		made, err = get(ctx, tx, by.TenantID, id)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.ClusterCreate, Cluster: name, Details: audit.Details{TargetID: &id, Value: string(ViaConnector)},
		})
	})
	return made, ticket, err
}

// NewTicket makes a connector token for a cluster of either kind. Admins only. The cluster's present token or
// credential works until the new one connects. An earlier token that never connected stops working now.
func (s *Service) NewTicket(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID,
) (ticket connector.Ticket, err error) {
	err = s.change(ctx, by, now, id, audit.ClusterConnectorToken, func(tx pgx.Tx) (err error) {
		ticket, err = s.issueTicket(ctx, clustersql.New(tx), by, id)
		return err
	})
	return ticket, err
}

func (s *Service) issueTicket(
	ctx context.Context, q *clustersql.Queries, by actor.Actor, id uuid.UUID,
) (connector.Ticket, error) {
	token, hash := tunnel.Owner{Workspace: by.TenantSlug, ClusterID: id}.NewToken()
	return connector.Ticket{URL: s.Connectors.GatewayURL, Token: token, CA: string(s.Connectors.GatewayCA)},
		q.SetNextToken(ctx, id, hash)
}

// ConfirmRebuilt lets in the connector that was last refused for standing in an unknown cluster, and drops those of
// the old one. Admins only. It is a Conflict if no such connector has called.
func (s *Service) ConfirmRebuilt(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.change(ctx, by, now, id, audit.ClusterRebuilt, func(tx pgx.Tx) error {
		if taken, err := clustersql.New(tx).TakeOfferedFingerprint(ctx, id); err != nil {
			return err
		} else if taken == 0 {
			return fault.New(fault.Conflict, "connector.none_offered")
		}
		return tunnel.DisconnectAll(ctx, tx, id)
	})
}

// change makes and audits an admin's change to a cluster that is not deleted.
func (s *Service) change(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, action audit.Action, apply func(pgx.Tx) error,
) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		row, err := clustersql.New(tx).Lock(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		} else if row.DeletedAt != nil {
			return fault.ErrNotFound
		}
		if err := apply(tx); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: action, Cluster: row.Name, Details: audit.Details{TargetID: &id},
		})
	})
}

// readRefusal takes a fault as it is stored, so that each reader sees it in their own language.
func readRefusal(stored []byte) (refusal *fault.Error, err error) {
	if stored != nil {
		if err := json.Unmarshal(stored, &refusal); err != nil {
			return nil, fmt.Errorf("read why a connector was refused: %w", err)
		}
	}
	return refusal, nil
}
