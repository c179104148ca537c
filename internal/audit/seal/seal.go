// Package seal chains each workspace's audit events under a signature, gives them out in that order, and checks them.
package seal

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// batch is the most events under one seal.
const batch = 2000

var errBusy = errors.New("another replica is sealing it")

// Service keeps the chains.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring
	Now  func() time.Time
	// Tally is given the events of each new seal, in its transaction. A request that was answered late comes twice.
	Tally func(context.Context, pgx.Tx, []audit.Event) error
}

// lockTimeout is how long to wait for another replica that is sealing the same workspace, as PostgreSQL writes it.
type lockTimeout string

const (
	skipIfBusy  lockTimeout = "1ms"
	waitBriefly lockTimeout = "500ms"
	waitForTurn lockTimeout = "10s" // by then, a replica that froze has lost its lock
)

// SealAll seals what waits in every workspace. They take turns, so that one with a backlog holds up no other, and one
// that another replica is sealing is left to it.
func (s *Service) SealAll(ctx context.Context) error {
	for {
		waiting, failed := sealsql.New(s.DB).Waiting(ctx)
		again := false
		for _, tenantID := range waiting {
			more, err := s.sealBatch(ctx, tenantID, skipIfBusy)
			if !errors.Is(err, errBusy) {
				again, failed = again || more && err == nil, errors.Join(failed, err)
			}
		}
		if !again {
			return failed
		}
	}
}

// CatchUp adds one seal to a workspace's chain if events wait, so that a reader sees what has just happened. A chain
// that is damaged or busy must not close the page that revokes a grant, so failures are left for SealAll to report.
func (s *Service) CatchUp(ctx context.Context, tenantID uuid.UUID) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if waits, _ := sealsql.New(s.DB).HasWaiting(ctx, tenantID); waits {
		_, _ = s.sealBatch(ctx, tenantID, waitBriefly)
	}
}

func (s *Service) sealBatch(ctx context.Context, tenantID uuid.UUID, wait lockTimeout) (more bool, err error) {
	err = s.extend(ctx, tenantID, wait, func(tx pgx.Tx, h *head, next *sealsql.InsertParams) (_ bool, err error) {
		var taken []audit.Unsealed
		taken, more, err = audit.TakeUnsealed(ctx, tx, tenantID, batch)
		if err != nil || len(taken) == 0 {
			return false, err
		}
		events := make([]audit.Event, len(taken))
		for i, e := range taken {
			next.EventIds, next.Digests = append(next.EventIds, e.ID), appendEntry(next.Digests, e)
			if e.At.After(h.latest) {
				h.latest = e.At
			}
			events[i], _ = audit.FromRow(*e.Row) // one that cannot be read is sealed as it is, and holds up no other
		}
		return true, s.Tally(ctx, tx, events)
	})
	return more, err
}

// extend adds a seal with what fill puts in it, unless fill reports that it has nothing and the retentions are as
// they were.
func (s *Service) extend(
	ctx context.Context, tenantID uuid.UUID, wait lockTimeout,
	fill func(pgx.Tx, *head, *sealsql.InsertParams) (bool, error),
) error {
	// Not DB.Tx: this changes nobody's access, and runs too often to wake the gateway's cache.
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		q := sealsql.New(tx)
		k, h, err := s.lock(ctx, q, tenantID, wait)
		if err != nil {
			return fmt.Errorf("seal the audit of the workspace %s: %w", tenantID, err)
		}
		changed, err := s.followSettings(ctx, q, tenantID, &h)
		if err != nil {
			return err
		}
		next := sealsql.InsertParams{TenantID: tenantID, Previous: h.hash, EventIds: []uuid.UUID{}, Digests: []byte{}}
		if filled, err := fill(tx, &h, &next); err != nil || !filled && !changed {
			return err
		}
		h.number, h.size, h.sealedAt = h.number+1, h.size+int64(len(next.EventIds)), s.Now().Truncate(time.Second)
		h.hash, next.Number, next.Size = link(h.hash, next.EventIds, next.Digests), h.number, h.size
		next.Note, err = k.sign(h)
		if err != nil {
			return err
		}
		return q.Insert(ctx, next)
	})
}

// lock locks a chain and reads its head. It fails on a head that the key did not sign, which it must not adopt.
func (s *Service) lock(
	ctx context.Context, q *sealsql.Queries, tenantID uuid.UUID, wait lockTimeout,
) (k key, h head, err error) {
	if err := q.SetLockTimeout(ctx, string(wait)); err != nil {
		return k, h, err
	}
	signer, err := q.Lock(ctx, tenantID)
	if postgres.IsLockRefused(err) {
		return k, h, errBusy
	}
	if err == nil {
		err = q.SetLockTimeout(ctx, string(waitForTurn))
	}
	if err == nil && signer == nil {
		signer, err = newKey(s.Keys, tenantID)
		if err == nil {
			err = q.SetSigner(ctx, tenantID, signer)
		}
	}
	if err == nil {
		k, err = openKey(s.Keys, tenantID, signer)
	}
	if err != nil {
		return k, h, err
	}
	last, err := q.Last(ctx, tenantID)
	if postgres.IsMissing(err) {
		return k, head{hash: []byte{}}, nil
	} else if err == nil {
		h, err = k.open(last.Note)
	}
	return k, h, err
}

// pages gives a chain's seals in order from a number on, in pages of about so many entries.
func pages(
	ctx context.Context, q *sealsql.Queries, tenantID uuid.UUID, from, entries int64,
) iter.Seq2[[]sealsql.AuditSeal, error] {
	return func(yield func([]sealsql.AuditSeal, error) bool) {
		for {
			page, err := q.From(ctx, tenantID, from, entries)
			if err == nil && len(page) == 0 || !yield(page, err) || err != nil {
				return
			}
			from = page[len(page)-1].Number + 1
		}
	}
}
