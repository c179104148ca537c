// Package webhook posts a workspace's news to Slack, to Teams, or to a receiver of its own.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/webhook/webhooksql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Service keeps each workspace's one webhook.
type Service struct {
	DB      *postgres.DB
	Keys    *secret.Keyring
	Network netguard.Policy
	Client  *http.Client // made by Network
}

// Webhook is what may be shown of one. Its URL lets anyone post, so it never is.
type Webhook struct {
	Host        string           `json:"host"`
	Format      Format           `json:"format" enum:"slack,teams,json"`
	Language    locales.Language `json:"language"`
	DeliveredAt *time.Time       `json:"delivered_at,omitempty"`
	Failure     string           `json:"failure,omitempty" doc:"Why the last attempt failed, if it did"`
	FailedAt    *time.Time       `json:"failed_at,omitempty"`
}

// Setting is a webhook as an admin gives it.
type Setting struct {
	URL      string `json:"url"`
	Format   string `json:"format,omitempty" doc:"slack, teams or json. By default teams for an address of Teams, and otherwise slack"`
	Language string `json:"language,omitempty" doc:"en, the default, or es"`
}

type target struct {
	URL string
	Key []byte
}

func label(tenantID uuid.UUID) string { return "webhook " + tenantID.String() }

// Get gives admins and auditors the workspace's webhook, or nil.
func (s *Service) Get(ctx context.Context, by actor.Actor) (*Webhook, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	row, err := webhooksql.New(s.DB).Get(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return &Webhook{
		row.Host, Format(row.Format), locales.Language(row.Language), row.DeliveredAt, row.Failure, row.FailedAt,
	}, err
}

// Set adds or replaces the webhook, and returns its new signing secret this once. Admins only.
func (s *Service) Set(
	ctx context.Context, by actor.Actor, now time.Time, to Setting,
) (signingSecret string, err error) {
	if err := by.MayManage(); err != nil {
		return "", err
	}
	address, addressErr := s.Network.ReadURL("url", to.URL)
	language, languageErr := input.Choice("language", cmp.Or(to.Language, string(locales.English)), locales.Languages...)
	if err := errors.Join(addressErr, languageErr); err != nil {
		return "", err
	}
	format, err := input.Choice("format", cmp.Or(to.Format, string(usualFormat(address))), Formats...)
	if err != nil {
		return "", err
	}
	key := make([]byte, 32)
	rand.Read(key)
	plain, err := json.Marshal(target{address.String(), key})
	if err != nil {
		return "", err
	}
	return "whsec_" + base64.StdEncoding.EncodeToString(key), s.DB.Tx(ctx, func(tx pgx.Tx) error {
		event, err := s.retire(ctx, tx, by, now,
			audit.Event{Action: audit.WebhookSet, Details: audit.Details{Name: address.Host}})
		if err != nil {
			return err
		}
		if err := webhooksql.New(tx).Set(ctx, webhooksql.SetParams{
			TenantID: by.TenantID, Target: s.Keys.Encrypt(label(by.TenantID), plain), Host: address.Host,
			Language: string(language), Format: string(format),
		}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, event)
	})
}

// Delete removes the webhook, and with it what was still to be posted. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		event, err := s.retire(ctx, tx, by, now, audit.Event{Action: audit.WebhookDelete})
		if err != nil {
			return err
		}
		if _, err := webhooksql.New(tx).Delete(ctx, by.TenantID); err != nil {
			return fault.Missing(err)
		}
		return audit.Record(ctx, tx, by, now, event)
	})
}
