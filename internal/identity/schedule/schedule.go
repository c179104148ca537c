// Package schedule makes a group follow an on-call calendar. It stores each person's shifts, and keeps their present
// or next one as a membership with a term.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/schedule/schedulesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Limits of a schedule.
const (
	MaxBytes       = 8 << 20
	MaxShifts      = 5000 // within Horizon
	MaxScheduleIDs = 20
	MaxMargin      = 4 * time.Hour
	// Horizon is how far ahead shifts are read, from the start of the day in UTC. A longer shift grows day by day.
	Horizon = 15 * input.Day
)

const defaultMargin = "15m"

// Service keeps the schedules.
type Service struct {
	DB      *postgres.DB
	Keys    *secret.Keyring
	Network netguard.Policy
	Client  *http.Client // made by Network
	// PagerDutyURL comes from the operator, so PagerDutyClient may reach any address.
	PagerDutyURL    string
	PagerDutyClient *http.Client
}

// Draft is a schedule as an admin gives it.
type Draft struct {
	ICalURL   string     `json:"ical_url,omitempty" doc:"An iCalendar feed. It is a secret, and is never shown again"`
	PagerDuty *PagerDuty `json:"pagerduty,omitempty" doc:"In place of ical_url"`
	Margin    string     `json:"margin,omitempty" example:"15m" doc:"Added before and after each shift. 15m if absent, 0 for none"`
}

// PagerDuty names schedules there.
type PagerDuty struct {
	Token       string   `json:"token" doc:"A read-only API key"`
	ScheduleIDs []string `json:"schedule_ids"`
}

// Schedule is what may be shown of one.
type Schedule struct {
	Host         string       `json:"host"`
	ScheduleIDs  []string     `json:"schedule_ids,omitempty" doc:"Set if it follows PagerDuty"`
	Margin       input.Length `json:"margin"`
	SyncedAt     *time.Time   `json:"synced_at" nullable:"true" doc:"When it was last read whole"`
	Error        string       `json:"error" doc:"Why the last reading failed, or empty. The shifts that were known still hold"`
	FailingSince *time.Time   `json:"failing_since,omitempty"`
	Unmatched    []string     `json:"unmatched" doc:"Addresses and names in the calendar that are nobody's here"`
	Shifts       []Shift      `json:"shifts" doc:"Those of the coming week, merged and with the margin"`

	EmptyScheduleIDs []string `json:"empty_schedule_ids,omitempty" doc:"Those for which PagerDuty lists no shift"`

	Problem *fault.Error `json:"-"` // Error, to be worded
}

// Shift is a term in the group.
type Shift struct {
	AccountID uuid.UUID `json:"account_id"`
	Account   string    `json:"account"`
	StartsAt  time.Time `json:"starts_at"`
	EndsAt    time.Time `json:"ends_at"`
}

func label(groupID uuid.UUID) string { return "schedule " + groupID.String() }

// Get gives admins and auditors a group's schedule, or nil if it has none.
func (s *Service) Get(ctx context.Context, by actor.Actor, now time.Time, groupID uuid.UUID) (*Schedule, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	if _, err := (&group.Service{DB: s.DB}).Get(ctx, by, groupID); err != nil {
		return nil, err
	}
	q := schedulesql.New(s.DB)
	row, err := q.Get(ctx, by.TenantID, groupID)
	if postgres.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	shifts, err := q.Shifts(ctx, groupID, now, now.Add(7*input.Day))
	found := &Schedule{
		Host: row.Host, ScheduleIDs: row.ScheduleIds, Margin: input.Seconds(row.MarginSeconds), SyncedAt: row.SyncedAt,
		FailingSince: row.FailingSince, Unmatched: row.Unmatched, EmptyScheduleIDs: row.EmptyIds,
		Shifts: paging.Map(shifts, func(row schedulesql.ShiftsRow) Shift { return Shift(row) }),
	}
	if row.Problem != "" {
		found.Problem = problem(row.Problem, row.ProblemDetail)
		found.Error = found.Problem.In(locales.English)
	}
	return found, err
}

