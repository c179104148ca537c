package trust

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/identity/trust/trustsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/locales"
)

const (
	tokenLife = time.Hour
	// skew allows for an issuer whose clock is a little ahead.
	skew = time.Minute
)

var (
	errRefused = fault.New(fault.Unauthenticated, "trust.refused")
	// Refusals beyond these are not recorded, so that a stranger cannot fill the audit. They hold up no good token.
	refusalsFromNetwork = throttle.Limit{Name: "exchange network", Attempts: 60, Window: 15 * time.Minute}
	refusalsOfBot       = throttle.Limit{Name: "exchange bot", Attempts: 300, Window: 15 * time.Minute}

	algorithms = []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512,
		jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
	}
)

// Cause sorts refusals. Each has a message, trust.cause.<name>.
type Cause string

// The causes.
const (
	Unreadable Cause = "unreadable"
	Unsigned   Cause = "signature"
	NoKeys     Cause = "keys"
	Mismatch   Cause = "claim"
	NoOwner    Cause = "no_owner"
	Disabled   Cause = "disabled"
)

// Refusal is why an exchange failed. Only admins and auditors learn it.
type Refusal struct {
	At    time.Time `json:"at"`
	Cause Cause     `json:"cause" enum:"unreadable,signature,keys,claim,no_owner,disabled"`
	Claim string    `json:"claim,omitempty" doc:"The claim that did not match"`
	Value string    `json:"value,omitempty" doc:"What the token said there, or why the keys could not be fetched"`
}

// In words the refusal.
func (r Refusal) In(language locales.Language) string {
	return language.T("trust.cause."+string(r.Cause), locales.Args{Name: r.Claim, Value: r.Value})
}

// Exchange trades an ID token for an API token, for anyone. Every refusal reads the same.
func (s *Service) Exchange(
	ctx context.Context, now time.Time, address string, offer wire.TokenExchange,
) (wire.PipelineToken, error) {
	workspace, err := tenant.LoadBySlug(ctx, s.DB, offer.Tenant)
	var bot account.Account
	if err == nil {
		name := strings.TrimPrefix(input.Fold(offer.Bot), actor.BotPrefix)
		bot, err = account.LoadByHandle(ctx, s.DB, workspace.ID, actor.BotPrefix+name)
	}
	if fault.Is(err, fault.NotFound) {
		return wire.PipelineToken{}, errRefused
	} else if err != nil {
		return wire.PipelineToken{}, err
	}
	trusts, err := load(ctx, s.DB, bot.ID)
	if err != nil {
		return wire.PipelineToken{}, err
	}
	matched, run, refusal := s.match(ctx, now, trusts, strings.TrimSpace(offer.IDToken))
	if refusal == nil && bot.Disabled {
		refusal = &Refusal{Cause: Disabled}
	}
	if refusal != nil {
		stranger := actor.Stranger(workspace.ID, address)
		stranger.Run = run
		if err := s.record(ctx, stranger, now, bot, *refusal); err != nil {
			return wire.PipelineToken{}, err
		}
		return wire.PipelineToken{}, errRefused
	}
	by := bot.Actor(workspace.Slug, address)
	by.Run = run
	return s.issue(ctx, by, now, bot, matched)
}

