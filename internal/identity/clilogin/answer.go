package clilogin

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/clilogin/cliloginsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle"
)

var guessesAtCodes = throttle.Limit{Name: "terminal code", Attempts: 10, Window: 15 * time.Minute}

// Reference is how a browser names a waiting terminal: by the id in the link that it opened, or by its code.
type Reference struct {
	ID   uuid.UUID
	Code string
}

// Waiting is what a person is shown before they answer.
type Waiting struct{ Device, Address string }

// Look finds a waiting terminal for a person. One that is unknown, expired or answered is Invalid, on the code.
func (s *Service) Look(ctx context.Context, by actor.Actor, now time.Time, ref Reference) (Waiting, error) {
	row, err := s.waiting(ctx, by, now, ref)
	return Waiting{row.Device, row.Address}, err
}

func (s *Service) waiting(
	ctx context.Context, by actor.Actor, now time.Time, ref Reference,
) (row cliloginsql.TerminalLogin, err error) {
	counter := guessesAtCodes.For(by.ID.String())
	if err := by.MustBePerson(); err != nil {
		return row, err
	}
	if err := throttle.Take(ctx, s.DB, now, counter); err != nil {
		return row, err
	}
	switch row, err = cliloginsql.New(s.DB).Waiting(ctx, readUserCode(ref.Code), ref.ID, now); {
	case postgres.IsMissing(err):
		return row, notWaiting(ref)
	case err != nil:
		return row, err
	case row.Workspace != "" && row.Workspace != by.TenantSlug:
		return row, fault.Field("code", "terminal.other_workspace", fault.Args{Value: row.Workspace})
	}
	return row, throttle.Refund(ctx, s.DB, counter)
}

func notWaiting(ref Reference) error {
	if ref.ID != uuid.Nil {
		return fault.New(fault.Gone, "terminal.expired")
	}
	return fault.Field("code", "terminal.unknown_code")
}

// Answer allows or denies a terminal to act as the person. It returns the address on the terminal's
// loopback that the browser must go to, or "" when the terminal is polling.
func (s *Service) Answer(
	ctx context.Context, by actor.Actor, now time.Time, ref Reference, allow bool,
) (string, error) {
	row, err := s.waiting(ctx, by, now, ref)
	if err != nil {
		return "", err
	}
	var allowedBy *uuid.UUID
	if allow {
		allowedBy = &by.SignInID
	}
	code, hash := secret.NewToken("")
	switch _, err := cliloginsql.New(s.DB).Answer(ctx, row.ID, !allow, allowedBy, hash); {
	case postgres.IsMissing(err):
		return "", notWaiting(ref)
	case err != nil || row.Port == 0:
		return "", err
	}
	return "http://127.0.0.1:" + strconv.Itoa(int(row.Port)) + "/callback?" +
		url.Values{"state": {row.ID.String()}, "code": {code}}.Encode(), nil
}