// Set makes a group follow a calendar, and reads it at once. Admins only. If that reading fails, the schedule is kept
// and says why.
func (s *Service) Set(
	ctx context.Context, by actor.Actor, now time.Time, groupID uuid.UUID, draft Draft,
) (*Schedule, error) {
	if err := by.MayManage(); err != nil {
		return nil, err
	}
	var saved schedulesql.Schedule
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := schedulesql.New(tx)
		name, err := q.HoldGroup(ctx, by.TenantID, groupID)
		if err != nil {
			return fault.Missing(err)
		}
		row, err := s.check(draft, groupID)
		if err != nil {
			return err
		}
		row.TenantID, row.SyncAt = by.TenantID, now.Add(syncInterval)
		saved, err = q.Save(ctx, row)
		if err != nil {
			return err
		}
		event := about(audit.ScheduleSet, groupID, name, row.Host)
		event.Sensitivity, err = grant.SensitivityOfJoining(ctx, tx, by.TenantID, now, groupID)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, event)
	}); err != nil {
		return nil, err
	}
	if err := s.sync(postgres.Unconditional(ctx), now, saved); err != nil {
		return nil, err
	}
	return s.Get(ctx, by, now, groupID)
}

// Delete stops following the calendar, and ends the memberships that it kept. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, groupID uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := schedulesql.New(tx)
		name, err := q.HoldGroup(ctx, by.TenantID, groupID)
		if err != nil {
			return fault.Missing(err)
		}
		host, err := q.Delete(ctx, groupID)
		if err != nil {
			return fault.Missing(err)
		}
		if err := keepMemberships(ctx, tx, by, now, groupID); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, about(audit.ScheduleDelete, groupID, name, host))
	})
}

func about(action audit.Action, groupID uuid.UUID, name, host string) audit.Event {
	return audit.Event{Action: action, Details: audit.Details{TargetID: &groupID, Group: name, Name: host}}
}

var (
	noMargin       = regexp.MustCompile(`^0+ ?[dhms]?$`)
	pagerDutyID    = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	pagerDutyToken = regexp.MustCompile(`^[!-~]{1,200}$`)
)

func (s *Service) check(draft Draft, groupID uuid.UUID) (schedulesql.SaveParams, error) {
	row := schedulesql.SaveParams{GroupID: groupID, Version: uuid.New(), ScheduleIds: []string{}}
	var margin time.Duration
	var marginErr, feedErr error
	if typed := cmp.Or(strings.TrimSpace(draft.Margin), defaultMargin); !noMargin.MatchString(typed) {
		margin, marginErr = input.DurationBetween("margin", typed, time.Second, MaxMargin)
	}
	feed := strings.TrimSpace(draft.ICalURL)
	switch {
	case (feed == "") == (draft.PagerDuty == nil):
		feedErr = fault.Field("ical_url", "oncall.one_feed")
	case feed != "":
		feed, row.Host, feedErr = s.readAddress(feed)
	default:
		feed, row.Host = strings.TrimSpace(draft.PagerDuty.Token), "PagerDuty"
		row.ScheduleIds = paging.Map(draft.PagerDuty.ScheduleIDs, func(id string) string {
			return strings.ToUpper(strings.TrimSpace(id))
		})
		feedErr = checkPagerDuty(feed, row.ScheduleIds)
	}
	row.Feed, row.MarginSeconds = s.Keys.Encrypt(label(groupID), []byte(feed)), int64(margin.Seconds())
	return row, errors.Join(feedErr, marginErr)
}

func (s *Service) readAddress(typed string) (feed, host string, err error) {
	if scheme, rest, _ := strings.Cut(typed, "://"); strings.EqualFold(scheme, "webcal") {
		typed = "https://" + rest
	}
	address, err := s.Network.ReadURL("ical_url", typed)
	if err != nil {
		return "", "", err
	}
	return address.String(), address.Host, nil
}

func checkPagerDuty(token string, ids []string) error {
	var tokenErr, idsErr error
	if !pagerDutyToken.MatchString(token) {
		tokenErr = fault.Field("token", "oncall.bad_token")
	}
	malformed := func(id string) bool { return !pagerDutyID.MatchString(id) }
	if len(ids) == 0 || len(ids) > MaxScheduleIDs || slices.ContainsFunc(ids, malformed) {
		idsErr = fault.Field("schedule_ids", "oncall.bad_ids", fault.Args{Count: MaxScheduleIDs})
	}
	return errors.Join(tokenErr, idsErr)
}
