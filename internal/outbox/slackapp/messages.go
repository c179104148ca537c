package slackapp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/slackapp/slackappsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Kind is what a message is about.
type Kind string

// The kinds. Only a Request is updated after it was posted.
const (
	Notice  Kind = "notice"
	Request Kind = "request"
	Outcome Kind = "outcome"

	ReviewWaiting  Kind = "review_waiting"
	ReviewReminder Kind = "review_reminder"
)

// Message is one to send. Its words are chosen just before it leaves.
type Message struct {
	TenantID  uuid.UUID
	Kind      Kind
	AccountID *uuid.UUID // nil for one to Channel
	Channel   string
	AboutID   *uuid.UUID  // the request or the review
	Ending    mail.Ending // of a Notice
	Posted    bool        // this is an update
}

// Compose words a message as things stand, or gives nil if it is no longer worth sending.
type Compose func(context.Context, time.Time, *App, Message) (*Content, error)

const (
	lease       = time.Minute
	messageLife = 8 * input.Day
)

var retries = []time.Duration{
	5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour,
}

// Queue sends a message once db's transaction commits, unless the workspace has no app or the same was queued before.
func Queue(ctx context.Context, db postgres.Querier, now time.Time, m Message) error {
	key := fmt.Sprintln(m.Kind, m.AccountID, strings.TrimPrefix(m.Channel, "#"), m.AboutID,
		m.Ending.ClusterID, m.Ending.RoleID, m.Ending.Namespace, m.Ending.EndsAt.UnixMicro())
	return slackappsql.New(db).Queue(ctx, slackappsql.QueueParams{
		ID: uuid.New(), TenantID: m.TenantID, Key: key, Kind: string(m.Kind), AccountID: m.AccountID, Channel: m.Channel,
		AboutID: m.AboutID, ClusterID: m.Ending.ClusterID, RoleID: m.Ending.RoleID, Namespace: m.Ending.Namespace,
		EndsAt: m.Ending.EndsAt, Now: now,
	})
}

// Revise has every copy of a request worded again.
func Revise(ctx context.Context, db postgres.Querier, requestID uuid.UUID) error {
	return slackappsql.New(db).Revise(ctx, requestID)
}

// Purge forgets the messages that nothing will update or repeat any more.
func (s *Service) Purge(ctx context.Context, now time.Time) error {
	return slackappsql.New(s.DB).Purge(ctx, now.Add(-messageLife))
}

// InUse reports whether any workspace has an app.
func (s *Service) InUse(ctx context.Context) (bool, error) {
	apps, err := slackappsql.New(s.DB).Versions(ctx)
	return len(apps) > 0, err
}

// drain sends what is due in one lane. The lanes have different rates, so none waits for another.
func (a *App) drain(ctx context.Context, lane string, compose Compose) error {
	q := slackappsql.New(a.service.DB)
	for ctx.Err() == nil {
		now := a.service.Now()
		row, err := q.Claim(ctx, now.Add(lease), a.TenantID, lane, now)
		if postgres.IsMissing(err) {
			return nil
		} else if err != nil {
			return err
		}
		if err := a.attempt(ctx, row, compose); err != nil {
			return err
		}
	}
	return nil
}

// attempt tries a claimed message once, and stores what is to become of it.
func (a *App) attempt(ctx context.Context, row slackappsql.SlackMessage, compose Compose) error {
	// A stop gives a call that has left a moment to be answered and noted.
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, cancel) })()

	q := slackappsql.New(a.service.DB)
	next := slackappsql.SettleParams{ID: row.ID, Settled: row.Revision, Channel: row.Channel, Ts: row.Ts}
	to, content, err := a.prepare(ctx, row, compose)
	if err == nil && to != "" && content == nil && row.Ts == "" {
		return q.Drop(finishing, row.ID) // a notice may come due again
	}
	if err == nil && content != nil {
		err = a.send(finishing, row, to, *content, &next)
	}
	next.DueAt = a.service.Now()
	wait := retryAfter(err)
	switch {
	case err == nil:
	case errors.Is(err, errPerhapsSent) || wait == 0 && ctx.Err() == nil && int(row.Attempts) == len(retries):
		a.service.Log.WarnContext(ctx, "slack: message not sent", "kind", row.Kind, "error", describe(err))
	case wait > 0 || ctx.Err() != nil:
		next.Settled, next.Attempts, next.DueAt = row.Settled, row.Attempts, next.DueAt.Add(wait)
	default:
		next.Settled, next.Attempts, next.DueAt = row.Settled, row.Attempts+1, next.DueAt.Add(retries[row.Attempts])
	}
	if err := q.Settle(finishing, next); err != nil {
		return err
	}
	return sleep.For(ctx, wait) // the rest of the lane would only be refused too
}

// prepare waits for the message's turn, and only then words it. It gives no destination for someone whom Slack lacks.
func (a *App) prepare(
	ctx context.Context, row slackappsql.SlackMessage, compose Compose,
) (to string, content *Content, err error) {
	to = row.Channel
	if row.Ts == "" && row.AccountID != nil {
		to, err = a.userOf(ctx, *row.AccountID)
	}
	switch {
	case err != nil || to == "":
		return "", nil, err
	case row.Ts == "":
		err = a.awaitPost(ctx, to)
	default:
		err = a.await(ctx, updates)
	}
	if err != nil {
		return "", nil, err
	}
	content, err = compose(ctx, a.service.Now(), a, Message{
		TenantID: row.TenantID, Kind: Kind(row.Kind), AccountID: row.AccountID, AboutID: row.AboutID,
		Ending: mail.Ending{ClusterID: row.ClusterID, RoleID: row.RoleID, Namespace: row.Namespace, EndsAt: row.EndsAt},
		Posted: row.Ts != "",
	})
	a.service.warn(ctx, err)
	return to, content, err
}

var errPerhapsSent = errors.New("no answer came, so it may have been posted")

// send notes in next where a new message landed. Slack cannot drop a repeat, so a notice counts as sent from before it
// leaves, and is tried again only if it certainly was not. A request is rather posted twice than never.
func (a *App) send(
	ctx context.Context, row slackappsql.SlackMessage, to string, content Content, next *slackappsql.SettleParams,
) error {
	q, once := slackappsql.New(a.service.DB), Kind(row.Kind) == Notice
	if row.Ts != "" {
		_, _, _, err := a.api.UpdateMessageContext(ctx, to, row.Ts, content.options()...)
		return a.answered(ctx, updates, err)
	}
	if once {
		if err := q.Settle(ctx, *next); err != nil {
			return err
		}
	}
	channel, ts, err := a.post(ctx, to, content)
	if err != nil && once && !certainlyUnsent(err) {
		return errPerhapsSent
	} else if err != nil {
		return err
	}
	next.Channel, next.Ts = channel, ts
	a.service.warn(ctx, q.Delivered(ctx, a.TenantID, new(a.service.Now())))
	return nil
}

func certainlyUnsent(err error) bool {
	_, refused := errors.AsType[slack.SlackErrorResponse](err)
	_, failed := errors.AsType[slack.StatusCodeError](err)
	network, broke := errors.AsType[*net.OpError](err)
	return refused || failed || retryAfter(err) > 0 || broke && (network.Op == "dial" || network.Op == "proxyconnect")
}
