package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/outbox/mail"
)

type emailState struct {
	Email mail.Status `json:"email"`
}

type testResult struct {
	Sent bool `json:"sent" doc:"False while the mail service has not answered yet"`
}

type forgotten struct {
	Email  string `json:"email"`
	Tenant string `json:"tenant,omitempty"`
}

// Mail adds the state of e-mail, and asking for a password link by it.
func (a *API) Mail(ledger *mail.Service) {
	route(a, op(http.MethodGet, workspace+"/email", "Show whether e-mail is set up, and its last failure"),
		func(ctx context.Context, c call, _ *none) (*body[emailState], error) {
			status, err := ledger.Status(ctx, c.Actor)
			return answer(emailState{status}, err)
		})
	route(a, op(http.MethodPost, workspace+"/email/test", "Send me a test e-mail"),
		func(ctx context.Context, c call, _ *none) (*body[testResult], error) {
			sent, err := ledger.SendTest(ctx, c.Actor, c.Now)
			return answer(testResult{sent}, err)
		})
	route(a,
		op(http.MethodPost, "/auth/password/forgot", "E-mail a password link, if the address has an account").openTo(anyone),
		func(ctx context.Context, c call, in *body[forgotten]) (*none, error) {
			return nil, a.signIns.Forgot(ctx, c.Now, c.Client, in.Body.Tenant, in.Body.Email)
		})
}
