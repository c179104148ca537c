// Package slackapp keeps each workspace's Slack app, sends and updates its messages within Slack's rates, and listens
// for its clicks. What a message says, and what a click does, is for its callers to decide.
package slackapp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/slackapp/slackappsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Service keeps the apps.
type Service struct {
	DB     *postgres.DB
	Keys   *secret.Keyring
	URL    string // of Slack's API, ending in a slash
	Client *http.Client
	Now    func() time.Time
	Log    *slog.Logger
}

// Setting is an app as an admin gives it.
type Setting struct {
	BotToken string `json:"bot_token" example:"xoxb-…"`
	AppToken string `json:"app_token" example:"xapp-…"`
	Channel  string `json:"channel,omitempty" doc:"For the requests whose rule names none"`
	Language string `json:"language,omitempty" doc:"Of what is posted to channels: en, the default, or es"`
}

// Status is what may be shown of an app.
type Status struct {
	Team        string           `json:"team"`
	Channel     string           `json:"channel"`
	Language    locales.Language `json:"language"`
	Connected   bool             `json:"connected" doc:"Some replica is listening for clicks"`
	DeliveredAt *time.Time       `json:"delivered_at,omitempty"`
	Error       string           `json:"error,omitempty" doc:"The last one"`
	FailedAt    *time.Time       `json:"failed_at,omitempty"`
}

// App is a workspace's app, ready to be called.
type App struct {
	TenantID uuid.UUID
	TeamID   string
	Language locales.Language

	channel string
	api     *slack.Client
	service *Service
}

type tokens struct{ Bot, App string }

func label(tenantID uuid.UUID) string { return "slack " + tenantID.String() }

func (s *Service) client(t tokens) *slack.Client {
	return slack.New(t.Bot, slack.OptionAppLevelToken(t.App), slack.OptionAPIURL(s.URL), slack.OptionHTTPClient(s.Client))
}

// open fails with NotFound for a workspace that has no app.
func (s *Service) open(ctx context.Context, tenantID uuid.UUID) (*App, error) {
	row, err := slackappsql.New(s.DB).Get(ctx, tenantID)
	if err != nil {
		return nil, fault.Missing(err)
	}
	var stored tokens
	plain, err := s.Keys.Decrypt(label(tenantID), row.Tokens)
	if err == nil {
		err = json.Unmarshal(plain, &stored)
	}
	if err != nil {
		return nil, fmt.Errorf("open Slack's tokens: %w", err)
	}
	return &App{tenantID, row.TeamID, locales.Language(row.Language), row.Channel, s.client(stored), s}, nil
}

// Get gives admins and auditors the workspace's app, or nil.
func (s *Service) Get(ctx context.Context, by actor.Actor, now time.Time) (*Status, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return Load(ctx, s.DB, by.TenantID, now)
}

// Load is Get for a caller that has decided who may.
func Load(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, now time.Time) (*Status, error) {
	row, err := slackappsql.New(db).Get(ctx, tenantID)
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return &Status{
		Team: row.Team, Channel: row.Channel, Language: locales.Language(row.Language), DeliveredAt: row.DeliveredAt,
		Connected: row.ListeningAt != nil && now.Sub(*row.ListeningAt) < 3*heartbeat,
		Error:     row.Failure, FailedAt: row.FailedAt,
	}, err
}

