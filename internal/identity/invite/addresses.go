package invite

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// MaxAddresses is the most that one pasted list may hold.
const MaxAddresses = 500

var (
	wholeDomain = regexp.MustCompile(`@([\pL\pM\pN_-]+\.)+\pL[\pL\pM\pN-]*$`)
	// The standards allow any symbol beyond ASCII, but in practice it is a bullet or a quote that came with the paste.
	straySymbol = regexp.MustCompile(`[^\x00-\x7f\pL\pM\pN]`)
)

// ReadAddress reads an address that a person could have.
func ReadAddress(typed string) (string, error) {
	address, err := input.Email("email", typed)
	switch {
	case err != nil:
		return "", err
	case straySymbol.MatchString(address):
		return "", fault.Field("email", "input.email", fault.Args{Value: input.Excerpt(address)})
	case !wholeDomain.MatchString(address):
		return "", fault.Field("email", "invite.bad_domain", fault.Args{Value: input.Excerpt(address)})
	}
	return address, nil
}

// Result is what became of one entry of a list: it was Sent, or has a Fault.
type Result struct {
	Entry string
	Sent  Sent
	Fault *fault.Error
}

// CreateMany invites everyone in a pasted list, which stands in draft.Email. Admins only. An entry
// that is malformed or already known is reported, and spoils no other.
func (s *Service) CreateMany(ctx context.Context, by actor.Actor, now time.Time, draft Draft) ([]Result, error) {
	if err := by.MayManage(); err != nil {
		return nil, err
	}
	if _, _, err := draft.terms(); err != nil {
		return nil, err
	}
	entries := splitAddresses(draft.Email)
	switch {
	case len(entries) == 0:
		return nil, fault.Field("email", "input.required")
	case len(entries) > MaxAddresses:
		return nil, fault.Field("email", "invite.too_many", fault.Args{Count: MaxAddresses})
	}
	results := make([]Result, len(entries))
	for i, entry := range entries {
		draft.Email, results[i].Entry = entry, input.Excerpt(entry)
		sent, err := s.Create(ctx, by, now, draft)
		switch {
		case errors.Is(err, fault.ErrReauthenticate): // it is the same for all, so none has been sent
			return nil, err
		case err != nil:
			// Even a failure of the database is reported in its place: the links made so far are shown only once.
			results[i].Fault = fault.All(err)[0]
		default:
			results[i].Sent = sent
		}
	}
	return results, nil
}
