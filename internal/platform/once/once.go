// Package once remembers what came of each form that a browser sent, so that a form acts once however often it is
// sent, and on whichever replica.
package once

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/once/oncesql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	// A form is known for Memory. The page or file that it produced can be fetched for ResultLife.
	Memory     = input.Day
	ResultLife = 15 * time.Minute

	// duplicateWait is how long a duplicate waits for the first submission to finish.
	duplicateWait = time.Minute
	// inTransit is how long a page may take to reach its browser, during which a second click still cancels it.
	inTransit = 10 * time.Second
)

// Store keeps the outcomes.
type Store struct {
	DB   *postgres.DB
	Keys *secret.Keyring
}

// Outcome is the answer that a form got.
type Outcome struct {
	At       time.Time
	Location string   // where the browser was sent
	Cookies  []string // the answer's Set-Cookie headers
	// SignInBefore and SignInAfter are the browser's. They differ for a form that signs in or out.
	SignInBefore, SignInAfter uuid.UUID
	Page                      string // the one that the form was on
	// MessagesBefore is how many messages the browser had been shown when it sent the form.
	MessagesBefore int64
	Secret         bool      // its result is
	CopyOf         uuid.UUID // the sending that this one repeats, if Reissue made it
}

// Result is a page or a file that a form produced.
type Result struct {
	ContentType, Disposition string
	Body                     []byte
	Secret                   bool // it is shown only once
}

// ID identifies a submission by its content. The hash is keyed, because a form may hold a password.
func (l Store) ID(parts ...string) uuid.UUID {
	mac := hmac.New(sha256.New, l.Keys.Derive("forms"))
	for _, part := range parts {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return uuid.UUID(mac.Sum(nil))
}

// Claim returns nil if the caller is to act on the form, and must then Settle or Release it. Otherwise it waits for
// the outcome of whoever did.
func (l Store) Claim(ctx context.Context, now time.Time, id uuid.UUID) (*Outcome, error) {
	q := oncesql.New(l.DB)
	// A second click cancels the first request. A claim that was cancelled on its way could still be stored, and
	// nobody would settle it.
	claiming, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*duplicateWait)
	defer cancel()
	for giveUp := time.After(duplicateWait); ; {
		if claimed, err := q.Claim(claiming, id, now); err != nil || claimed == 1 {
			return nil, err
		}
		switch row, err := q.Get(ctx, id); {
		case err != nil && !postgres.IsMissing(err):
			return nil, err
		case row.Outcome != nil:
			return decrypt[Outcome](l, id, row.Outcome)
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-giveUp:
			return nil, fault.New(fault.Conflict, "ui.still_sending")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Release forgets a form that was refused, so that it can be sent again. Like Settle, it outlasts ctx.
func (l Store) Release(ctx context.Context, id uuid.UUID) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), duplicateWait)
	defer cancel()
	return oncesql.New(l.DB).Release(ctx, id)
}

// Settle stores a form's outcome, and its result if it has one.
func (l Store) Settle(ctx context.Context, id uuid.UUID, outcome Outcome, result *Result) error {
	sealedOutcome, outcomeErr := encrypt(l, id, &outcome)
	sealedResult, resultErr := encrypt(l, id, result)
	if err := errors.Join(outcomeErr, resultErr); err != nil {
		return fmt.Errorf("encode a form's outcome: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), duplicateWait)
	defer cancel()
	return oncesql.New(l.DB).Settle(ctx, id, sealedOutcome, sealedResult)
}

// Find gives a form's outcome to the sign-in that it left the browser with. To anyone else it is NotFound. The result
// is nil once it is too old, or was a secret and has been shown.
func (l Store) Find(ctx context.Context, now time.Time, id, signIn uuid.UUID) (*Outcome, *Result, error) {
	row, err := oncesql.New(l.DB).Get(ctx, id)
	if err != nil {
		return nil, nil, fault.Missing(err)
	} else if row.Outcome == nil {
		return nil, nil, fault.ErrNotFound
	}
	outcome, err := decrypt[Outcome](l, id, row.Outcome)
	switch {
	case err != nil:
		return nil, nil, err
	case outcome.SignInAfter != signIn:
		return nil, nil, fault.ErrNotFound
	case row.Result == nil || row.ShownAt != nil || now.Sub(row.CreatedAt) > ResultLife:
		return outcome, nil, nil
	}
	result, err := decrypt[Result](l, id, row.Result)
	return outcome, result, err
}

// Take uses up a secret result that is about to be shown, and the one that it is a copy of. Of several callers, only
// one gets true.
func (l Store) Take(ctx context.Context, now time.Time, id uuid.UUID, outcome Outcome) (bool, error) {
	marked, err := oncesql.New(l.DB).MarkShown(ctx, now, []uuid.UUID{id, outcome.CopyOf})
	return slices.Contains(marked, id), err
}

// Reissue gives a second click the id of its own copy of a secret result, since the page that it cancels may use up
// the first. It gives id itself if that page has had time to arrive.
func (l Store) Reissue(ctx context.Context, now time.Time, id uuid.UUID, outcome Outcome) (uuid.UUID, error) {
	row, err := oncesql.New(l.DB).Get(ctx, id)
	if err != nil || row.Result == nil || row.ShownAt != nil && now.Sub(*row.ShownAt) > inTransit {
		return id, err
	}
	result, err := decrypt[Result](l, id, row.Result)
	if err != nil {
		return id, err
	}
	copyID := uuid.New()
	outcome.CopyOf = id
	if _, err := l.Claim(ctx, row.CreatedAt, copyID); err != nil {
		return id, err
	}
	return copyID, l.Settle(ctx, copyID, outcome, result)
}

// EraseShown erases the secret results that have reached their browsers.
func EraseShown(ctx context.Context, db postgres.Querier, now time.Time) error {
	return oncesql.New(db).EraseShown(ctx, now.Add(-inTransit))
}

// Purge deletes old outcomes, and erases the results that nobody fetched.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return oncesql.New(db).Purge(ctx, now.Add(-Memory), now.Add(-ResultLife))
}

func encrypt[T any](l Store, id uuid.UUID, value *T) ([]byte, error) {
	if value == nil {
		return nil, nil
	}
	plain, err := json.Marshal(value)
	return l.Keys.Encrypt("form "+id.String(), plain), err
}

func decrypt[T any](l Store, id uuid.UUID, sealed []byte) (value *T, err error) {
	plain, err := l.Keys.Decrypt("form "+id.String(), sealed)
	if err == nil {
		err = json.Unmarshal(plain, &value)
	}
	if err != nil {
		return nil, fmt.Errorf("read a form's outcome: %w", err)
	}
	return value, nil
}
