package endpoint

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/endpoint/endpointsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

// Periods lists what analytics can cover.
var Periods = []string{"7d", "30d", "90d"}

// Analytics sums up the calls of today and the days before it, in UTC.
type Analytics struct {
	PeriodDays int     `json:"period_days"`
	Requests   int64   `json:"total_requests"`
	P50        int     `json:"latency_p50_ms"`
	P95        int     `json:"latency_p95_ms"`
	TokensIn   int64   `json:"total_tokens_in"`
	TokensOut  int64   `json:"total_tokens_out"`
	Overage    int64   `json:"overage_requests"`
	ByEndpoint []Usage `json:"by_endpoint"`
}

// Usage is one endpoint's part.
type Usage struct {
	EndpointID uuid.UUID `json:"endpoint_id"`
	Requests   int64     `json:"requests"`
	P50        int       `json:"latency_p50_ms"`

	Name    string `json:"-"`
	Deleted bool   `json:"-"`
}

// Day is one bar of the chart.
type Day struct {
	Start    time.Time `json:"start"`
	Requests int64     `json:"requests"`
}

func span(by actor.Actor, now time.Time, period string) (days int, since time.Time, err error) {
	if err := by.MayReadAll(); err != nil {
		return 0, since, err
	}
	period, err = input.Choice("period", cmp.Or(period, "30d"), Periods...)
	if err != nil {
		return 0, since, err
	}
	days, err = strconv.Atoi(strings.TrimSuffix(period, "d"))
	return days, now.UTC().Truncate(input.Day).AddDate(0, 0, 1-days), err
}

// Analytics is for admins and auditors. The period is one of Periods, or empty for 30 days; any other is Invalid.
func (s *Service) Analytics(ctx context.Context, by actor.Actor, now time.Time, period string) (Analytics, error) {
	days, since, err := span(by, now, period)
	if err != nil {
		return Analytics{}, err
	}
	rows, err := endpointsql.New(s.DB).Latencies(ctx, by.TenantID, since)
	a := Analytics{
		PeriodDays: days, Requests: calls(rows), P50: percentile(rows, 50), P95: percentile(rows, 95), ByEndpoint: []Usage{},
	}
	byEndpoint := map[uuid.UUID][]endpointsql.LatenciesRow{}
	for _, row := range rows {
		a.TokensIn, a.TokensOut, a.Overage = a.TokensIn+row.TokensIn, a.TokensOut+row.TokensOut, a.Overage+row.Overage
		byEndpoint[row.EndpointID] = append(byEndpoint[row.EndpointID], row)
	}
	for id, own := range byEndpoint {
		a.ByEndpoint = append(a.ByEndpoint, Usage{
			EndpointID: id, Requests: calls(own), P50: percentile(own, 50),
			Name: own[0].Name, Deleted: Status(own[0].Status) == deleted,
		})
	}
	slices.SortFunc(a.ByEndpoint, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Name, b.Name),
			slices.Compare(a.EndpointID[:], b.EndpointID[:]))
	})
	return a, err
}

func calls(rows []endpointsql.LatenciesRow) (total int64) {
	for _, row := range rows {
		total += row.Calls
	}
	return total
}

// percentile goes by nearest rank, over rows in order of latency.
func percentile(rows []endpointsql.LatenciesRow, percent int64) int {
	rank := (calls(rows)*percent + 99) / 100
	for _, row := range rows {
		rank -= row.Calls
		if rank <= 0 {
			return int(row.LatencyMs)
		}
	}
	return 0
}

// Days gives every day of a period, oldest first. It allows and fails as Analytics does.
func (s *Service) Days(ctx context.Context, by actor.Actor, now time.Time, period string) ([]Day, error) {
	count, since, err := span(by, now, period)
	if err != nil {
		return nil, err
	}
	days := make([]Day, count)
	for i := range days {
		days[i].Start = since.AddDate(0, 0, i)
	}
	rows, err := endpointsql.New(s.DB).CallsByDay(ctx, since, by.TenantID)
	for _, row := range rows {
		// Another replica's clock may already be in tomorrow.
		days[min(int(row.Day.Sub(since)/input.Day), count-1)].Requests += row.Calls
	}
	return days, err
}
