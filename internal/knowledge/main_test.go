package knowledge_test

import (
	"bytes"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// world is a service whose jobs are queued but not run, and whose clock the test moves.
type world struct {
	*knowledge.Service
	t     *testing.T
	admin actor.Actor
	now   time.Time
	log   *bytes.Buffer
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	db, err := postgres.Open(t.Context(), pgtest.New(t))
	check(t, err)
	t.Cleanup(db.Close)
	keys, err := secret.ParseKey(secret.NewKey())
	check(t, err)
	jobs, err := river.NewClient(riverpgxv5.New(db.Pool), &river.Config{})
	check(t, err)
	w := &world{t: t, now: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC), log: &bytes.Buffer{}}
	w.Service = &knowledge.Service{DB: db, Keys: keys, Jobs: jobs, Log: slog.New(slog.NewTextHandler(w.log, nil))}
	w.admin = w.workspace()
	return w
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) workspace() actor.Actor {
	id := uuid.New()
	_, err := w.DB.Exec(w.t.Context(), `INSERT INTO tenants (id, slug, name, created_at) VALUES ($1, $2, 'Test', $3)`,
		id, id.String(), w.now)
	check(w.t, err)
	return actor.Operator(id)
}

// replica shares nothing with w but the database.
func (w *world) replica() *world {
	other := *w
	other.Service = &knowledge.Service{DB: w.DB, Keys: w.Keys, Jobs: w.Jobs, Log: w.Log, Embeddings: w.Embeddings}
	return &other
}

func (w *world) tryPut(path, text string) error {
	_, _, err := w.Put(w.t.Context(), w.admin, w.now, path, strings.NewReader(text))
	return err
}

func (w *world) put(path, text string) {
	w.t.Helper()
	check(w.t, w.tryPut(path, text))
}

// finds checks which files a query finds, in any order.
func (w *world) finds(query string, want ...string) []knowledge.Result {
	w.t.Helper()
	results, err := w.Search(w.t.Context(), w.now, w.admin.TenantID, query, knowledge.MaxTopK)
	check(w.t, err)
	var got []string
	for _, result := range results {
		got = append(got, result.SourceFile)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.t.Fatalf("%q finds %v, want %v", query, got, want)
	}
	return results
}

func (w *world) refused(err error, kind fault.Kind, message string) {
	w.t.Helper()
	if !fault.Is(err, kind) || fault.All(err)[0].Message != message {
		w.t.Errorf("got %v, want %d %s", err, kind, message)
	}
}
