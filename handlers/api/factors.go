package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/platform/actor"
)

// withoutFactor is all that is open to someone who has yet to set up a required second factor.
var withoutFactor = []string{
	"GET /me", "GET /me/factors", "POST /me/totp", "POST /me/totp/confirm", "POST /auth/logout",
}

type proof struct {
	Password string `json:"password,omitempty" doc:"Needed if the account has no second factor"`
	Code     string `json:"code,omitempty" doc:"From an authenticator, or a recovery code. Needed if the account has a second factor"`
}

type firstCode struct {
	Code string `json:"code"`
}

type recoveryCodes struct {
	RecoveryCodes []string `json:"recovery_codes" doc:"Shown this once"`
}

func (a *API) factors() {
	factors := a.signIns.Factors()
	prove := func(ctx context.Context, c call, in *body[proof]) (actor.Actor, error) {
		return a.signIns.Reauthenticate(ctx, c.Caller, c.Now, in.Body.Password, factor.Answer{Code: in.Body.Code})
	}
	route(a, op(http.MethodGet, "/me/factors", "List my second factors"),
		func(ctx context.Context, c call, _ *none) (*body[factor.Factors], error) {
			return answer(factor.Load(ctx, a.db, c.ID))
		})
	route(a, op(http.MethodPost, "/me/totp", "Begin to set up an authenticator"),
		func(ctx context.Context, c call, in *body[proof]) (*body[factor.Authenticator], error) {
			proved, err := prove(ctx, c, in)
			if err != nil {
				return nil, err
			}
			return answer(factors.BeginTOTP(ctx, proved, c.Now))
		})
	route(a, op(http.MethodPost, "/me/totp/confirm", "Turn that authenticator on with one of its codes"),
		func(ctx context.Context, c call, in *body[firstCode]) (*body[recoveryCodes], error) {
			codes, err := factors.ConfirmTOTP(ctx, c.Actor, c.Now, in.Body.Code)
			return answer(recoveryCodes{append([]string{}, codes...)}, err)
		})
	route(a, op(http.MethodPost, "/me/totp/remove", "Turn my authenticator off"),
		func(ctx context.Context, c call, in *body[proof]) (*none, error) {
			proved, err := prove(ctx, c, in)
			if err != nil {
				return nil, err
			}
			return nil, factors.RemoveTOTP(ctx, proved, c.Now)
		})
	route(a, op(http.MethodPost, "/me/recovery-codes", "Replace my recovery codes"),
		func(ctx context.Context, c call, in *body[proof]) (*body[recoveryCodes], error) {
			proved, err := prove(ctx, c, in)
			if err != nil {
				return nil, err
			}
			codes, err := factors.RenewRecoveryCodes(ctx, proved, c.Now)
			return answer(recoveryCodes{codes}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}/factors", "Reset another person's second factors"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, factors.Reset(ctx, c.Actor, c.Now, in.ID)
		})
}
