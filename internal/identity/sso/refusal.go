package sso

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// reason is why someone was not let in. It is the word in the audit, and sso.refused.<reason> is its message.
type reason string

const (
	unreachable   reason = "unreachable"
	notPublic     reason = "not_public"
	notAProvider  reason = "discovery"
	denied        reason = "denied"
	grantRefused  reason = "grant"
	wrongIssuer   reason = "issuer"
	wrongAudience reason = "audience"
	wrongNonce    reason = "nonce"
	wrongSubject  reason = "subject"
	unsigned      reason = "signature"
	expired       reason = "expired"

	noAddress    reason = "no_address"
	unverified   reason = "unverified"
	notInvited   reason = "not_invited"
	otherSubject reason = "other_subject"
	disabled     reason = "disabled"

	anotherPerson      reason = "another_person"
	notReauthenticated reason = "not_reauthenticated"
)

// refusal's detail is a code, an issuer or an address. It is never the provider's own text, which may quote a secret.
type refusal struct {
	reason reason
	detail string
}

func refuse(why reason, detail string) error { return &refusal{why, input.Clip(detail, 300)} }

func (r *refusal) Error() string { return r.Unwrap().Error() }

func (r *refusal) Unwrap() error {
	kind := fault.Unauthenticated
	if r.outage() {
		kind = fault.Upstream
	}
	return fault.New(kind, "sso.refused."+string(r.reason), fault.Args{Detail: r.detail})
}

// outage reports whether the provider said nothing about the person.
func (r *refusal) outage() bool {
	return r.reason == unreachable || r.reason == notPublic || r.reason == notAProvider
}

func (r *refusal) describe(event audit.Event) audit.Event {
	event.Value, event.Name = string(r.reason), r.detail
	return event
}

// audited records err if it is a refusal, and returns it.
func audited(ctx context.Context, db postgres.Querier, by actor.Actor, now time.Time, err error) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		if failed := audit.Record(ctx, db, by, now, r.describe(audit.Event{Action: audit.SSORefuse})); failed != nil {
			return failed
		}
	}
	return err
}
