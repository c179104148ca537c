package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// checkNewSecret offers the provider a made-up code and a made-up refresh token under the new secret. It refuses both
// in any case, and says whether the client or the grant was at fault. Providers differ in which of the two makes them
// check the client first.
func (s *Service) checkNewSecret(ctx context.Context, tenantID uuid.UUID, secret string) error {
	stored, err := ssosql.New(s.DB).Provider(ctx, tenantID)
	if postgres.IsMissing(err) || err == nil && (stored.RequiredAt == nil || secret == "") {
		return nil
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	p, err := s.discover(ctx, stored)
	if err != nil {
		return err
	}
	p.oauth.ClientSecret = secret
	_, codeErr := p.oauth.Exchange(p.ctx, rand.Text())
	_, refreshErr := p.oauth.TokenSource(p.ctx, &oauth2.Token{RefreshToken: rand.Text()}).Token()
	for _, err := range []error{codeErr, refreshErr} {
		switch answer, answered := errors.AsType[*oauth2.RetrieveError](err); {
		case !answered:
			return outage(err)
		case answer.ErrorCode == "invalid_client" || answer.Response.StatusCode == http.StatusUnauthorized:
			return fault.Field("client_secret", "sso.secret_refused")
		}
	}
	return nil
}
