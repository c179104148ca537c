package account

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Topic is a kind of e-mail that a person may turn off.
type Topic byte

// The topics. Their values are in links that have been sent, so they never change.
const (
	GrantEndings Topic = 1
	Requests     Topic = 2
)

const (
	claimSize = 16 + 16 + 1 // workspace, account, topic
	proofSize = 18
)

// UnsubscribeToken lets its bearer turn one topic off for one person, and nothing else. It does not expire.
func UnsubscribeToken(keys *secret.Keyring, person Account, topic Topic) string {
	claim := slices.Concat(person.TenantID[:], person.ID[:], []byte{byte(topic)})
	return base64.RawURLEncoding.EncodeToString(append(claim, prove(keys, claim)...))
}

func prove(keys *secret.Keyring, claim []byte) []byte {
	return keys.Derive("unsubscribe " + string(claim))[:proofSize]
}

// Subscriber says whom and what a token is for, and changes nothing.
func (s *Service) Subscriber(ctx context.Context, token string) (Account, Topic, error) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) != claimSize+proofSize || !hmac.Equal(raw[claimSize:], prove(s.Keys, raw[:claimSize])) {
		return Account{}, 0, fault.New(fault.NotFound, "account.bad_unsubscribe_link")
	}
	person, err := Load(ctx, s.DB, uuid.UUID(raw[:16]), uuid.UUID(raw[16:32]))
	return person, Topic(raw[32]), err
}

// Unsubscribe turns a token's topic off, and is audited as the person's own change of preference.
func (s *Service) Unsubscribe(ctx context.Context, now time.Time, address, token string) (Account, error) {
	person, topic, err := s.Subscriber(ctx, token)
	if err != nil {
		return Account{}, err
	}
	off := Profile{EmailNotifications: new(false)}
	if topic == Requests {
		off = Profile{RequestNotifications: new(false)}
	}
	return s.SetProfile(ctx, person.Actor("", address), now, off)
}
