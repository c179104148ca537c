package mcp_test

import (
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestCallsAreCountedPastTheQuotaAndPastDeletion(t *testing.T) {
	l := newLibrary(t)
	l.Clock.Advance(time.Until(time.Now().UTC().Truncate(input.Day).Add(25 * time.Hour))) // well clear of a month's end
	l.admin.Get("/tenants/me/mcp/analytics").Want(http.StatusOK,
		`"period_days":30`, `"total_requests":0`, `"by_endpoint":[]`)
	l.admin.Do(http.MethodPut, "/tenants/me/mcp/quota", `{"monthly_quota": 2}`).Want(http.StatusOK)
	second, secondKey := newEndpoint(l.admin, "Second")
	for _, key := range []string{l.key, secondKey, secondKey} {
		l.call(key, `{"query": "disk full"}`).Want(http.StatusOK, "node/disk.md")
	}
	l.WithToken(l.key).Do(http.MethodPost, "/mcp/acme", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`).
		Want(http.StatusOK)
	l.admin.Do(http.MethodPost, "/agent/query", disk).Want(http.StatusOK)
	l.admin.Delete("/tenants/me/mcp/" + second.ID.String())

	// The query has 9 characters and the passage 55.
	a := l.analytics("?period=7d")
	if a.Requests != 3 || a.Overage != 1 || a.TokensIn != 3*3 || a.TokensOut != 3*14 || a.P50 < 1 || a.P95 < a.P50 ||
		len(a.ByEndpoint) != 2 || a.ByEndpoint[0].EndpointID != second.ID || a.ByEndpoint[0].Requests != 2 {
		t.Errorf("got %+v", a)
	}
	l.admin.Get("/tenants/me/mcp/quota").Want(http.StatusOK, `"month_requests":3`)
	l.admin.Do(http.MethodGet, "/tenants/me/mcp/analytics?period=1y", "").
		Want(http.StatusUnprocessableEntity, `"field":"period"`)
	l.Workspace("globex").Get("/tenants/me/mcp/analytics").Want(http.StatusOK, `"total_requests":0`)
}

func TestPeriodsPercentilesAndMonths(t *testing.T) {
	l := newLibrary(t)
	ctx, endpoints, by := t.Context(), &endpoint.Service{DB: l.DB}, l.admin.Actor
	now := time.Date(2040, 4, 7, 12, 0, 0, 0, time.UTC)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	record := func(at time.Time, ms int) {
		must(endpoints.Record(ctx, &endpoint.Caller{
			TenantID: by.TenantID, EndpointID: l.endpoint.ID,
		}, endpoint.Call{At: at, Latency: time.Duration(ms) * time.Millisecond}))
	}
	must(endpoints.SetQuota(ctx, by, now, 18))
	april := time.Date(2040, 4, 1, 0, 0, 0, 0, time.UTC)
	record(april.Add(-time.Second), 1)
	record(now.AddDate(0, 0, -89), 1)
	record(now.AddDate(0, 0, -92), 1)
	record(april, 1)
	for ms := 2; ms <= 20; ms++ {
		record(now, ms)
	}
	must(endpoints.Purge(ctx, now))
	for period, want := range map[string]int64{"7d": 20, "30d": 21, "90d": 22} {
		a, err := endpoints.Analytics(ctx, by, now, period)
		if err != nil || a.Requests != want || a.Overage != 2 ||
			period == "7d" && (a.P50 != 10 || a.P95 != 19 || a.ByEndpoint[0].P50 != 10) {
			t.Errorf("%s: %+v, %v", period, a, err)
		}
	}
	days, err := endpoints.Days(ctx, by, now, "7d")
	if err != nil || len(days) != 7 || days[0] != (endpoint.Day{Start: april, Requests: 1}) || days[3].Requests != 0 ||
		days[6].Requests != 19 {
		t.Errorf("got %+v, %v", days, err)
	}
	var kept int
	if must(l.DB.QueryRow(ctx, `SELECT count(*) FROM endpoint_calls`).Scan(&kept)); kept != 22 {
		t.Errorf("%d calls are kept", kept)
	}
}

func TestNoQueryResultOrKeyIsStoredOrLogged(t *testing.T) {
	l := newLibrary(t)
	const marker = "quokka7f3e"
	l.call(l.key, `{"query": "journal `+marker+`"}`).Want(http.StatusOK, "node/disk.md")
	l.call(l.key, `{"query": "`+marker+`", "top_k": "`+marker+`"}`).Want(http.StatusOK, "isError")
	l.WithToken(l.key).Do(http.MethodPost, "/mcp/acme", `{"broken `+marker).Want(http.StatusBadRequest)
	l.admin.Do(http.MethodPost, "/agent/query", `{"query": "journal `+marker+`"}`).Want(http.StatusOK, "node/disk.md")

	holding := func(text string) (places []string) {
		rows, _ := l.DB.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)
		tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range tables {
			var dump string
			if err := l.DB.QueryRow(t.Context(), `SELECT coalesce(string_agg(t::text, ' '), '') FROM `+table+` t`).
				Scan(&dump); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(dump, text) || strings.Contains(dump, hex.EncodeToString([]byte(text))) {
				places = append(places, table)
			}
		}
		if strings.Contains(l.Log.String(), text) {
			places = append(places, "the log")
		}
		return slices.Sorted(slices.Values(places))
	}
	harness.Eventually(t, "the requests to be logged", func() bool {
		return strings.Contains(l.Log.String(), "/agent/query")
	})
	for text, want := range map[string][]string{
		marker: nil, l.key[8:]: nil, "Delete old": {"document_pieces", "passages"},
	} {
		if got := holding(text); !slices.Equal(got, want) {
			t.Errorf("%q is in %v, want %v", text, got, want)
		}
	}
}
