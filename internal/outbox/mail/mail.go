// Package mail sends e-mail through Resend or SMTP, and never the same one twice.
//
// Each e-mail is a row in a ledger, inserted with the job that sends it. Before each call to Resend the
// row is marked "perhaps sent", with the request and its idempotency key. Only a plain refusal clears the
// mark. While it stands, any retry, on any replica and after any crash, repeats the same bytes under the
// same key, which Resend answers without sending again. SMTP has no such key, so there the mark ends the attempts.
package mail

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/resend/resend-go/v2"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/outbox/mail/mailsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Service is the ledger. Without a Sender it queues nothing.
type Service struct {
	DB     *postgres.DB
	Keys   *secret.Keyring
	Sender Sender
	Log    *slog.Logger
}

// Sender is a *Resend or an *SMTP.
type Sender interface {
	from() string
	pace() Pace
	// keyHash tells under whose account an idempotency key holds. It is nil if the sender has no such keys.
	keyHash() []byte
	// send makes one call. The ledger keeps each e-mail in the form that Resend takes, whichever sender it is for.
	send(ctx context.Context, id uuid.UUID, request *resend.SendEmailRequest, idempotencyKey string) outcome
}

// Pace is how a sender may be driven.
type Pace struct {
	Workers int           // for each queue, on each replica
	Call    time.Duration // the longest that one call takes
}

// Pace is that of the Sender.
func (s *Service) Pace() Pace { return s.Sender.pace() }

// Enabled reports whether e-mail is set up.
func (s *Service) Enabled() bool { return s.Sender != nil }

// Kind says what an e-mail is for.
type Kind string

// The kinds.
const (
	Notice       Kind = "notice"
	Invitation   Kind = "invitation"
	PasswordLink Kind = "password_link"
	Test         Kind = "test"

	RetentionLowered Kind = "retention_lowered"

	FactorsReset Kind = "factors_reset"
	Alert        Kind = "alert"

	ReviewWaiting  Kind = "review_waiting"
	ReviewReminder Kind = "review_reminder"
	ReviewShrunk   Kind = "review_shrunk"

	RequestWaiting   Kind = "request_waiting"
	RequestEscalated Kind = "request_escalated"
	RequestOutcome   Kind = "request_outcome"
)

// Notices have a queue of their own, so that a burst of them holds up nothing that a person waits for.
const (
	Queue       = "mail"
	NoticeQueue = "mail_notices"
)

// Email says what to write. It is worded only when it is about to leave.
type Email struct {
	TenantID  uuid.UUID
	Kind      Kind
	AccountID *uuid.UUID
	AboutID   *uuid.UUID
	Token     string // the secret in its link
	Ending    Ending // for a Notice
}

// Ending is the access that a notice is about. An account gets one e-mail for each.
type Ending struct {
	ClusterID, RoleID uuid.UUID
	Namespace         string
	EndsAt            time.Time
}

// SendJob makes an attempt at one e-mail. A second job for the same e-mail does no harm.
type SendJob struct {
	ID uuid.UUID `json:"id"`
	// Claims tells this job from one that a replica took to its death after calling Resend.
	Claims int32 `json:"claims"`

	Notice bool `json:"notice,omitempty"`
}

// Kind names the job in River.
func (SendJob) Kind() string { return "send_email" }

// InsertOpts allows one try. The ledger keeps the schedule, so that it goes by one clock and survives any crash.
func (j SendJob) InsertOpts() river.InsertOpts {
	opts := river.InsertOpts{Queue: Queue, MaxAttempts: 1, UniqueOpts: postgres.OneAtATime()}
	if j.Notice {
		opts.Queue = NoticeQueue
	}
	return opts
}

// requeueAfter is how long a queued e-mail may wait before it is checked that its job still exists.
const requeueAfter = 20 * time.Second

// Queue adds an e-mail that leaves if tx commits. A notice that is already in the ledger is left
// alone, unless it was cancelled before anything may have been sent.
func (s *Service) Queue(ctx context.Context, tx pgx.Tx, now time.Time, e Email) error {
	if !s.Enabled() {
		return nil
	}
	row := mailsql.InsertParams{
		ID: uuid.New(), TenantID: e.TenantID, Kind: string(e.Kind), AccountID: e.AccountID, AboutID: e.AboutID,
		DueAt: now, RequeueAt: now.Add(requeueAfter),
	}
	if e.Token != "" {
		row.Token = s.Keys.Encrypt(tokenLabel(row.ID), []byte(e.Token))
	}
	if e.Kind == Notice {
		row.ClusterID, row.RoleID = &e.Ending.ClusterID, &e.Ending.RoleID
		row.Namespace, row.EndsAt = &e.Ending.Namespace, &e.Ending.EndsAt
	}
	queued, err := mailsql.New(tx).Insert(ctx, row)
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	return s.DB.Enqueue(ctx, tx, SendJob{queued.ID, queued.Claims, e.Kind == Notice})
}

// QueueForServer is Queue for an action that a command may take beside the server, not knowing whether e-mail is set up
// there. A nil Service leaves the e-mail in the ledger for the server to find.
func (s *Service) QueueForServer(ctx context.Context, tx pgx.Tx, now time.Time, e Email) error {
	if s != nil {
		return s.Queue(ctx, tx, now, e)
	}
	_, err := mailsql.New(tx).Insert(ctx, mailsql.InsertParams{
		ID: uuid.New(), TenantID: e.TenantID, Kind: string(e.Kind), AccountID: e.AccountID, DueAt: now, RequeueAt: now,
	})
	return err
}

// pickedFor keeps other workers off a notice while one is wording it.
const pickedFor = 5 * time.Second

// Pick says which e-mail a job is to attempt, if any. A notice's job takes whichever due notice is about the soonest
// end, so that a long queue makes none miss its moment. There are as many jobs as notices.
func (s *Service) Pick(ctx context.Context, now time.Time, job SendJob) (id uuid.UUID, found bool, err error) {
	if !job.Notice {
		return job.ID, true, nil
	}
	id, err = mailsql.New(s.DB).PickNotice(ctx, now.Add(pickedFor), now)
	if postgres.IsMissing(err) {
		return id, false, nil
	}
	return id, err == nil, err
}

// Requeue queues a job for each e-mail whose next attempt has come, or whose job was lost.
func (s *Service) Requeue(ctx context.Context, now time.Time) error {
	// Not DB.Tx: this changes nobody's access, and runs too often to wake the gateway's cache.
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		rows, err := mailsql.New(tx).Requeue(ctx, now.Add(requeueAfter), now)
		for _, row := range rows {
			if err := s.DB.Enqueue(ctx, tx, SendJob{row.ID, row.Claims, Kind(row.Kind) == Notice}); err != nil {
				return err
			}
		}
		return err
	})
}

func tokenLabel(id uuid.UUID) string   { return "e-mail token " + id.String() }
func requestLabel(id uuid.UUID) string { return "e-mail " + id.String() }

// Purge deletes the ledger's rows after eight days. A notice's grant is over by then, so it cannot be sent again.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return mailsql.New(db).Purge(ctx, now.Add(-8*input.Day))
}
