package trust

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/time/rate"
)

const (
	fetchTimeout = 10 * time.Second
	maxDocument  = 1 << 20
	// freshFor bounds how long a key that its issuer has withdrawn is still believed.
	freshFor = 10 * time.Minute
	// keptFor is how long the last keys serve while their issuer does not answer.
	keptFor = 24 * time.Hour
)

// issuerKeys is what this replica knows of one issuer's keys.
type issuerKeys struct {
	mu        sync.Mutex // held during a fetch, so that a burst of jobs makes one
	set       jose.JSONWebKeySet
	fetchedAt time.Time
	triedAt   time.Time // by the wall clock, when the last fetch ended
	failure   error
	fetches   *rate.Limiter // so that made-up tokens cannot make Curfew hammer an issuer
}

// signedBy reports whether an issuer signed a token. The error says why its keys could not be fetched.
func (s *Service) signedBy(
	ctx context.Context, now time.Time, issuer string, token *jose.JSONWebSignature,
) (bool, error) {
	asked := time.Now()
	entry, _ := s.issuers.LoadOrStore(issuer, &issuerKeys{fetches: rate.NewLimiter(rate.Every(15*time.Second), 5)})
	keys := entry.(*issuerKeys)
	keys.mu.Lock()
	defer keys.mu.Unlock()
	verifies := func(within time.Duration) bool {
		return now.Sub(keys.fetchedAt) < within && slices.ContainsFunc(keys.set.Keys, func(key jose.JSONWebKey) bool {
			_, err := token.Verify(key.Public())
			return err == nil
		})
	}
	if verifies(freshFor) {
		return true, nil
	}
	if keys.triedAt.Before(asked) && keys.fetches.AllowN(now, 1) {
		var set jose.JSONWebKeySet
		set, keys.failure = s.fetchKeys(ctx, issuer)
		if keys.failure == nil {
			keys.set, keys.fetchedAt = set, now
		}
		keys.triedAt = time.Now()
	}
	if verifies(keptFor) {
		return true, nil
	}
	return false, keys.failure
}

func (s *Service) fetchKeys(ctx context.Context, issuer string) (jose.JSONWebKeySet, error) {
	// Others wait for this fetch, so it does not end with its own caller.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
	defer cancel()
	discovery, err := fetch[struct {
		Keys string `json:"jwks_uri"`
	}](ctx, s, issuer+"/.well-known/openid-configuration")
	if err != nil {
		return jose.JSONWebKeySet{}, err
	}
	published, err := fetch[struct {
		Keys []json.RawMessage `json:"keys"`
	}](ctx, s, discovery.Keys)
	var set jose.JSONWebKeySet
	for _, raw := range published.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil { // a key of an unknown type is skipped (RFC 7517, section 5)
			set.Keys = append(set.Keys, key)
		}
	}
	return set, err
}

func fetch[T any](ctx context.Context, s *Service, address string) (document T, err error) {
	if _, err := s.Network.ReadURL("issuer", address); err != nil {
		return document, fmt.Errorf("fetch %s: %w", address, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return document, fmt.Errorf("fetch %s: %w", address, err)
	}
	request.Close = true // the next fetch is minutes away
	response, err := s.Client.Do(request)
	if err != nil {
		return document, fmt.Errorf("fetch the keys: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return document, fmt.Errorf("fetch %s: HTTP %d", address, response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&document); err != nil {
		return document, fmt.Errorf("read %s: %w", address, err)
	}
	return document, nil
}
