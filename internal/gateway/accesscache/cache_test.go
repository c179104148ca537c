package accesscache

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// view is a running cache over one workspace with one cluster, which share an id.
type view struct {
	*Cache
	t  *testing.T
	id uuid.UUID
}

func newView(t *testing.T) view {
	db, err := postgres.Open(t.Context(), pgtest.New(t))
	must(t, err)
	v := view{New(db, slog.New(slog.DiscardHandler)), t, uuid.New()}
	var running sync.WaitGroup
	running.Go(func() { v.Run(t.Context()) })
	t.Cleanup(func() { running.Wait(); db.Close() })
	v.exec(`WITH workspace AS (INSERT INTO tenants (id, slug, name, created_at) VALUES ($1, 'acme', 'Acme', now()))
		INSERT INTO clusters (id, tenant_id, name, server, context, own_namespace, version,
		    unverified_tls, namespaces, checked_at, created_at)
		VALUES ($1, $1, 'prod', '', '', '', '', false, '{}', now(), now())`, v.id)
	return v
}

func (v view) exec(sql string, id uuid.UUID) {
	_, err := v.db.Exec(v.t.Context(), sql, id)
	must(v.t, err)
}

func (v view) newAccount() uuid.UUID {
	id := uuid.New()
	v.exec(`INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at)
		SELECT $1::uuid, id, 'bot', '', $1::uuid::text, 'member', now() FROM tenants`, id)
	return id
}

func (v view) holdings(account uuid.UUID) *Holdings {
	holdings, err := v.Holdings(v.t.Context(), time.Now(), account, v.id)
	must(v.t, err)
	return holdings
}

func (v view) catchUp() { v.awaitPoll(v.t.Context(), time.Minute) }

const disable = "UPDATE accounts SET disabled_at = now() WHERE id = $1"

func TestAChangeThatCommitsLateIsNotMissedAndOthersStayRemembered(t *testing.T) {
	v := newView(t)
	slow, quick, bystander := v.newAccount(), v.newAccount(), v.newAccount()
	tx, err := v.db.Pool.Begin(t.Context())
	must(t, err)
	defer tx.Rollback(context.Background()) //nolint:errcheck // committed by then, unless the test failed
	_, err = tx.Exec(t.Context(), disable, slow)
	must(t, err)
	v.exec(disable, quick)
	v.catchUp()
	changed := make(chan struct{}, 1)
	defer v.Watch(v.id, slow, func() { Wake(changed) })()
	remembered := v.holdings(bystander)
	if v.holdings(slow).Disabled || !v.holdings(quick).Disabled {
		t.Fatal("wrong before the commit")
	}

	must(t, tx.Commit(t.Context()))
	v.catchUp()
	if len(changed) != 1 || !v.holdings(slow).Disabled {
		t.Error("the late commit was missed")
	}
	if v.holdings(bystander) != remembered {
		t.Error("an account that did not change was read again")
	}
}

func TestALocalCommitHoldsAtOnce(t *testing.T) {
	v := newView(t)
	for range 30 {
		account := v.newAccount()
		v.holdings(account)
		must(t, v.db.Tx(t.Context(), func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), disable, account)
			return err
		}))
		if !v.holdings(account).Disabled {
			t.Fatal("the view is behind this replica's own commit")
		}
	}
}

func TestARowReadBeforeAChangeIsNotKept(t *testing.T) {
	v := newView(t)
	account := v.newAccount()
	v.catchUp()
	old := v.holdings(account)
	v.mu.RLock()
	era := v.generation
	v.mu.RUnlock()
	v.exec(disable, account)
	v.catchUp()
	v.keep(era, v.id, account, func(entry *accountEntry) { entry.holdings[v.id] = old })
	if !v.holdings(account).Disabled {
		t.Error("the old row came back")
	}
}

func TestMemoryIsBounded(t *testing.T) {
	v := newView(t)
	v.capacity = 5
	for i := range byte(20) {
		v.holdings(v.newAccount())
		if _, err := v.Token(t.Context(), TokenHash{i}); !errors.Is(err, ErrUnknown) {
			t.Fatal(err)
		}
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	if len(v.accounts) != 5 || len(v.tokens) != 0 {
		t.Errorf("%d accounts and %d tokens are remembered", len(v.accounts), len(v.tokens))
	}
}

func TestAChangeIsAnnouncedToThoseWhoListen(t *testing.T) {
	v := newView(t)
	account, heard := v.newAccount(), make(chan struct{}, 1)
	var listening sync.WaitGroup
	t.Cleanup(listening.Wait)
	listening.Go(func() { v.db.Listen(t.Context(), "access_changes", func() { Wake(heard) }) })
	for giveUp := time.Now().Add(time.Minute); len(heard) == 0; v.exec(disable, account) {
		if time.Now().After(giveUp) {
			t.Fatal("nothing was heard")
		}
	}
}

func TestAnExtensionForgetsOnlyWhatNoPollHasSeen(t *testing.T) {
	v := newView(t)
	changed := func(account uuid.UUID, end func(pgx.Tx, context.Context) error) []Change {
		tx, err := v.db.Pool.Begin(t.Context())
		must(t, err)
		t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
		_, err = tx.Exec(t.Context(), disable, account)
		must(t, err)
		changes, err := ChangesIn(t.Context(), tx)
		must(t, errors.Join(err, end(tx, t.Context())))
		return changes
	}
	seen, unseen := v.newAccount(), v.newAccount()
	stillOpen := changed(unseen, func(pgx.Tx, context.Context) error { return nil })
	committed := changed(seen, pgx.Tx.Commit)
	v.catchUp()
	v.holdings(seen)
	v.holdings(unseen)

	v.Extend(Extension{Changes: append(committed, stillOpen...)})
	v.mu.RLock()
	defer v.mu.RUnlock()
	if len(committed) != 1 || v.accounts[seen] == nil || v.accounts[unseen] != nil {
		t.Errorf("after %v and %v, the view remembers %v", committed, stillOpen, v.accounts)
	}
}
