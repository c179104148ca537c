package world

import (
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
)

// SignIns signs the world's people in. It sends no e-mail.
func (w *World) SignIns() *signin.Service {
	return &signin.Service{DB: w.DB, Keys: w.Keys, Mail: &mail.Service{}, PublicURL: "https://curfew.example"}
}

// Account is an actor's account as it stands.
func (w *World) Account(of actor.Actor) account.Account {
	return Must(account.Load(w.Ctx, w.DB, of.TenantID, of.ID))
}

// SignIn starts a sign-in, as the right password does.
func (w *World) SignIn(person actor.Actor) signin.Caller {
	return Must(w.SignIns().Start(w.Ctx, w.Now, signin.Client{}, w.Account(person)))
}

// Configure changes the workspace's settings.
func (w *World) Configure(to tenant.Settings) error {
	_, err := (&tenant.Service{DB: w.DB, Keys: w.Keys}).Configure(w.Ctx, w.Admin, w.Now, to)
	return err
}

// AddAuthenticator gives a person a second factor.
func (w *World) AddAuthenticator(by actor.Actor) (key string, recoveryCodes []string) {
	factors := w.SignIns().Factors()
	key = Must(factors.BeginTOTP(w.Ctx, by.Proved(w.Now), w.Now)).Secret
	return key, Must(factors.ConfirmTOTP(w.Ctx, by, w.Now, w.NextCode(key)))
}

// NextCode moves on by half a minute, and gives the code that an authenticator then shows.
func (w *World) NextCode(key string) string {
	w.Pass(30 * time.Second)
	return Must(totp.GenerateCode(key, w.Now))
}
