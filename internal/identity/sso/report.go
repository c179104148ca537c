package sso

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Report is what a test found.
type Report struct {
	Claims
	Account string   // whom the person would be signed in as
	Mapped  []string // the groups that they would be put in
	Silent  bool     // the provider gave a refresh token
	// Failure is nil only if an admin would get in, since requiring sign-on must lock no workspace out.
	Failure *fault.Error
}

// test links nobody.
func (s *Service) test(
	ctx context.Context, by actor.Actor, now time.Time, p ssosql.SsoProvider, c Claims, silent bool,
) (Report, error) {
	links, err := linksFor(ctx, s.DB, p.TenantID, c.Groups)
	if err != nil {
		return Report{}, err
	}
	report := Report{
		Claims: c, Silent: silent, Mapped: paging.Map(links, func(l ssosql.GroupLinksRow) string { return l.Name }),
	}
	m, err := identify(ctx, s.DB, now, p, c)
	if _, refused := errors.AsType[*refusal](err); refused {
		report.Failure = fault.All(err)[0]
		return report, nil
	} else if err != nil {
		return report, err
	}
	report.Account = m.Email
	if m.Role != actor.Admin {
		report.Failure = fault.New(fault.Conflict, "sso.test_no_admin", fault.Args{Account: m.Email})
		return report, nil
	}
	return report, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := ssosql.New(tx).SetTested(ctx, p.TenantID, p.Revision, &now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.SSOTest, Details: audit.Details{Account: m.Email, Name: p.Issuer},
		})
	})
}
