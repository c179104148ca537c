package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/schedule/schedulesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	syncInterval = time.Minute
	fetchTimeout = 15 * time.Second
	alertAfter   = time.Hour
	// syncsAtOnce is for each replica. A calendar that hangs holds up only one of them.
	syncsAtOnce = 16
)

// SyncDue reads, in every workspace, the calendars whose minute has come. Replicas may run it at the same time.
func (s *Service) SyncDue(ctx context.Context, now time.Time) error {
	q := schedulesql.New(s.DB)
	if err := q.DeleteOfDeletedGroups(ctx); err != nil {
		return err
	}
	var syncs errgroup.Group
	syncs.SetLimit(syncsAtOnce)
	// What is claimed later might not be read before the caller's time is up.
	for began := time.Now(); time.Since(began) < fetchTimeout/2; {
		due, err := q.Claim(ctx, now.Add(syncInterval), now)
		if postgres.IsMissing(err) {
			break
		} else if err != nil {
			return errors.Join(err, syncs.Wait())
		}
		syncs.Go(func() error { return s.sync(ctx, now, due) })
	}
	return syncs.Wait()
}

// sync notes a calendar that cannot be read on its schedule, and fails only for Curfew's own troubles.
func (s *Service) sync(ctx context.Context, now time.Time, row schedulesql.Schedule) error {
	read, readErr := s.read(ctx, now, row)
	failure, failed := errors.AsType[*fault.Error](readErr)
	if readErr != nil && !failed {
		return readErr
	}
	return s.change(ctx, row.TenantID, row.GroupID, func(tx pgx.Tx, stored schedulesql.Schedule, name string) error {
		switch {
		case stored.Version != row.Version:
			return nil
		case failed:
			return noteFailure(ctx, tx, now, stored, name, failure)
		}
		if err := storeShifts(ctx, tx, now, stored, read); err != nil {
			return err
		}
		return keepMemberships(ctx, tx, actor.System(row.TenantID), now, row.GroupID)
	})
}

// change runs with a schedule locked, unless it or its group is gone.
func (s *Service) change(
	ctx context.Context, tenantID, groupID uuid.UUID, do func(tx pgx.Tx, stored schedulesql.Schedule, group string) error,
) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := schedulesql.New(tx)
		var stored schedulesql.Schedule
		name, err := q.HoldGroup(ctx, tenantID, groupID)
		if err == nil {
			stored, err = q.Lock(ctx, groupID)
		}
		if postgres.IsMissing(err) {
			return nil
		} else if err != nil {
			return err
		}
		return do(tx, stored, name)
	})
}

func (s *Service) read(ctx context.Context, now time.Time, row schedulesql.Schedule) (*entries, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	feed, err := s.Keys.Decrypt(label(row.GroupID), row.Feed)
	if err != nil {
		return nil, fmt.Errorf("open a schedule's feed: %w", err)
	}
	margin := time.Duration(input.Seconds(row.MarginSeconds))
	into := &entries{window: period{now.Add(-margin), now.Truncate(input.Day).Add(Horizon)}}
	if len(row.ScheduleIds) > 0 {
		return into, s.readPagerDuty(ctx, string(feed), row.ScheduleIds, into)
	}
	body, err := fetch(ctx, s.Client, string(feed), http.Header{"Accept": {"text/calendar, */*"}})
	if err == nil {
		err = readCalendar(ctx, body, into)
	}
	return into, err
}

func fetch(ctx context.Context, client *http.Client, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, unreachable(err)
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, problem("oncall.problem.refused", strconv.Itoa(response.StatusCode))
	} else if response.ContentLength > MaxBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxBytes+1))
	if err != nil {
		return nil, unreachable(err)
	} else if len(body) > MaxBytes {
		return nil, errTooLarge
	}
	return body, nil
}