// match finds the trust that takes a token. The run is known only if the token's signature holds.
func (s *Service) match(
	ctx context.Context, now time.Time, trusts []Trust, idToken string,
) (Trust, actor.Run, *Refusal) {
	var said idClaims
	signed, err := jose.ParseSignedCompact(idToken, algorithms)
	if err != nil || json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &said) != nil {
		return Trust{}, actor.Run{}, &Refusal{Cause: Unreadable}
	}
	mismatch := func(claim string) *Refusal { return &Refusal{Cause: Mismatch, Claim: claim, Value: said.shown(claim)} }
	issuer := strings.TrimRight(strings.Join(said.values("iss"), " "), "/")
	trusts = slices.DeleteFunc(trusts, func(t Trust) bool { return t.Issuer != issuer })
	if len(trusts) == 0 {
		return Trust{}, actor.Run{}, mismatch("iss")
	}
	// A trust may have been stored before its issuer was known to be shared.
	host, _, _ := strings.Cut(strings.TrimPrefix(issuer, "https://"), "/")
	trusts = slices.DeleteFunc(trusts, func(t Trust) bool { return !t.Claims.namesOwner(host) })
	if len(trusts) == 0 {
		return Trust{}, actor.Run{}, &Refusal{Cause: NoOwner, Claim: sharedIssuers[host].advised}
	}
	if genuine, err := s.signedBy(ctx, now, issuer, signed); err != nil {
		return Trust{}, actor.Run{}, &Refusal{Cause: NoKeys, Value: input.Clip(err.Error(), 300)}
	} else if !genuine {
		return Trust{}, actor.Run{}, &Refusal{Cause: Unsigned}
	}
	var expires, starts float64
	if json.Unmarshal(said["exp"], &expires) != nil || expires <= float64(now.Unix()) {
		return Trust{}, said.run(), mismatch("exp")
	}
	if said["nbf"] != nil && (json.Unmarshal(said["nbf"], &starts) != nil || starts > float64(now.Add(skew).Unix())) {
		return Trust{}, said.run(), mismatch("nbf")
	}
	nearest := slices.MinFunc(trusts, func(a, b Trust) int { return len(a.unmet(said)) - len(b.unmet(said)) })
	if unmet := nearest.unmet(said); len(unmet) > 0 {
		return Trust{}, said.run(), mismatch(unmet[0])
	}
	return nearest, said.run(), nil
}

func (s *Service) record(ctx context.Context, by actor.Actor, now time.Time, bot account.Account, r Refusal) error {
	if err := throttle.Take(ctx, s.DB, now, refusalsFromNetwork.For(bot.ID.String(), throttle.Network(by.Address)),
		refusalsOfBot.For(bot.ID.String())); fault.Is(err, fault.Throttled) {
		return nil
	} else if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := trustsql.New(tx).NoteRefusal(ctx, trustsql.NoteRefusalParams{
			AccountID: bot.ID, At: now, Cause: string(r.Cause), Claim: r.Claim, Value: r.Value,
		}); err != nil {
			return err
		}
		event := bot.Event(audit.TrustRefuse)
		event.Name, event.Value, event.Reason = r.Claim, r.Value, r.In(locales.English)
		return audit.Record(ctx, tx, by, now, event)
	})
}

func (s *Service) issue(
	ctx context.Context, by actor.Actor, now time.Time, bot account.Account, t Trust,
) (wire.PipelineToken, error) {
	run, err := json.Marshal(by.Run)
	if err != nil {
		return wire.PipelineToken{}, fmt.Errorf("write a token's run: %w", err)
	}
	pass := wire.PipelineToken{ExpiresAt: now.Add(tokenLife).Truncate(time.Second)}
	row := credential.NewToken{
		ID: uuid.New(), TenantID: bot.TenantID, AccountID: bot.ID, CreatedBy: bot.ID, CreatedAt: now,
		ExpiresAt: pass.ExpiresAt, TrustID: &t.ID, Run: run,
	}
	pass.Token, row.Hash = secret.NewToken(token.APIPrefix)
	return pass, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := trustsql.New(tx)
		if err := q.LockBot(ctx, bot.TenantID, bot.ID); err != nil {
			return err
		}
		if _, err := q.StillTrusted(ctx, t.ID); postgres.IsMissing(err) {
			return errRefused
		} else if err != nil {
			return err
		}
		if err := credential.StoreToken(ctx, tx, row); err != nil {
			return err
		}
		event := bot.Event(audit.TrustExchange)
		event.TargetID, event.Name, event.EndsAt, by.TokenID = &t.ID, t.Issuer, &pass.ExpiresAt, row.ID
		return audit.Record(ctx, tx, by, now, event)
	})
}
