package signin

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// handedLinkLife allows for a link that someone has to pass on.
const handedLinkLife = input.Day

// Link lets its bearer set one person's password, once.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// MakeLink makes a password link for an enabled person. Admins only.
func (s *Service) MakeLink(
	ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID,
) (link Link, err error) {
	if err := by.MayManage(); err != nil {
		return Link{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		person, err := account.Load(ctx, tx, by.TenantID, accountID)
		if err != nil {
			return err
		}
		token, err := issueLink(ctx, tx, by, now, person, handedLinkLife)
		if err != nil {
			return err
		}
		link = Link{s.LinkURL(token), now.Add(handedLinkLife)}
		return nil
	})
	return link, err
}

// OperatorFinds looks a person up for whoever runs the server.
func (s *Service) OperatorFinds(ctx context.Context, slug, email string) (account.Account, error) {
	workspace, err := tenant.LoadBySlug(ctx, s.DB, slug)
	if fault.Is(err, fault.NotFound) {
		return account.Account{}, fault.Field("tenant", "tenant.unknown", fault.Args{Value: input.Excerpt(slug)})
	} else if err != nil {
		return account.Account{}, err
	}
	return (&account.Service{DB: s.DB}).Find(ctx, actor.Operator(workspace.ID), "email", email)
}

// OperatorLink is MakeLink for whoever runs the server.
func (s *Service) OperatorLink(ctx context.Context, now time.Time, slug, email string) (Link, error) {
	person, err := s.OperatorFinds(ctx, slug, email)
	if err != nil {
		return Link{}, err
	}
	return s.MakeLink(ctx, actor.Operator(person.TenantID), now, person.ID)
}

// LinkURL is the page for a link's token.
func (s *Service) LinkURL(token string) string { return s.PublicURL + "/password/" + token }

func issueLink(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, person account.Account, life time.Duration,
) (string, error) {
	if person.Kind != actor.Person || person.Disabled {
		return "", fault.New(fault.Conflict, "signin.no_link")
	}
	byOperator := by == actor.Operator(person.TenantID)
	if !byOperator {
		if err := PasswordsOn(ctx, tx, person.TenantID); err != nil {
			return "", err
		}
	}
	token, hash := secret.NewToken("")
	if err := credential.StoreLink(ctx, tx, credential.NewLink{
		Hash: hash, TenantID: person.TenantID, AccountID: person.ID, ExpiresAt: now.Add(life),
		ByOperator: byOperator, MadeBy: by.AccountID(),
	}); err != nil {
		return "", err
	}
	return token, audit.Record(ctx, tx, by, now, person.Event(audit.UserPasswordLink))
}

// OpenLink says whose link it is, and changes nothing. One that was used, has expired, or was made by
// someone who is no longer an admin is Gone.
func (s *Service) OpenLink(ctx context.Context, now time.Time, token string) (account.Account, error) {
	return openLink(ctx, s.DB, now, token)
}

func openLink(ctx context.Context, db signinsql.DBTX, now time.Time, token string) (account.Account, error) {
	switch row, err := signinsql.New(db).Link(ctx, secret.Hash(token)); {
	case postgres.IsMissing(err):
		return account.Account{}, fault.New(fault.NotFound, "signin.link_unknown")
	case err != nil:
		return account.Account{}, err
	case row.UsedAt != nil:
		return account.Account{}, fault.New(fault.Gone, "signin.link_used")
	case row.Withdrawn:
		return account.Account{}, fault.New(fault.Gone, "signin.link_withdrawn")
	case !row.ExpiresAt.After(now):
		return account.Account{}, fault.New(fault.Gone, "signin.link_expired")
	default:
		return account.Load(ctx, db, row.TenantID, row.AccountID)
	}
}

// UseLink sets the password, ends the person's sign-ins and their other links, and signs them in afresh. The
// link does not stand in for a second factor.
func (s *Service) UseLink(
	ctx context.Context, now time.Time, client Client, token, password string, answer factor.Answer,
) (Caller, error) {
	person, err := s.OpenLink(ctx, now, token)
	if err != nil {
		return Caller{}, err
	}
	hash, err := account.HashNewPassword("password", password)
	if err != nil {
		return Caller{}, err
	}
	if err := s.checkFactor(ctx, now, client, person, answer); err != nil {
		return Caller{}, err
	}
	var proof credential.Proof
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		if _, err := openLink(ctx, tx, now, token); err != nil {
			return err
		}
		proof, err = proofOfLink(ctx, tx, now, person, token)
		if err != nil {
			return err
		}
		return setPassword(ctx, tx, person.Actor("", client.Address), now, person, hash)
	}); err != nil {
		return Caller{}, err
	}
	return s.start(ctx, now, client, person, &hash, proof)
}