// Set checks the tokens with Slack, and then adds or replaces the app. Admins only.
func (s *Service) Set(ctx context.Context, by actor.Actor, now time.Time, to Setting) (*Status, error) {
	if err := by.MayManage(); err != nil {
		return nil, err
	}
	given := tokens{strings.TrimSpace(to.BotToken), strings.TrimSpace(to.AppToken)}
	channel, channelErr := input.SlackChannel("channel", to.Channel)
	language, languageErr := input.Choice("language", cmp.Or(to.Language, string(locales.English)), locales.Languages...)
	if err := errors.Join(checkToken("bot_token", given.Bot, "xoxb-"), checkToken("app_token", given.App, "xapp-"),
		channelErr, languageErr); err != nil {
		return nil, err
	}
	event := audit.Event{Action: audit.SlackSet}
	if err := audit.CheckReauth(by, now, event); err != nil {
		return nil, err
	}
	team, err := s.client(given).AuthTestContext(ctx)
	if err != nil {
		return nil, refusal("bot_token", err)
	}
	if _, _, err := s.client(given).StartSocketModeContext(ctx); err != nil && retryAfter(err) == 0 {
		return nil, refusal("app_token", err)
	}
	plain, err := json.Marshal(given)
	if err != nil {
		return nil, fmt.Errorf("write Slack's tokens: %w", err)
	}
	event.Name, event.Value = team.Team, channel
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := slackappsql.New(tx)
		former, err := q.Get(ctx, by.TenantID)
		if err != nil && !postgres.IsMissing(err) {
			return err
		}
		event.PreviousValue = former.Team
		if err := q.DeleteIfOtherTeam(ctx, by.TenantID, team.TeamID); err != nil {
			return err
		}
		if err := q.Save(ctx, slackappsql.SaveParams{
			TenantID: by.TenantID, Version: uuid.New(), Tokens: s.Keys.Encrypt(label(by.TenantID), plain),
			AppTokenHash: secret.Hash(given.App), TeamID: team.TeamID, Team: team.Team, Channel: channel,
			Language: string(language), ListAt: now,
		}); postgres.IsDuplicate(err) {
			return fault.New(fault.Conflict, "slack.shared").On("app_token")
		} else if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, event)
	}); err != nil {
		return nil, err
	}
	return Load(ctx, s.DB, by.TenantID, now)
}

var tokenShape = regexp.MustCompile(`^[!-~]{6,500}$`)

func checkToken(field, token, prefix string) error {
	if !strings.HasPrefix(token, prefix) || !tokenShape.MatchString(token) {
		return fault.Field(field, "slack.bad_token", fault.Args{Value: prefix})
	}
	return nil
}

// refusal blames a field for what Slack itself refused, and Slack for anything else.
func refusal(field string, err error) error {
	if _, refused := errors.AsType[slack.SlackErrorResponse](err); refused {
		return fault.Field(field, "slack.refused_token", fault.Args{Detail: describe(err)})
	}
	return fault.New(fault.Upstream, "slack.failed", fault.Args{Detail: describe(err)})
}

func describe(err error) string {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // a socket's address is a ticket
	}
	return input.Clip(err.Error(), 200)
}

// Delete removes the app, and with it what was still to be sent. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		team, err := slackappsql.New(tx).Delete(ctx, by.TenantID)
		if err != nil {
			return fault.Missing(err)
		}
		return audit.Record(ctx, tx, by, now, audit.Event{Action: audit.SlackDelete, Details: audit.Details{Name: team}})
	})
}

// Test greets the actor and the app's channel now. Admins only.
func (s *Service) Test(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	app, err := s.open(ctx, by.TenantID)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	user, err := app.userOf(ctx, by.ID)
	if err == nil && user+app.channel == "" {
		return fault.New(fault.Conflict, "slack.nowhere", fault.Args{Account: by.Handle})
	}
	greeting := Content{Text: Escape(app.Language.T("slack.test_text", locales.Args{Actor: by.Handle}))}
	for _, to := range []string{user, app.channel} {
		if to != "" && err == nil {
			err = app.awaitPost(ctx, to)
		}
		if to != "" && err == nil {
			_, _, err = app.post(ctx, to, greeting)
		}
	}
	if err != nil {
		return fault.New(fault.Upstream, "slack.failed", fault.Args{Detail: describe(err)})
	}
	return slackappsql.New(s.DB).Delivered(ctx, by.TenantID, &now)
}
