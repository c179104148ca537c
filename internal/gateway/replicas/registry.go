package replicas

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/gateway/replicas/replicassql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// entry is a replica's row.
type entry struct {
	id            uuid.UUID
	address       string
	grace, silent time.Duration
	knows         []uuid.UUID
}

// registry is the table of replicas. The simulation has one of its own.
type registry interface {
	insert(ctx context.Context, own entry) error
	renew(ctx context.Context, id uuid.UUID, knows []uuid.UUID) (present bool, err error)
	list(ctx context.Context) ([]entry, error)
	evict(ctx context.Context, silent time.Duration) error
	delete(ctx context.Context, id uuid.UUID) error
}

type table struct{ queries *replicassql.Queries }

func (t table) insert(ctx context.Context, own entry) error {
	return t.queries.Insert(ctx, own.id, own.address, own.grace.Milliseconds())
}

func (t table) renew(ctx context.Context, id uuid.UUID, knows []uuid.UUID) (bool, error) {
	renewed, err := t.queries.Renew(ctx, id, knows)
	return renewed > 0, err
}

func (t table) list(ctx context.Context) (entries []entry, err error) {
	rows, err := t.queries.List(ctx)
	for _, row := range rows {
		entries = append(entries, entry{
			id: row.ID, address: row.Address, knows: row.Knows,
			grace: time.Duration(row.GraceMs) * time.Millisecond, silent: time.Duration(row.SilentMs) * time.Millisecond,
		})
	}
	return entries, err
}

func (t table) evict(ctx context.Context, silent time.Duration) error {
	return t.queries.Evict(ctx, silent.Seconds())
}

func (t table) delete(ctx context.Context, id uuid.UUID) error { return t.queries.Delete(ctx, id) }

// BeforeCommit is the database's commit hook. It refuses a change of access until this replica has joined, and keeps it
// for the others to ask about.
func (r *Replica) BeforeCommit(ctx context.Context, tx pgx.Tx) (finished func(), err error) {
	changes, err := accesscache.ChangesIn(ctx, tx)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	return r.allowCommit(ctx, changes, func(id uuid.UUID) (bool, error) {
		_, err := replicassql.New(tx).Hold(ctx, id)
		if postgres.IsMissing(err) {
			return false, nil
		}
		return err == nil, err
	})
}
