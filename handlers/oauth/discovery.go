// Package oauth serves the parts of OAuth that programs call. The consent page is in package web.
package oauth

import (
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/platform/input"
)

const resourcePrefix = "/.well-known/oauth-protected-resource"

var grantTypes = []string{"authorization_code", "refresh_token"}

// Endpoints are discovery, registration and tokens.
type Endpoints struct {
	Service *oauth.Service
	Log     *slog.Logger
	Now     func() time.Time
	// Documents advertises client metadata documents. A client that sees this never falls back to registering, so it
	// cannot connect where Curfew does not reach the internet.
	Documents bool
}

// Mount adds the routes. There is no resource metadata for /mcp/{slug}, nor at the root: a client that finds
// some may ignore the key that it was given.
func (h Endpoints) Mount(e *echo.Echo) {
	e.GET("/.well-known/oauth-authorization-server", h.server)
	e.GET(resourcePrefix+"/mcp/:slug/agent", h.resource)
	e.GET(resourcePrefix+"/mcp/:slug/agent/", h.resource)
	e.POST("/oauth/register", h.register)
	e.POST("/oauth/token", h.token)
}

func (h Endpoints) server(c echo.Context) error {
	issuer := h.Service.Agents.PublicURL
	return c.JSON(http.StatusOK, struct {
		Issuer           string   `json:"issuer"`
		Authorisation    string   `json:"authorization_endpoint"`
		Token            string   `json:"token_endpoint"`
		Registration     string   `json:"registration_endpoint"`
		ResponseTypes    []string `json:"response_types_supported"`
		GrantTypes       []string `json:"grant_types_supported"`
		ChallengeMethods []string `json:"code_challenge_methods_supported"`
		AuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
		Documents        bool     `json:"client_id_metadata_document_supported"`
		Iss              bool     `json:"authorization_response_iss_parameter_supported"`
	}{
		issuer, issuer + "/oauth/authorize", issuer + "/oauth/token", issuer + "/oauth/register",
		[]string{"code"}, grantTypes, []string{"S256"}, []string{"none"}, h.Documents, true,
	})
}

// resource answers for any slug that could exist, so that it does not tell which do. The path stays as it was
// typed, because a client compares the resource with the URL that it was given.
func (h Endpoints) resource(c echo.Context) error {
	if _, err := input.Label("slug", c.Param("slug")); err != nil {
		return echo.ErrNotFound
	}
	issuer := h.Service.Agents.PublicURL
	return c.JSON(http.StatusOK, struct {
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
	}{issuer + strings.TrimPrefix(c.Request().URL.Path, resourcePrefix), "Curfew", []string{issuer}, []string{"header"}})
}
