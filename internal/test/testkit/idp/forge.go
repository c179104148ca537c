package idp

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"

	"github.com/golang-jwt/jwt/v5"
	"github.com/zitadel/oidc/v3/pkg/oidc"
)

// Forgery is what to get wrong in the ID tokens that follow.
type Forgery struct {
	Claims   jwt.MapClaims // replace the provider's
	OtherKey bool
}

// Forge sets it; nil makes the provider honest again.
func (p *Provider) Forge(f *Forgery) { p.forgery.Store(f) }

func (p *Provider) forging(honest http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f := p.forgery.Load()
		if f == nil {
			honest.ServeHTTP(w, r)
			return
		}
		recorded := httptest.NewRecorder()
		honest.ServeHTTP(recorded, r)
		var answer oidc.AccessTokenResponse
		err := json.Unmarshal(recorded.Body.Bytes(), &answer)
		if err == nil {
			answer.IDToken, err = p.resign(r, answer.IDToken, f)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer) // the test sees it if this fails
	}
}

func (p *Provider) resign(r *http.Request, raw string, f *Forgery) (string, error) {
	claims := jwt.MapClaims{}
	token, _, err := jwt.NewParser().ParseUnverified(raw, claims)
	if err != nil {
		return "", err
	}
	maps.Copy(claims, f.Claims)
	if f.OtherKey {
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return "", err
		}
		return token.SignedString(key)
	}
	own, err := p.store.SigningKey(r.Context())
	if err != nil {
		return "", err
	}
	return token.SignedString(own.Key())
}
