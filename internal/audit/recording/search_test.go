package recording_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestARecordingIsFoundByItsWordsWhichTheDatabaseNeverHolds(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	shells, ana := &recording.Service{DB: w.DB, Keys: w.Keys}, w.Person("ana", actor.Member)
	record := func(by actor.Actor, shown ...string) {
		w.Pass(time.Second)
		world.RecordShell(w.Ctx, shells, by, w.Now, shown...)
	}
	record(w.Admin, strings.Repeat("noise\r\n", 1500), "$ psql -h Pay", "\x1b[1mments-db-0\x1b[m\r\nDROP TABLE quokka\r\n")
	record(ana, "$ ping 10.0.3.7\r\nquokka\r\n")
	record(w.Workspace("other"), "quokka\r\n")
	search := func(by actor.Actor, words string) string {
		var found []string
		for page := (paging.Request{Limit: 1}); ; {
			got := world.Must(shells.Search(w.Ctx, by, w.Now, recording.Filter{}, words, page))
			for _, r := range got.Items {
				found = append(found, fmt.Sprint(r.Match.Line, " ", r.Match.Text))
			}
			page.Cursor = got.Next
			if page.Cursor == "" {
				return strings.Join(found, "; ")
			}
		}
	}
	for _, state := range []string{"not indexed", "indexed", "with a filter changed"} {
		for words, want := range map[string]string{
			" QUOKKA ": "1 quokka; 1501 DROP TABLE quokka", "payments-db": "1500 $ psql -h Payments-db-0",
			"psql drop table": "1501 DROP TABLE quokka", "10.0.3.7": "0 $ ping 10.0.3.7",
			"10.0.7.3": "", "quok": "", "psql ping": "",
		} {
			world.Equal(t, state+": "+words, search(w.Admin, words), want)
		}
		if state == "indexed" {
			world.Must(w.DB.Exec(w.Ctx, `UPDATE recording_words SET filter = set_byte(filter, 50, 255 - get_byte(filter, 50))`))
		}
		w.Do(shells.Index(w.Ctx))
	}
	before := len(w.Events(audit.RecordingSearch))
	world.Equal(t, "a member's own", search(ana, "quokka"), "1 quokka")
	world.Equal(t, "audited", len(w.Events(audit.RecordingSearch)), before+1)
	_, err := shells.Search(w.Ctx, ana, w.Now, recording.Filter{}, "-- *", paging.Request{})
	w.Refused(err, fault.Invalid)

	var filters int
	var stored string
	w.Do(w.DB.QueryRow(w.Ctx, `SELECT count(*), string_agg(encode(filter, 'escape'), '') ||
		(SELECT string_agg(e::text, '') FROM audit_events e) FROM recording_words`).Scan(&filters, &stored))
	world.Equal(t, "filters", filters, 3)
	world.Equal(t, "a word in the database", strings.Contains(strings.ToLower(stored), "quokka"), false)
}

// PostgreSQL ends a transaction that is silent for 8 seconds, and reading a recording can take longer than that.
func TestIndexingReadsARecordingOutsideAnyTransaction(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	shells := &recording.Service{DB: w.DB, Keys: w.Keys}
	world.RecordShell(w.Ctx, shells, w.Admin, w.Now, "quokka\r\n")
	blocker := world.Must(w.DB.Begin(w.Ctx))
	world.Must(blocker.Exec(w.Ctx, "LOCK recording_pieces"))
	indexed := make(chan error, 1)
	go func() { indexed <- shells.Index(w.Ctx) }()
	for reading := false; !reading && len(indexed) == 0; time.Sleep(10 * time.Millisecond) {
		w.Do(blocker.QueryRow(w.Ctx, `SELECT EXISTS (SELECT FROM pg_locks
			WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&reading))
	}
	_, err := blocker.Exec(w.Ctx, "LOCK recordings NOWAIT")
	w.Do(errors.Join(err, blocker.Rollback(w.Ctx), <-indexed))
}

// ordinaryShell is some 20 commands with 15 lines of output each, in which names, addresses and times vary.
func ordinaryShell(random *rand.Rand) (shown []string) {
	for range 20 {
		var text strings.Builder
		service := []string{"payments", "checkout", "search", "ledger", "mailer"}[random.IntN(5)]
		fmt.Fprintf(&text, "\x1b[32mroot@%s\x1b[m:/# tail /var/log/%[1]s/app.log\r\n", service)
		for range 15 {
			fmt.Fprintf(&text, "2030-01-%02dT%02d:%02d:%02dZ INFO %s-%05x 10.%d.%d.%d GET /orders/%d 200 in %d ms\r\n",
				1+random.IntN(2), random.IntN(24), random.IntN(60), random.IntN(60), service, random.IntN(1<<20),
				random.IntN(4), random.IntN(256), random.IntN(256), random.IntN(1e6), random.IntN(500))
		}
		shown = append(shown, text.String())
	}
	return shown
}

func BenchmarkSearchOfTenThousandRecordings(b *testing.B) {
	const recordings, writers = 10_000, 4
	w := world.New(b)
	shells := &recording.Service{DB: w.DB, Keys: w.Keys}
	world.RecordShell(w.Ctx, shells, w.Admin, w.Now, "$ psql -c 'drop table quokka'\r\n")
	var writing sync.WaitGroup
	for writer := range uint64(writers) {
		writing.Go(func() {
			random := rand.New(rand.NewPCG(1, writer))
			for i := range time.Duration(recordings / writers) {
				world.RecordShell(w.Ctx, shells, w.Admin, w.Now.Add((i+1)*time.Second), ordinaryShell(random)...)
			}
		})
	}
	writing.Wait()
	world.Must(w.DB.Exec(w.Ctx, "ANALYZE"))
	began := time.Now()
	w.Do(shells.Index(w.Ctx))
	b.Logf("indexing took %v for each", time.Since(began)/recordings)
	world.Must(w.DB.Exec(w.Ctx, "ANALYZE"))
	for name, words := range map[string]string{
		"only in the oldest": "drop table quokka", "in none": "wombat", "an address": "10.2.17.203", "in all": "orders",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				found := world.Must(shells.Search(w.Ctx, w.Admin, w.Now, recording.Filter{}, words, paging.Request{}))
				b.ReportMetric(float64(len(found.Items)), "found")
			}
		})
	}
}
