package audit_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAnEventIsSmallHoweverManyGrantsWereLiveAndReadsBackWithAll(t *testing.T) {
	w := world.New(t)
	var stored []audit.Event
	for _, count := range []int{1, 8, 9, 50, 500} {
		details := audit.Details{Verb: "get", Resource: "pods", Namespace: "apps", Name: "web", AuditID: uuid.NewString()}
		for range count {
			details.Grants = append(details.Grants, uuid.New())
		}
		for range 2 {
			stored = append(stored, world.Call(w.Admin, w.Now, http.StatusOK, details))
			w.Pass(input.Day)
		}
	}
	w.Store(stored...)
	w.Do(audit.Purge(w.Ctx, w.DB, w.Admin.TenantID, stored[7].At)) // the first of the two with 50 goes
	kept := w.Events(audit.KubeRequest)
	slices.Reverse(kept)
	if !slices.EqualFunc(kept, stored[7:], func(a, b audit.Event) bool { return slices.Equal(a.Grants, b.Grants) }) {
		t.Error("the events came back with other grants")
	}
	var lists, largest int
	w.Store(world.Call(w.Admin, w.Now, http.StatusOK, stored[3].Details))
	w.Do(w.DB.QueryRow(w.Ctx, `SELECT (SELECT count(*) FROM audit_grant_lists), max(pg_column_size(e))
		FROM audit_events e`).Scan(&lists, &largest))
	if lists != 3 || largest >= 1000 {
		t.Errorf("%d lists are kept, and the largest row has %d bytes", lists, largest)
	}
}

func TestTheFiltersAgreeWithWhatAnEventSaysOfItself(t *testing.T) {
	w := world.New(t)
	for _, status := range []int{101, 200, 400, 401, 403, 404, 429, 499, 503} {
		for _, target := range []string{"pods/", "pods/exec", "pods/attach", "pods/portforward", "pods/log", "nodes/exec"} {
			resource, subresource, _ := strings.Cut(target, "/")
			w.Store(world.Call(w.Admin, w.Now, status, audit.Details{Verb: "get", Resource: resource, Subresource: subresource}))
		}
	}
	all, events := w.Events(audit.KubeRequest), audit.Service{DB: w.DB}
	for outcome, refused := range map[string]bool{"allowed": false, "refused": true} {
		for _, verb := range []string{"get", "exec", "attach", "portforward", "log"} {
			found := world.Must(events.List(w.Ctx, w.Admin, audit.Filter{Outcome: outcome, Verb: verb}, paging.Request{}))
			want := slices.DeleteFunc(slices.Clone(all), func(e audit.Event) bool {
				return e.Refused() != refused || e.Operation != verb
			})
			if !slices.EqualFunc(found.Items, want, func(a, b audit.Event) bool { return a.ID == b.ID }) {
				t.Errorf("%s and %s: found %d events, not %d", outcome, verb, len(found.Items), len(want))
			}
		}
	}
}
