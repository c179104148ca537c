package postgres_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func open(t *testing.T, url string) *postgres.DB {
	db := world.Must(postgres.Open(t.Context(), url))
	t.Cleanup(db.Close)
	world.Must(db.Exec(t.Context(), "CREATE TABLE counter AS SELECT 0 AS n"))
	return db
}

func TestOneWorkspacesSlowReadsLeaveConnectionsForItsChangesAndForOthers(t *testing.T) {
	t.Parallel()
	db, busy := open(t, pgtest.NewEmpty(t)), uuid.New()
	slow, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for range 40 {
		readers.Go(func() {
			_ = db.Tx(postgres.WithConnQuota(slow, busy, uuid.New(), false), func(pgx.Tx) error {
				<-slow.Done()
				return nil
			})
		})
	}
	harness.Eventually(t, "the reads to take their share", func() bool { return db.Pool.Stat().AcquiredConns() >= 6 })
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for range 20 { // more than any share, so each connection must have been given back
		world.Must(db.Exec(postgres.WithConnQuota(ctx, busy, uuid.Nil, true), "SELECT 1"))
		world.Must(db.Exec(postgres.WithConnQuota(ctx, uuid.Nil, uuid.Nil, false), "SELECT 1"))
	}
	world.Equal(t, "connections that the reads hold", db.Pool.Stat().AcquiredConns(), 6)
}

func TestLongWorkYieldsToATransactionThatWaitsForIt(t *testing.T) {
	t.Parallel()
	db := open(t, pgtest.NewEmpty(t))
	var other sync.WaitGroup
	err := db.InYieldingTx(t.Context(), func(ctx context.Context) error {
		_, err := db.Exec(ctx, "UPDATE counter SET n = n + 100")
		other.Go(func() { world.Must(db.Exec(t.Context(), "UPDATE counter SET n = n + 1")) })
		for began := time.Now(); err == nil && time.Since(began) < time.Minute; {
			_, err = db.Exec(ctx, "SELECT pg_sleep(0.01)")
		}
		return err
	})
	other.Wait()
	var count int
	err = errors.Join(err, db.QueryRow(t.Context(), "SELECT n FROM counter").Scan(&count))
	if !errors.Is(err, postgres.ErrYielded) || count != 1 {
		t.Errorf("the counter is %d after %v", count, err)
	}
}

func TestLongWorkIsPlannedForTheRowsThatItHasAdded(t *testing.T) {
	t.Parallel()
	db := open(t, pgtest.NewEmpty(t))
	var known int
	err := db.InYieldingTx(t.Context(), func(ctx context.Context) error {
		world.Must(db.Exec(ctx, "INSERT INTO counter SELECT generate_series(1, 5000) FROM pg_sleep(0.2)"))
		return db.QueryRow(ctx, "SELECT reltuples::integer FROM pg_class WHERE relname = 'counter'").Scan(&known)
	})
	if err != nil || known < 5000 {
		t.Errorf("the planner knows of %d rows: %v", known, err)
	}
}

func TestATransactionThatGoesSilentLosesItsLocks(t *testing.T) {
	t.Parallel()
	var waiters sync.WaitGroup
	for _, url := range []string{
		pgtest.NewEmpty(t), pgtest.BehindPooler(t, pgtest.NewEmpty(t), harness.FreeAddress(t)),
	} {
		db := open(t, url)
		waiters.Go(func() {
			err := db.Tx(t.Context(), func(frozen pgx.Tx) error {
				world.Must(frozen.Exec(t.Context(), "UPDATE counter SET n = 1"))
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				if _, err := db.Exec(ctx, "UPDATE counter SET n = 2"); err != nil {
					t.Errorf("the lock was kept: %v", err)
				}
				return nil
			})
			world.Equal(t, "the silent one fails as an outage does", postgres.IsUnavailable(err), true)
		})
	}
	waiters.Wait()
}
