package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
)

const maxTokenRequest = 16 << 10

// register makes every client a public one, whatever it asked to be, and says so in the answer.
func (h Endpoints) register(c echo.Context) error {
	var client oauth.Client
	if json.NewDecoder(http.MaxBytesReader(c.Response().Writer, c.Request().Body, oauth.MaxMetadata)).
		Decode(&client) != nil {
		return h.refuse(c, "invalid_client_metadata", fault.New(fault.Invalid, "fault.unreadable"))
	}
	now := h.Now()
	client, err := h.Service.Register(c.Request().Context(), now, c.RealIP(), client)
	if err != nil {
		return h.refuse(c, "invalid_redirect_uri", err)
	}
	return c.JSON(http.StatusCreated, struct {
		oauth.Client
		IssuedAt      int64    `json:"client_id_issued_at"`
		AuthMethod    string   `json:"token_endpoint_auth_method"`
		GrantTypes    []string `json:"grant_types"`
		ResponseTypes []string `json:"response_types"`
	}{client, now.Unix(), "none", grantTypes, []string{"code"}})
}

func (h Endpoints) token(c echo.Context) error {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxTokenRequest)
	if r.ParseForm() != nil {
		return h.refuse(c, "invalid_request", fault.New(fault.Invalid, "fault.unreadable"))
	}
	// Some libraries send even a public client's id as a user name.
	user, _, _ := r.BasicAuth()
	user, _ = url.QueryUnescape(user)
	form := r.PostForm
	e := oauth.Exchange{ClientID: cmp.Or(form.Get("client_id"), user), Resource: form.Get("resource"), Address: c.RealIP()}
	var tokens oauth.Tokens
	var err error
	switch form.Get("grant_type") {
	case "authorization_code":
		e.Ticket, e.Verifier, e.RedirectURI = form.Get("code"), form.Get("code_verifier"), form.Get("redirect_uri")
		tokens, err = h.Service.Redeem(r.Context(), h.Now(), e)
	case "refresh_token":
		e.Ticket = form.Get("refresh_token")
		tokens, err = h.Service.Refresh(r.Context(), h.Now(), e)
	default:
		return h.refuse(c, "unsupported_grant_type", fault.New(fault.Invalid, "oauth.grant_type"))
	}
	if err != nil {
		return h.refuse(c, "invalid_grant", err)
	}
	return c.JSON(http.StatusOK, tokens)
}

// refuse uses code only for the client's own mistakes: on invalid_grant a client throws its tokens away, which
// it must not do because the database was down.
func (h Endpoints) refuse(c echo.Context, code string, err error) error {
	problem, status := fault.All(err)[0], http.StatusBadRequest
	switch {
	case problem.Kind == fault.Internal:
		h.Log.ErrorContext(c.Request().Context(), "an OAuth request failed", "error", err)
		code, status = "server_error", int(problem.Kind)
	case problem.Kind != fault.Invalid:
		code, status = "temporarily_unavailable", int(problem.Kind)
		header.SetRetryAfter(c.Response().Header(), problem.RetryAfter)
	case problem.Field == "resource":
		code = "invalid_target"
	}
	return c.JSON(status, struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}{code, problem.Error()})
}
