package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	maxConnectors = 1000 // of one cluster
	welcomeWithin = 5 * time.Second
)

var errUnknownToken = fault.New(fault.Unauthenticated, "connector.unknown_token")

// Caller is a connector that has shown a live token.
type Caller struct {
	tunnel.Connector
	clusterID uuid.UUID
	hash      []byte
	first     bool // the token has not connected before
}

// Authenticate finds the cluster of a connector's token. Anyone may call it. An unknown token is Unauthenticated.
func (s *Service) Authenticate(ctx context.Context, token string) (Caller, error) {
	hash := secret.Hash(token)
	row, err := clustersql.New(s.DB).ByToken(ctx, hash)
	if postgres.IsMissing(err) {
		err = errUnknownToken
	}
	return Caller{clusterID: row.ID, hash: hash, first: row.First}, err
}

// RejectConnector notes on the cluster's page why a connector cannot be used.
func (s *Service) RejectConnector(ctx context.Context, caller Caller, why error) error {
	return s.noteRefusal(ctx, caller, fault.New(fault.Invalid, "connector.refused",
		fault.Args{Detail: input.Clip(why.Error(), 400)}), "")
}

func (s *Service) noteRefusal(ctx context.Context, caller Caller, why *fault.Error, offered string) error {
	stored, err := json.Marshal(why)
	if err != nil {
		return fmt.Errorf("write why a connector was refused: %w", err)
	}
	return clustersql.New(s.DB).SetRefusal(ctx, caller.clusterID, stored, offered)
}

// Admit checks the cluster through a new link, and puts the link in service. A token that connects for the first time
// takes the place of the cluster's old token or credential. A fault says why the connector is refused, in words that
// may be sent to it.
func (s *Service) Admit(ctx context.Context, now time.Time, caller Caller, link *tunnel.Link) error {
	conn := upstream.Through(link.Transport())
	found := identify(ctx, conn, caller.clusterID, "")
	if found.problem == "" && caller.first {
		found = found.withRights(ctx, conn, caller.clusterID, caller.Ceiling)
	}
	if found.problem != "" {
		why := found.problem.Fault(ViaConnector, "", found.detail)
		return errors.Join(why, s.noteRefusal(ctx, caller, why, ""))
	}
	var stale bool
	err := s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		stale, err = s.enter(ctx, tx, now, caller, link, found)
		return err
	})
	if why, refused := errors.AsType[*fault.Error](err); refused && why.Field != "" {
		offered := ""
		if why.Field == RebuiltField {
			offered = found.fingerprint
		}
		// The fault names grants and other clusters, which are for the admins alone.
		return errors.Join(fault.New(fault.Invalid, "connector.other_cluster"), s.noteRefusal(ctx, caller, why, offered))
	} else if err != nil {
		return err
	}
	s.Connectors.Hub.Hold(caller.clusterID, link)
	welcome := sync.OnceValue(func() error { return link.Welcome(ctx) })
	if stale {
		// A connector is ready once the bindings are in place, but it would not wait for thousands of them.
		defer time.AfterFunc(welcomeWithin, func() { _ = welcome() }).Stop() // the error is returned below
		err = s.Sync(ctx, caller.clusterID, now)
	}
	return errors.Join(err, welcome())
}

// enter reports whether what is stored about the cluster is now out of date.
func (s *Service) enter(
	ctx context.Context, tx pgx.Tx, now time.Time, caller Caller, link *tunnel.Link, found health,
) (stale bool, err error) {
	q, id := clustersql.New(tx), caller.clusterID
	row, err := q.LockByToken(ctx, caller.hash) // again, since the token may have been replaced during the check
	if postgres.IsMissing(err) {
		return false, errUnknownToken
	} else if err != nil {
		return false, err
	}
	if err := (successor{fingerprint: found.fingerprint}).mayTakeOver(ctx, q, now, id); err != nil {
		return false, err
	}
	if row.First {
		if err := errors.Join(q.Promote(ctx, id, found.fingerprint), tunnel.DisconnectAll(ctx, tx, id),
			audit.Record(ctx, tx, actor.System(row.TenantID), now, audit.Event{
				Action: audit.ClusterConnect, Cluster: row.Name, Details: audit.Details{TargetID: &id, Value: caller.Address},
			})); err != nil {
			return false, err
		}
	}
	present, err := tunnel.Present(ctx, tx, id)
	if err != nil {
		return false, err
	} else if len(present[id]) >= maxConnectors {
		return false, fault.New(fault.Throttled, "connector.too_many", fault.Args{Count: maxConnectors})
	}
	known, err := ceiling.Read(row.Ceiling)
	if err != nil {
		return false, err
	}
	stale = row.First || row.Problem != "" || !bytes.Equal(known.JSON(), caller.Ceiling.JSON())
	return stale, errors.Join(q.ClearRefusal(ctx, id), s.Connectors.Hub.Register(ctx, tx, id, link, caller.Connector))
}

// followCeiling stores what all of a cluster's connectors allow, and returns it. With none, the last one stands.
func (s *Service) followCeiling(
	ctx context.Context, now time.Time, id uuid.UUID, row clustersql.ForSyncRow,
) (ceiling.Ceiling, error) {
	present, err := tunnel.Present(ctx, s.DB, id)
	if err != nil || len(present[id]) == 0 {
		known, readErr := ceiling.Read(row.Ceiling)
		return known, errors.Join(err, readErr)
	}
	var lowest ceiling.Ceiling
	for _, c := range present[id] {
		lowest = lowest.Within(c.Ceiling)
	}
	return lowest, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if changed, err := clustersql.New(tx).SetCeiling(ctx, id, lowest.JSON()); err != nil || changed == 0 {
			return err
		}
		return audit.Record(ctx, tx, actor.System(row.TenantID), now, audit.Event{
			Action: audit.ClusterCeiling, Cluster: row.Name, Details: audit.Details{TargetID: &id, Value: lowest.String()},
		})
	})
}
