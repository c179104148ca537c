package api

import (
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
)

// call is who is calling, from where and when. On a public route the Caller is zero.
type call struct {
	signin.Caller
	Client signin.Client
	Now    time.Time
}

type callKey struct{}

func (a *API) admit(op operation) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		e := humaecho.UnwrapV4(ctx)
		if !op.raw {
			// The API reads nothing but JSON, and curl -d labels it as a form.
			e.Request().Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		}
		c := call{Client: signin.Client{Address: e.RealIP(), UserAgent: e.Request().UserAgent()}}
		if op.audience != anyone {
			var err error
			c.Caller, err = a.authorise(ctx.Context(), c.Client, header.Bearer(ctx.Header("Authorization")), op.audience)
			if err == nil && c.LacksFactor && !slices.Contains(withoutFactor, op.Method+" "+op.Path) {
				err = signin.ErrSetUpFactor
			}
			if err != nil {
				a.Fail(err, e)
				return
			}
		}
		if err := refuseUnread(ctx.Operation(), e.Request()); err != nil {
			a.Fail(err, e)
			return
		}
		next(huma.WithValue(ctx, callKey{}, c))
	}
}

// authorise is an early refusal only: each function in internal decides again for itself.
func (a *API) authorise(ctx context.Context, client signin.Client, token string, who audience) (signin.Caller, error) {
	if token == "" {
		return signin.Caller{}, fault.New(fault.Unauthenticated, "api.no_token")
	}
	ctx, cancel := context.WithTimeout(ctx, signin.LookUpTime)
	defer cancel()
	now := a.now()
	caller, err := a.signIns.Bearer(ctx, now, client, token)
	if err != nil {
		return caller, err
	}
	if err := a.signIns.Touch(ctx, now, caller); err != nil {
		return caller, err
	}
	switch who {
	case admins:
		return caller, caller.MayManage()
	case overseers:
		return caller, caller.MayReadAll()
	default:
		return caller, nil
	}
}
