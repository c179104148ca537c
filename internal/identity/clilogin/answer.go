package clilogin

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/clilogin/cliloginsql"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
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
	row, err = cliloginsql.New(s.DB).Waiting(ctx, readUserCode(ref.Code), ref.ID, now)
	switch {
	case postgres.IsMissing(err):
		return row, notWaiting(ref)
	case err != nil:
		return row, err
	case row.Workspace != "" && row.Workspace != by.TenantSlug:
		return row, fault.Field("code", "terminal.other_workspace", fault.Args{Value: row.Workspace})
	case row.Reauthenticate != "" && row.Reauthenticate != by.Handle:
		return row, fault.Field("code", "terminal.other_account", fault.Args{Value: input.Excerpt(row.Reauthenticate)})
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
	ctx context.Context, person signin.Caller, now time.Time, ref Reference, allow bool,
) (string, error) {
	row, err := s.waiting(ctx, person.Actor, now, ref)
	if err != nil {
		return "", err
	}
	code, hash := secret.NewToken("")
	answer := cliloginsql.AnswerParams{ID: row.ID, Denied: !allow, CodeHash: hash}
	if allow {
		answer.AllowedBy, answer.ProvedUntil = &person.SignInID, &person.ProvedUntil
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := cliloginsql.New(tx).Answer(ctx, answer); postgres.IsMissing(err) {
			return notWaiting(ref)
		} else if err != nil || !allow {
			return err
		}
		// The terminal would trade a sign-in that works for one that can do nothing.
		if err := signin.MustHaveFactor(ctx, tx, person); err != nil {
			return err
		}
		event := person.Account.Event(audit.UserTerminalAllow)
		event.Name, event.Value, event.Sensitivity.Widens = row.Device, row.Address, row.Reauthenticate != ""
		return audit.Record(ctx, tx, person.Actor, now, event)
	})
	if err != nil || row.Port == 0 {
		return "", err
	}
	return "http://127.0.0.1:" + strconv.Itoa(int(row.Port)) + "/callback?" +
		url.Values{"state": {row.ID.String()}, "code": {code}}.Encode(), nil
}
