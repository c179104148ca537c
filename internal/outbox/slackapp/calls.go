package slackapp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/outbox/slackapp/slackappsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Content is what a message says. Slack reads Text, which phones show, as markup, so Escape what goes into it.
type Content struct {
	Text   string
	Blocks []slack.Block
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Escape makes text ping nobody where Slack reads markup.
func Escape(text string) string { return escaper.Replace(text) }

func (c Content) options() []slack.MsgOption {
	options := []slack.MsgOption{slack.MsgOptionText(c.Text, false), slack.MsgOptionDisableLinkUnfurl()}
	if c.Blocks != nil {
		options = append(options, slack.MsgOptionBlocks(c.Blocks...))
	}
	return options
}

func (a *App) awaitPost(ctx context.Context, to string) error {
	if err := a.await(ctx, posts); err != nil {
		return err
	}
	return a.await(ctx, postsTo(to))
}

func (a *App) post(ctx context.Context, to string, c Content) (channel, ts string, err error) {
	channel, ts, err = a.api.PostMessageContext(ctx, to, c.options()...)
	return channel, ts, a.answered(ctx, posts, err)
}

// PostEphemeral shows one user something in a channel that nobody else sees. It goes out without the database too,
// which keeps the rates, since it may have to say that the database is away.
func (a *App) PostEphemeral(ctx context.Context, channel, user string, c Content) error {
	if err := a.await(ctx, ephemerals); err != nil && !postgres.IsUnavailable(err) {
		return err
	}
	_, err := a.api.PostEphemeralContext(ctx, channel, user, c.options()...)
	return a.answered(ctx, ephemerals, err)
}

// OpenDialog answers a click with a form.
func (a *App) OpenDialog(ctx context.Context, trigger string, dialog slack.ModalViewRequest) error {
	if err := a.await(ctx, dialogs); err != nil {
		return err
	}
	_, err := a.api.OpenViewContext(ctx, trigger, dialog)
	return a.answered(ctx, dialogs, err)
}

// ErrGuest refuses a Slack user who is not a full member of the app's team.
var ErrGuest = fault.New(fault.Forbidden, "slack.guest")

// Describe gives a full member's name and address, as a person would recognise them.
func (a *App) Describe(ctx context.Context, userID string) (string, error) {
	if err := a.await(ctx, profiles); err != nil {
		return "", err
	}
	user, err := a.api.GetUserInfoContext(ctx, userID)
	if err := a.answered(ctx, profiles, err); err != nil {
		return "", err
	} else if !a.isMember(*user) {
		return "", ErrGuest
	}
	name, address := cmp.Or(user.RealName, user.Name), cmp.Or(user.Profile.Email, userID)
	return input.Excerpt(name) + " (" + input.Clip(address, 254) + ")", nil
}

func (a *App) isMember(user slack.User) bool {
	return !user.Deleted && !user.IsBot && !user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger &&
		cmp.Or(user.TeamID, a.TeamID) == a.TeamID
}

// How long what Slack said of an address is believed.
const (
	listInterval = 12 * time.Hour
	foundLife    = 25 * time.Hour
	missingLife  = 10 * time.Minute
)

// userOf gives the Slack user who is linked to an account or else has its address, or "".
func (a *App) userOf(ctx context.Context, accountID uuid.UUID) (string, error) {
	q := slackappsql.New(a.service.DB)
	known, err := q.UserOf(ctx, a.TeamID, a.service.Now(), accountID)
	if err != nil || known.Email == "" {
		return "", err
	} else if id := cmp.Or(known.Linked, known.Found); id != nil {
		return *id, nil
	}
	if err := a.await(ctx, lookUps); err != nil {
		return "", err
	}
	id, life := "", missingLife
	switch user, err := a.api.GetUserByEmailContext(ctx, known.Email); {
	case err != nil && err.Error() != "users_not_found":
		return "", a.answered(ctx, lookUps, err)
	case err == nil && a.isMember(*user):
		id, life = user.ID, foundLife
	}
	return id, q.SaveAddresses(ctx, a.service.Now().Add(life), []string{known.Email}, []string{id}, a.TenantID)
}

// manyPeople is more than can be looked up one by one within a minute.
const manyPeople = 49

// listUsers learns a large workspace's addresses ahead of need, so that a crowd of notices waits for no look-up.
func (a *App) listUsers(ctx context.Context) error {
	q, now := slackappsql.New(a.service.DB), a.service.Now()
	if claimed, err := q.ClaimListing(ctx, now.Add(listInterval), a.TenantID, now); err != nil || claimed == 0 {
		return err
	}
	if people, err := q.CountPeople(ctx, a.TenantID); err != nil || people <= manyPeople {
		return err
	}
	for page := a.api.GetUsersPaginated(slack.GetUsersOptionLimit(1000)); ; {
		next, err := page, a.await(ctx, listings)
		if err == nil {
			next, err = page.Next(ctx)
		}
		if wait := retryAfter(err); wait > 0 && sleep.For(ctx, wait) == nil {
			continue
		} else if next.Done(err) {
			return nil
		} else if err != nil {
			return a.answered(ctx, listings, err)
		}
		page = next
		members := slices.DeleteFunc(page.Users, func(user slack.User) bool { return !a.isMember(user) })
		emails := paging.Map(members, func(user slack.User) string { return input.Fold(user.Profile.Email) })
		ids := paging.Map(members, func(user slack.User) string { return user.ID })
		if err := q.SaveAddresses(ctx, now.Add(foundLife), emails, ids, a.TenantID); err != nil {
			return err
		}
	}
}
