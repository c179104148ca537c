package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/factor"
)

// withoutFactor is all that is open to someone who has yet to set up a required second factor.
var withoutFactor = []string{
	"GET /me", "GET /me/factors", "POST /me/totp", "POST /me/totp/confirm", "POST /auth/logout",
}

type ownPassword struct {
	Password string `json:"password"`
}

type firstCode struct {
	Code string `json:"code"`
}

type recoveryCodes struct {
	RecoveryCodes []string `json:"recovery_codes" doc:"Shown this once"`
}

func (a *API) factors() {
	factors := a.signIns.Factors()
	prove := func(ctx context.Context, c call, in *body[ownPassword]) error {
		return a.signIns.Prove(ctx, c.Caller, c.Now, in.Body.Password, factor.Answer{})
	}
	route(a, op(http.MethodGet, "/me/factors", "List my second factors"),
		func(ctx context.Context, c call, _ *none) (*body[factor.Factors], error) {
			return answer(factor.Load(ctx, factors.DB, c.ID))
		})
	route(a, op(http.MethodPost, "/me/totp", "Begin to set up an authenticator"),
		func(ctx context.Context, c call, in *body[ownPassword]) (*body[factor.Authenticator], error) {
			if err := prove(ctx, c, in); err != nil {
				return nil, err
			}
			return answer(factors.BeginTOTP(ctx, c.Actor))
		})
	route(a, op(http.MethodPost, "/me/totp/confirm", "Turn that authenticator on with one of its codes"),
		func(ctx context.Context, c call, in *body[firstCode]) (*body[recoveryCodes], error) {
			codes, err := factors.ConfirmTOTP(ctx, c.Actor, c.Now, in.Body.Code)
			return answer(recoveryCodes{codes}, err)
		})
	route(a, op(http.MethodPost, "/me/totp/remove", "Turn my authenticator off"),
		func(ctx context.Context, c call, in *body[ownPassword]) (*none, error) {
			if err := prove(ctx, c, in); err != nil {
				return nil, err
			}
			return nil, factors.RemoveTOTP(ctx, c.Actor, c.Now)
		})
	route(a, op(http.MethodPost, "/me/recovery-codes", "Replace my recovery codes"),
		func(ctx context.Context, c call, in *body[ownPassword]) (*body[recoveryCodes], error) {
			if err := prove(ctx, c, in); err != nil {
				return nil, err
			}
			codes, err := factors.RenewRecoveryCodes(ctx, c.Actor, c.Now)
			return answer(recoveryCodes{codes}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}/factors", "Reset another person's second factors"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, factors.Reset(ctx, c.Actor, c.Now, in.ID)
		})
}
