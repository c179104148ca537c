// Package throttle counts attempts in PostgreSQL, so a limit holds across replicas and restarts.
package throttle

import (
	"context"
	"net/netip"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle/throttlesql"
	"github.com/curfew/curfew/locales"
)

// Limit allows so many attempts in a window that opens with the first.
type Limit struct {
	Name     string
	Attempts int32
	Window   time.Duration
}

// Counter is a Limit applied to one caller or target.
type Counter struct {
	limit Limit
	key   []byte
}

// For gives the counter of whatever the parts identify.
func (l Limit) For(parts ...string) Counter {
	return Counter{l, secret.Hash(l.Name + "\x00" + strings.Join(parts, "\x00"))}
}

// Network is the part of an address that stands for one caller: in IPv6 everyone has a whole /64.
func Network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

// Take counts an attempt before it is made, so parallel guesses cannot slip under a limit. It stops
// with a Throttled fault at the first counter that is spent: put the narrowest first, and one
// caller cannot spend the wider ones for everybody.
func Take(ctx context.Context, db throttlesql.DBTX, now time.Time, counters ...Counter) error {
	for _, c := range counters {
		row, err := throttlesql.New(db).Take(ctx, c.key, now.Add(c.limit.Window), now)
		if err != nil {
			return err
		}
		if wait := row.ResetsAt.Sub(now); row.Attempts > c.limit.Attempts {
			refusal := fault.New(fault.Throttled, "fault.throttled", fault.Args{Duration: locales.Span(wait)})
			refusal.RetryAfter = wait
			return refusal
		}
	}
	return nil
}

// Refund takes back an attempt that turned out to be honest.
func Refund(ctx context.Context, db throttlesql.DBTX, counters ...Counter) error {
	for _, c := range counters {
		if err := throttlesql.New(db).Refund(ctx, c.key); err != nil {
			return err
		}
	}
	return nil
}

// Purge deletes the counters whose window is over.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return throttlesql.New(db).Purge(ctx, now)
}
