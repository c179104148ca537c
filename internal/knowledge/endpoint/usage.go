package endpoint

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge/endpoint/endpointsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

// Call is all that is kept of a tool call.
type Call struct {
	At                time.Time
	Latency           time.Duration
	CharsIn, CharsOut int // of the query, and of the passages returned
}

// tokens is the one rule of estimation: four characters to a token, rounded up.
func tokens(chars int) int32 { return int32((chars + 3) / 4) }

func monthOf(at time.Time) time.Time {
	year, month, _ := at.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// Record counts a call, as overage if the month's quota was already spent.
func (s *Service) Record(ctx context.Context, by *Caller, call Call) error {
	return endpointsql.New(s.DB).RecordCall(ctx, endpointsql.RecordCallParams{
		TenantID: by.TenantID, EndpointID: by.EndpointID, At: call.At, Month: monthOf(call.At),
		LatencyMs: int32(max(1, (call.Latency+time.Millisecond-1)/time.Millisecond)),
		TokensIn:  tokens(call.CharsIn), TokensOut: tokens(call.CharsOut),
	})
}

// Purge forgets the calls that no period reaches any more.
func (s *Service) Purge(ctx context.Context, now time.Time) error {
	return endpointsql.New(s.DB).PurgeCalls(ctx, now.Add(-91*input.Day))
}

// Quota is the number of calls a calendar month (UTC) past which they count as overage.
type Quota struct {
	Monthly int   `json:"monthly_quota" doc:"0 for none"`
	Used    int64 `json:"month_requests" doc:"Calls so far this month"`
}

// Quota is for admins and auditors.
func (s *Service) Quota(ctx context.Context, by actor.Actor, now time.Time) (Quota, error) {
	if err := by.MayReadAll(); err != nil {
		return Quota{}, err
	}
	row, err := endpointsql.New(s.DB).Quota(ctx, by.TenantID, monthOf(now))
	return Quota{Monthly: int(row.MonthlyCalls), Used: row.Used}, err
}

// SetQuota holds for calls from now on; 0 removes it. Admins only.
func (s *Service) SetQuota(ctx context.Context, by actor.Actor, now time.Time, monthly int) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	if err := input.Between("monthly_quota", monthly, 0, math.MaxInt32); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := endpointsql.New(tx).SetQuota(ctx, by.TenantID, int32(monthly)); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.EndpointQuota, Details: audit.Details{Value: strconv.Itoa(monthly)},
		})
	})
}
