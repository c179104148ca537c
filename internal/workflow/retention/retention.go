// Package retention deletes the rows that have had their time.
package retention

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// purges has one entry for each package that keeps rows for a limited time. Each knows its own limit.
var purges = []func(context.Context, postgres.Querier, time.Time) error{
	accesscache.Purge, throttle.Purge, once.Purge, mail.Purge, invite.Purge, credential.Purge, undo.Purge,
	alert.Purge,
}

// Purge runs over the whole install. One failure stops none of the others.
func Purge(ctx context.Context, seals *seal.Service, now time.Time) error {
	workspaces, err := tenant.IDs(ctx, seals.DB)
	for _, purge := range purges {
		err = errors.Join(err, purge(ctx, seals.DB, now))
	}
	for _, id := range workspaces {
		err = errors.Join(err, purgeEvidence(ctx, seals, id, now))
	}
	return err
}
