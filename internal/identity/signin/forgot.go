package signin

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// MailedLinkLife is how long a password link that was sent by e-mail works.
const MailedLinkLife = time.Hour

var (
	linksFromNetwork = throttle.Limit{Name: "forgot network", Attempts: 30, Window: 15 * time.Minute}
	linksForAddress  = throttle.Limit{Name: "forgot address", Attempts: 3, Window: 15 * time.Minute}
)

// ForgotJob mails a password link, if the address has an account.
type ForgotJob struct {
	Tenant  string `json:"tenant"`
	Email   string `json:"email"`
	Address string `json:"address"`
}

// Kind names the job in River.
func (ForgotJob) Kind() string { return "forgot_password" }

// InsertOpts puts it with the e-mails that people wait for.
func (ForgotJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: mail.Queue, MaxAttempts: 3}
}

// Forgot asks for a password link by e-mail, for anyone. A job looks the address up, so neither the
// answer nor its timing tells whether there is an account. Without e-mail, or in a workspace that requires
// single sign-on, it is a Conflict.
func (s *Service) Forgot(ctx context.Context, now time.Time, client Client, slug, email string) error {
	if !s.Mail.Enabled() {
		return fault.New(fault.Conflict, "signin.ask_admin")
	}
	email, err := input.Email("email", email)
	if err != nil {
		return err
	}
	if workspace, err := tenant.LoadBySlug(ctx, s.DB, slug); err == nil && input.Fold(slug) != "" {
		if err := PasswordsOn(ctx, s.DB, workspace.ID); err != nil {
			return err
		}
	}
	if err := throttle.Take(ctx, s.DB, now, linksFromNetwork.For(throttle.Network(client.Address)),
		linksForAddress.For(email)); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		return s.DB.Enqueue(ctx, tx, ForgotJob{input.Excerpt(input.Fold(slug)), email, client.Address})
	})
}

// MailLink does a ForgotJob. One that names no workspace gets a link for each in which the address has a password.
func (s *Service) MailLink(ctx context.Context, now time.Time, job ForgotJob) error {
	slugs, err := s.workspacesFor(ctx, job.Tenant, job.Email)
	for _, job.Tenant = range slugs {
		err = errors.Join(err, s.mailLink(ctx, now, job))
	}
	return err
}

func (s *Service) mailLink(ctx context.Context, now time.Time, job ForgotJob) error {
	err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		workspace, err := tenant.LoadBySlug(ctx, tx, job.Tenant)
		if err != nil {
			return err
		}
		person, err := account.LoadByHandle(ctx, tx, workspace.ID, job.Email)
		if err != nil {
			return err
		}
		token, err := issueLink(ctx, tx, actor.Stranger(workspace.ID, job.Address), now, person, MailedLinkLife)
		if err != nil {
			return err
		}
		return s.Mail.Queue(ctx, tx, now, mail.Email{
			TenantID: workspace.ID, Kind: mail.PasswordLink, AccountID: &person.ID, Token: token,
		})
	})
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Conflict) {
		return nil // nobody to write to
	}
	return err
}
