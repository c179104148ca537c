package signin

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/throttle"
)

var guessesAtOwnPassword = throttle.Limit{Name: "change of password", Attempts: 10, Window: 15 * time.Minute}

// PasswordChange is a person's old password and their new one.
type PasswordChange struct {
	Current string `json:"current_password" form:"current_password"`
	New     string `json:"new_password" form:"new_password"`
}

// ChangePassword sets the caller's own password and ends all their sign-ins. It returns a new one
// for the client that made the change.
func (s *Service) ChangePassword(
	ctx context.Context, caller Caller, now time.Time, client Client, change PasswordChange,
) (Caller, error) {
	if err := caller.MustBePerson(); err != nil {
		return Caller{}, err
	}
	if err := passwordWorks(ctx, s.DB, now, caller.Account); err != nil {
		return Caller{}, err
	}
	if err := s.checkOwnPassword(ctx, caller, now, "current_password", change.Current); err != nil {
		return Caller{}, err
	}
	held, err := factor.Load(ctx, s.DB, caller.ID)
	if err != nil {
		return Caller{}, err
	}
	if !held.Any() { // then the password is all the proof there can be
		caller.Actor = caller.Proved(now)
	}
	hash, err := account.HashNewPassword("new_password", change.New)
	if err != nil {
		return Caller{}, err
	}
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		return setPassword(ctx, tx, caller.Actor, now, caller.Account, hash)
	}); err != nil {
		return Caller{}, err
	}
	return s.start(ctx, now, client, caller.Account, &hash, credential.ByPassword)
}

func setPassword(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, person account.Account, hash string,
) error {
	if err := account.SetPassword(ctx, tx, now, person.ID, hash); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, person.Event(audit.UserPassword))
}
