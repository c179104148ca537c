package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/workflow/noticemail"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/views/email"
)

// longestWait is how long a worker sits out the rate limit, which also holds back the rest of its
// queue. After a longer wait the ledger queues the e-mail again.
const longestWait = 5 * time.Second

// mailer words the e-mails and sends them.
type mailer struct {
	DB       *postgres.DB
	Ledger   *mail.Service
	Notices  *noticemail.Service
	Invites  *invite.Service
	SignIns  *signin.Service
	Requests *request.Service
	Reviews  *review.Service
}

// Mail registers the work, if e-mail is set up.
func (r *Runner) Mail(
	ledger *mail.Service, notices *noticemail.Service, invites *invite.Service,
	signIns *signin.Service, requests *request.Service, reviews *review.Service,
) {
	m := mailer{r.db, ledger, notices, invites, signIns, requests, reviews}
	if !m.Ledger.Enabled() {
		return
	}
	r.queue(mail.Queue, ledger.Pace().Workers)
	r.queue(mail.NoticeQueue, ledger.Pace().Workers)
	r.often(2*time.Second, "find_emails", func(ctx context.Context, now time.Time) error {
		return errors.Join(m.Ledger.Requeue(ctx, now), m.Notices.QueueDue(ctx, now))
	})
	work(r, 0, func(ctx context.Context, job signin.ForgotJob) error { return m.SignIns.MailLink(ctx, r.now(), job) })
	work(r, ledger.Pace().Call+3*longestWait, func(ctx context.Context, job mail.SendJob) error {
		id, found, err := m.Ledger.Pick(ctx, r.now(), job)
		if !found {
			return err
		}
		for began := time.Now(); ; {
			wait, err := m.Ledger.Attempt(ctx, r.now(), id, m.compose)
			if err != nil || wait == 0 || time.Since(began)+wait > longestWait || sleep.For(ctx, wait) != nil {
				return err
			}
		}
	})
}

func (m mailer) compose(ctx context.Context, now time.Time, e mail.Email) (*mail.Message, error) {
	letter, err := m.letter(ctx, now, e)
	// A link that no longer works, or an account that was deleted, is no longer worth an e-mail.
	if fault.Is(err, fault.Gone) || fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	if err != nil || letter == nil {
		return nil, err
	}
	return letter.Message(ctx)
}

func (m mailer) letter(ctx context.Context, now time.Time, e mail.Email) (*email.Letter, error) {
	if e.Kind == mail.Invitation {
		invitation, err := m.Invites.Open(ctx, now, e.Token)
		if err != nil {
			return nil, err
		}
		return new(email.Invitation(invitation, m.Invites.URL(e.Token))), nil
	}
	reader, err := m.reader(ctx, e)
	// An alert goes to whoever was an admin when it was raised, or disabling them next would silence it.
	if err != nil || reader.Disabled && e.Kind != mail.Alert {
		return nil, err
	}
	switch e.Kind {
	case mail.Notice:
		ending, err := m.Notices.StillDue(ctx, now, reader.Account, e.Ending)
		if err != nil || ending == nil || !reader.EmailNotifications {
			return nil, err
		}
		return new(email.Notice(reader, *ending, m.unsubscribeURL(reader, account.GrantEndings))), nil
	case mail.PasswordLink:
		_, err := m.SignIns.OpenLink(ctx, now, e.Token)
		return new(email.PasswordLink(reader, m.SignIns.LinkURL(e.Token))), err
	case mail.RequestWaiting, mail.RequestEscalated, mail.RequestOutcome:
		return m.aboutRequest(ctx, now, reader, e)
	case mail.RetentionLowered:
		lowerings, err := tenant.Lowerings(ctx, m.DB, e.TenantID, now)
		if err != nil || len(lowerings) == 0 {
			return nil, err
		}
		return new(email.RetentionLowered(reader, lowerings)), nil
	case mail.Alert:
		told, err := alert.Bulletin(ctx, m.DB, e.TenantID, *e.AboutID)
		if err != nil {
			return nil, err
		}
		return new(email.Alerts(reader, told)), nil
	case mail.ReviewWaiting, mail.ReviewReminder, mail.ReviewShrunk:
		return m.aboutReview(ctx, reader, e)
	case mail.FactorsReset:
		return new(email.FactorsReset(reader)), nil
	case mail.Test:
		return new(email.Test(reader)), nil
	default:
		return nil, fmt.Errorf("this release cannot word an e-mail of kind %q", e.Kind)
	}
}

func (m mailer) aboutRequest(
	ctx context.Context, now time.Time, reader email.Reader, e mail.Email,
) (*email.Letter, error) {
	asked, err := request.Load(ctx, m.DB, e.TenantID, *e.AboutID, now)
	if err != nil || !reader.RequestNotifications {
		return nil, err
	}
	unsubscribe := m.unsubscribeURL(reader, account.Requests)
	if e.Kind == mail.RequestOutcome {
		return new(email.RequestOutcome(reader, asked, unsubscribe)), nil
	}
	err = m.Requests.MayDecide(ctx, reader.Actor("", ""), asked)
	if asked.Status != request.Pending || fault.Is(err, fault.Forbidden) {
		return nil, nil
	}
	if e.Kind == mail.RequestEscalated {
		return new(email.RequestEscalated(reader, asked, unsubscribe)), err
	}
	return new(email.RequestWaiting(reader, asked, unsubscribe)), err
}

func (m mailer) reader(ctx context.Context, e mail.Email) (r email.Reader, err error) {
	r.PublicURL = m.SignIns.PublicURL
	r.Account, err = account.LoadEvenDeleted(ctx, m.DB, e.TenantID, *e.AccountID)
	if err != nil {
		return r, err
	}
	r.Workspace, err = tenant.Load(ctx, m.DB, e.TenantID)
	return r, err
}

func (m mailer) unsubscribeURL(r email.Reader, topic account.Topic) string {
	return r.PublicURL + "/unsubscribe/" + account.UnsubscribeToken(m.Ledger.Keys, r.Account, topic)
}
