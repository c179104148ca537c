package slackbot

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/views/news"
	"github.com/curfew/curfew/views/slackmsg"
)

// click is one click or submitted form, and who made it.
type click struct {
	*Bot
	ctx     context.Context
	now     time.Time
	app     *slackapp.App
	sent    slack.InteractionCallback
	channel string // where to answer
	reader  slackmsg.Reader
	by      actor.Actor
}

// Answer is a slackapp.Answer.
func (b *Bot) Answer(
	ctx context.Context, app *slackapp.App, sent slack.InteractionCallback,
) *slack.ViewSubmissionResponse {
	c := &click{
		Bot: b, ctx: ctx, now: b.Now(), app: app, sent: sent, channel: cmp.Or(sent.Channel.ID, sent.Container.ChannelID),
		reader: slackmsg.Reader{Language: app.Language, Zone: time.UTC},
	}
	submitted := sent.Type == slack.InteractionTypeViewSubmission
	var grantID string
	if submitted {
		grantID, c.channel, _ = strings.Cut(sent.View.PrivateMetadata, " ")
	} else if len(sent.ActionCallback.BlockActions) == 0 {
		return nil
	}
	err := c.identify()
	if err == nil && submitted {
		err = c.askMore(grantID)
	} else if err == nil {
		err = c.act(sent.ActionCallback.BlockActions[0])
	}
	if errors.Is(err, fault.ErrSignedOut) {
		err = c.offerLink()
	}
	if err == nil {
		return nil
	}
	first := fault.All(err)[0]
	if first.Kind >= fault.Internal {
		b.Log.ErrorContext(ctx, "slack: click failed", "error", err)
	}
	// A form's own errors may come too late to be shown in it, so they are also posted to that user alone.
	c.postEphemeral(first.In(c.reader.Language), "", "")
	if submitted && (first.Field == slackmsg.Duration || first.Field == slackmsg.Reason) {
		return slack.NewErrorsViewSubmissionResponse(map[string]string{first.Field: first.In(c.reader.Language)})
	}
	return nil
}

func (c *click) postEphemeral(sentence, address, label string) {
	if err := c.app.PostEphemeral(c.ctx, c.channel, c.sent.User.ID, c.reader.Say(sentence, address, label)); err != nil {
		c.Log.WarnContext(c.ctx, "slack: click not answered", "error", err)
	}
}

func (c *click) identify() error {
	if c.sent.Team.ID != c.app.TeamID || cmp.Or(c.sent.User.TeamID, c.app.TeamID) != c.app.TeamID {
		return slackapp.ErrGuest
	}
	person, by, err := c.Links.Identify(c.ctx, c.now, c.app.TenantID, c.sent.User.ID)
	if err != nil {
		return err
	}
	c.reader, c.by = readerOf(person), by
	c.ctx = credential.WithReauthorization(postgres.WithConnQuota(c.ctx, by.TenantID, by.ID, true), by, c.Now)
	return nil
}

func (c *click) offerLink() error {
	link, err := c.Links.ConfirmURL(c.ctx, c.now, c.app, c.sent.User.ID)
	if err == nil {
		c.postEphemeral(c.reader.Language.T("slack.link_first"), link, "slack.link_title")
	}
	return err
}

func (c *click) act(action *slack.BlockAction) error {
	value, duration, _ := strings.Cut(cmp.Or(action.Value, action.SelectedOption.Value), " ")
	id, err := uuid.Parse(value)
	if err != nil {
		return fault.ErrNotFound
	}
	switch action.ActionID {
	case slackmsg.Approve, slackmsg.ApproveForLess:
		approved, err := c.Requests.Approve(c.ctx, c.by, c.now, id, request.Decision{Duration: duration})
		if errors.Is(err, fault.ErrReauthenticate) {
			c.postEphemeral(c.reader.Language.T("slack.sensitive"), c.Requests.URL(c.by.TenantSlug, id), "slack.open")
			return nil
		} else if err == nil && approved.Status == request.Pending {
			c.postEphemeral(c.reader.Language.T("request.approval_counted"), "", "")
		}
		return err
	case slackmsg.Deny:
		_, err := c.Requests.Deny(c.ctx, c.by, c.now, id, request.Decision{})
		return err
	case slackmsg.MoreTime:
		ending, err := c.Requests.Extendable(c.ctx, c.by, c.now, id)
		if err != nil {
			return err
		}
		return c.app.OpenDialog(c.ctx, c.sent.TriggerID, c.reader.MoreTimeForm(ending.Reason, value+" "+c.channel))
	}
	return nil
}

// askMore never takes an emergency rule, since the form gives no warning of one.
func (c *click) askMore(grantID string) error {
	id, err := uuid.Parse(grantID)
	if err != nil || c.sent.View.State == nil {
		return fault.ErrNotFound
	}
	ending, err := c.Requests.Extendable(c.ctx, c.by, c.now, id)
	if err != nil {
		return err
	}
	typed := func(field string) string { return c.sent.View.State.Values[field][field].Value }
	draft := request.Draft{
		GrantID: &id, Duration: typed(slackmsg.Duration), Reason: typed(slackmsg.Reason), Emergency: new(false),
	}
	if may, err := c.Requests.MayAskMore(c.ctx, c.by, ending); err != nil {
		return err
	} else if !may { // as when it ends with a shift, so the same access is asked for from then on
		draft = draft.For(ending.Access())
		draft.GrantID = nil
		if !ending.Status.Over() {
			draft.StartsAt = ending.EndsAt
		}
	}
	asked, err := c.Requests.Ask(c.ctx, c.by, c.now, draft)
	if err != nil {
		return err
	}
	result := cmp.Or(news.Outcome(c.reader.Language, c.reader.Zone, asked), c.reader.Language.T("request.sent"))
	if asked.Unchanged {
		result = c.reader.Language.T("request.already_pending")
	}
	c.postEphemeral(result, c.Requests.URL(c.by.TenantSlug, asked.ID), "slack.open")
	return nil
}
