// Package slackbot is the surface in Slack: it words the messages, and turns clicks into the actions that pages call.
package slackbot

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/slacklink"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/noticemail"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/slackmsg"
)

// Bot holds what messages and clicks need.
type Bot struct {
	DB       *postgres.DB
	Links    *slacklink.Service
	Requests *request.Service
	Receipts *receipt.Service
	Notices  *noticemail.Service
	Log      *slog.Logger
	Now      func() time.Time
}

func readerOf(person account.Account) slackmsg.Reader {
	return slackmsg.Reader{Language: person.LanguageOr(locales.English), Zone: person.Location()}
}

// Compose is a slackapp.Compose.
func (b *Bot) Compose(
	ctx context.Context, now time.Time, app *slackapp.App, m slackapp.Message,
) (*slackapp.Content, error) {
	reader := slackmsg.Reader{Language: app.Language, Zone: time.UTC}
	var person account.Account
	if m.AccountID != nil {
		var err error
		person, err = account.LoadEvenDeleted(ctx, b.DB, m.TenantID, *m.AccountID)
		if err != nil || person.Disabled && !m.Posted {
			return nil, err
		}
		reader = readerOf(person)
	}
	if m.Kind == slackapp.Notice {
		ending, err := b.Notices.StillDue(ctx, now, person, m.Ending)
		if err != nil || ending == nil || !person.SlackNotifications {
			return nil, err
		}
		return reader.Notice(*ending), nil
	}
	if m.Kind == slackapp.ReviewWaiting || m.Kind == slackapp.ReviewReminder {
		return b.aboutReview(ctx, person, m)
	}
	asked, err := request.Load(ctx, b.DB, m.TenantID, *m.AboutID, now)
	if err != nil {
		return nil, err
	}
	workspace, err := tenant.Load(ctx, b.DB, m.TenantID)
	if err != nil {
		return nil, err
	}
	link := b.Requests.URL(workspace.Slug, asked.ID)
	if m.Kind == slackapp.Outcome {
		return reader.Outcome(asked, link), nil
	}
	if m.AccountID != nil && !m.Posted && !asked.Emergency {
		err := b.Requests.MayDecide(ctx, person.Actor("", ""), asked)
		if asked.Status != request.Pending || fault.Is(err, fault.Forbidden) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	last, err := b.lastReceipt(ctx, now, m.TenantID, asked)
	return reader.Request(asked, last, now, link, person.Role == actor.Admin), err
}

// lastReceipt is the requester's own part of the grant that a pending request extends, or else of their latest.
func (b *Bot) lastReceipt(
	ctx context.Context, now time.Time, tenantID uuid.UUID, asked request.Request,
) (*receipt.Receipt, error) {
	if asked.Status != request.Pending {
		return nil, nil
	}
	id := asked.GrantID
	if id == nil {
		ever, err := grant.Holdings(ctx, b.DB, tenantID, asked.AccountID, now, time.Unix(0, 0))
		ever = slices.DeleteFunc(ever, func(g grant.Grant) bool { return g.Status == grant.Scheduled })
		if err != nil || len(ever) == 0 {
			return nil, err
		}
		id = new(slices.MaxFunc(ever, func(a, b grant.Grant) int { return a.StartsAt.Compare(b.StartsAt) }).ID)
	}
	last, err := b.Receipts.Recorded(ctx, now, tenantID, *id, asked.AccountID)
	return &last, err
}

// aboutReview gives nil to a reviewer who has nothing left to decide.
func (b *Bot) aboutReview(ctx context.Context, person account.Account, m slackapp.Message) (*slackapp.Content, error) {
	waiting, err := review.Waiting(ctx, b.DB, person.Actor("", ""))
	at := slices.IndexFunc(waiting, func(due review.Due) bool { return due.ID == *m.AboutID })
	if at < 0 {
		return nil, err
	}
	workspace, err := tenant.Load(ctx, b.DB, m.TenantID)
	link := b.Requests.PublicURL + "/reviews?tenant=" + workspace.Slug
	return readerOf(person).Review(waiting[at], m.Kind == slackapp.ReviewReminder, link), err
}
