package account

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Profile is what people change about themselves. A nil field stays as it is.
type Profile struct {
	Name                 *string `json:"name,omitempty"`
	Language             *string `json:"language,omitempty" doc:"en or es; empty to follow the browser on pages and get e-mail in English"`
	TimeZone             *string `json:"time_zone,omitempty" example:"Europe/Madrid"`
	EmailNotifications   *bool   `json:"email_notifications,omitempty" doc:"E-mail me before a grant expires"`
	RequestNotifications *bool   `json:"request_notifications,omitempty" doc:"E-mail me about requests"`
	SlackNotifications   *bool   `json:"slack_notifications,omitempty" doc:"Message me in Slack before a grant expires"`
}

// SetProfile changes the actor's own account, and audits what really changed. People only: a bot's
// name is its identity in clusters.
func (s *Service) SetProfile(
	ctx context.Context, by actor.Actor, now time.Time, profile Profile,
) (after Account, err error) {
	if err := by.MustBePerson(); err != nil {
		return Account{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := accountsql.New(tx)
		row, err := q.Lock(ctx, by.TenantID, by.ID)
		if err != nil {
			return fault.Missing(err)
		}
		before := fromRow(row)
		after, err = profile.applyTo(before)
		if err != nil {
			return err
		}
		if err := q.SetProfile(ctx, accountsql.SetProfileParams{
			ID: by.ID, Name: after.Name, Language: (*string)(after.Language), TimeZone: after.TimeZone,
			EmailNotifications: after.EmailNotifications, RequestNotifications: after.RequestNotifications,
			SlackNotifications: after.SlackNotifications,
		}); err != nil {
			return err
		}
		return auditChanges(ctx, tx, by, now, after,
			change{action: audit.UserProfile, value: after.Name, made: after.Name != before.Name ||
				after.TimeZone != before.TimeZone || after.LanguageOr("") != before.LanguageOr("")},
			switched(audit.UserNotifications, "", before.EmailNotifications, after.EmailNotifications),
			switched(audit.UserNotifications, "slack", before.SlackNotifications, after.SlackNotifications),
			switched(audit.UserRequestNotifications, "", before.RequestNotifications, after.RequestNotifications),
		)
	})
	return after, err
}

func (p Profile) applyTo(a Account) (Account, error) {
	var nameErr, languageErr, zoneErr error
	if p.Name != nil {
		a.Name, nameErr = input.Line("name", *p.Name, MaxName)
	}
	if p.Language != nil {
		a.Language, languageErr = readLanguage(*p.Language)
	}
	if p.TimeZone != nil {
		a.TimeZone, zoneErr = readZone(*p.TimeZone)
	}
	if p.EmailNotifications != nil {
		a.EmailNotifications = *p.EmailNotifications
	}
	if p.RequestNotifications != nil {
		a.RequestNotifications = *p.RequestNotifications
	}
	if p.SlackNotifications != nil {
		a.SlackNotifications = *p.SlackNotifications
	}
	return a, errors.Join(nameErr, languageErr, zoneErr)
}

type change struct {
	action      audit.Action
	name, value string
	made        bool
}

func switched(action audit.Action, name string, before, after bool) change {
	return change{action, name, strconv.FormatBool(after), before != after}
}

func auditChanges(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, about Account, changes ...change,
) error {
	for _, c := range changes {
		if !c.made {
			continue
		}
		event := about.Event(c.action)
		event.Name, event.Value = c.name, c.value
		if err := audit.Record(ctx, tx, by, now, event); err != nil {
			return err
		}
	}
	return nil
}