// unreachable keeps only the cause's innermost words, since the outer ones may repeat the address.
func unreachable(err error) error {
	if errors.Is(err, netguard.ErrNotPublic) {
		return problem("oncall.problem.not_public", "")
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	words, _, _ := strings.Cut(err.Error(), `"`)
	return problem("oncall.problem.unreachable", input.Excerpt(strings.TrimSpace(words)))
}

func noteFailure(
	ctx context.Context, tx pgx.Tx, now time.Time, row schedulesql.Schedule, name string, failure *fault.Error,
) error {
	since := cmp.Or(row.FailingSince, &now)
	overdue := now.Sub(*since) >= alertAfter
	if err := schedulesql.New(tx).Failed(ctx, schedulesql.FailedParams{
		GroupID: row.GroupID, Problem: failure.Message, ProblemDetail: failure.Args.Detail, FailingSince: since,
		Alerted: overdue,
	}); err != nil || !overdue || row.Alerted {
		return err
	}
	return audit.Record(ctx, tx, actor.System(row.TenantID), now, about(audit.ScheduleFail, row.GroupID, name, row.Host))
}

// storeShifts matches by address alone. People choose their own names, so a name must give nothing.
func storeShifts(ctx context.Context, tx pgx.Tx, now time.Time, row schedulesql.Schedule, read *entries) error {
	q := schedulesql.New(tx)
	shiftsOf, spelling := map[string][]period{}, map[string]string{}
	for _, e := range read.found {
		who := input.Clip(e.who, 254)
		shiftsOf[input.Fold(who)], spelling[input.Fold(who)] = append(shiftsOf[input.Fold(who)], e.period), who
	}
	people, err := q.People(ctx, row.TenantID, slices.Collect(maps.Keys(shiftsOf)))
	if err != nil {
		return err
	}
	shifts := schedulesql.AddShiftsParams{TenantID: row.TenantID, GroupID: row.GroupID}
	for _, person := range people {
		delete(spelling, person.Handle)
		for _, term := range merge(shiftsOf[person.Handle], time.Duration(input.Seconds(row.MarginSeconds))) {
			shifts.AccountIds = append(shifts.AccountIds, person.ID)
			shifts.Starts, shifts.Ends = append(shifts.Starts, term.start), append(shifts.Ends, term.end)
		}
	}
	if err := q.DropShifts(ctx, row.GroupID); err != nil {
		return err
	}
	if err := q.AddShifts(ctx, shifts); err != nil {
		return err
	}
	unmatched := append([]string{}, slices.Sorted(maps.Values(spelling))...)
	return q.Synced(ctx, row.GroupID, &now, unmatched, append([]string{}, read.emptyIDs...))
}

// keepMemberships gives each person their present or next shift as their term, and takes out those who have none.
func keepMemberships(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, groupID uuid.UUID) error {
	q := schedulesql.New(tx)
	next, err := q.NextShifts(ctx, groupID, now)
	if err != nil {
		return err
	}
	onCall := map[uuid.UUID]bool{}
	for _, shift := range next {
		onCall[shift.AccountID] = true
		term := group.Term{StartsAt: &shift.StartsAt, EndsAt: &shift.EndsAt}
		if err := group.SetTermInTx(ctx, tx, by, now, group.BySchedule, groupID, shift.AccountID, term); err != nil {
			return err
		}
	}
	kept, err := q.Kept(ctx, groupID)
	if err != nil {
		return err
	}
	for _, accountID := range kept {
		if onCall[accountID] {
			continue
		}
		if err := group.RemoveInTx(ctx, tx, by, now, group.BySchedule, groupID, accountID); err != nil {
			return err
		}
	}
	return nil
}

// Advance gives, in every workspace, the next shift to those whose membership has ended. It asks no outside system.
func (s *Service) Advance(ctx context.Context, now time.Time) error {
	behind, err := schedulesql.New(s.DB).Behind(ctx, now)
	for _, g := range behind {
		err = errors.Join(err, s.change(ctx, g.TenantID, g.GroupID, func(tx pgx.Tx, _ schedulesql.Schedule, _ string) error {
			return keepMemberships(ctx, tx, actor.System(g.TenantID), now, g.GroupID)
		}))
	}
	return err
}
