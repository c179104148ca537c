package knowledge_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/fault"
)

func TestEveryReplicaSeesAWriteAtOnce(t *testing.T) {
	w := newWorld(t)
	other := w.replica()
	other.finds("walrus")
	w.put("a.md", "walrus")
	w.put("b.md", "walrus")
	other.finds("walrus", "a.md", "b.md")

	w.put("a.md", "heron")
	other.finds("walrus", "b.md")

	// A deletion and an addition together leave the count as it was.
	check(t, w.Delete(t.Context(), w.admin, w.now, "b.md"))
	w.put("c.md", "heron")
	other.finds("walrus")
	if got, want := other.finds("heron", "a.md", "c.md"), w.replica().finds("heron", "a.md", "c.md"); got[0] != want[0] {
		t.Errorf("a replica that caught up gives %+v, and a new one %+v", got[0], want[0])
	}

	other.admin = w.workspace()
	other.finds("heron")
	w.refused(other.Delete(t.Context(), other.admin, w.now, "a.md"), fault.NotFound, "fault.not_found")
}

func TestAddingADocumentDoesNotReadTheOthersAgain(t *testing.T) {
	w := newWorld(t)
	w.put("old.md", "walrus")
	w.finds("walrus", "old.md")
	// Only an index that was rebuilt could know of this.
	_, err := w.DB.Exec(t.Context(), `UPDATE passages SET text = 'heron'`)
	check(t, err)
	w.put("new.md", "heron")
	w.finds("heron", "new.md")
	w.replica().finds("heron", "new.md", "old.md")
}

func TestConcurrentWritersAndReadersLoseNothing(t *testing.T) {
	w := newWorld(t)
	reader := w.replica()
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		writers.Go(func() {
			for version := range 10 {
				word := fmt.Sprintf("%s%d", name, version)
				err := w.tryPut(name+".md", "walrus "+word)
				results, searchErr := reader.Search(t.Context(), w.now, w.admin.TenantID, word, 5)
				if err != nil || searchErr != nil || len(results) != 1 || results[0].Text != "walrus "+word {
					t.Errorf("%s: %+v, %v, %v", word, results, err, searchErr)
				}
			}
		})
	}
	writers.Wait()
	reader.finds("walrus", "a.md", "b.md", "c.md", "d.md")
}

func TestARefusedFileLeavesTheStoredVersion(t *testing.T) {
	w := newWorld(t)
	w.put("a.md", "walrus")
	w.refused(w.tryPut("a.md", "contrase\xf1a"), fault.Invalid, "knowledge.refused.encoding")
	w.refused(w.tryPut("a.md", ""), fault.Invalid, "knowledge.refused.empty")
	_, err := w.DB.Exec(t.Context(), `UPDATE knowledge_generations SET passages = 1000000`)
	check(t, err)
	w.refused(w.tryPut("a.md", "# One\n\nheron\n\n# Two\n\nheron"), fault.TooLarge, "knowledge.full")
	w.finds("walrus heron", "a.md")
	w.finds("heron")
}

func TestPaths(t *testing.T) {
	for given, want := range map[string]string{
		` /db\guía.md `: "db/guía.md", "db/gui\u0301a.md": "db/guía.md", "./100% a+b.md": "100% a+b.md",
		"": "", ".": "", "../a.md": "", "a/../b.md": "", "a//b.md": "", "a\x00.md": "",
		"a\u202edm.exe": "", "\xff.md": "", strings.Repeat("a", 501): "",
	} {
		if got, err := knowledge.CleanPath(given); got != want || (err == nil) != (want != "") {
			t.Errorf("CleanPath(%q) = %q, %v", given, got, err)
		}
	}
}

// PostgreSQL ends a transaction that stays silent, and a replica sends nothing while it indexes a document.
func TestADocumentThatTakesLongToIndexIsFound(t *testing.T) {
	w := newWorld(t)
	w.put("long.txt", strings.Repeat("Restart the pod when its disk is full.\n", 50_000)+"walrus")
	config := w.DB.Pool.Config()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '1ms'`)
		return err
	}
	impatient, err := pgxpool.NewWithConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(impatient.Close)
	db := *w.DB
	db.Pool = impatient
	other := w.replica()
	other.DB = &db
	other.finds("walrus", "long.txt")
}
