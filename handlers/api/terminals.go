package api

import (
	"context"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/identity/clilogin"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/platform/wire"
)

type refreshToken struct {
	RefreshToken string `json:"refresh_token"`
}

type clusterName struct {
	Cluster string `json:"cluster"`
}

type contextList struct {
	Contexts []wire.KubeContext `json:"contexts"`
}

type whoAmI struct {
	Account string    `json:"account"`
	Tenant  string    `json:"tenant"`
	EndsAt  time.Time `json:"ends_at" doc:"Of the sign-in, or of a bot's token"`
}

// Terminals adds what the curfew command signs in and reaches clusters with.
func (a *API) Terminals(terminals *clilogin.Service, tokens *token.Service) {
	route(a, creates("/auth/cli", "Begin to sign a terminal in").openTo(anyone),
		func(ctx context.Context, c call, in *body[wire.LoginRequest]) (*body[wire.DeviceAuthorization], error) {
			return answer(terminals.Begin(ctx, c.Now, c.Client, in.Body))
		})
	route(a, op(http.MethodPost, "/auth/cli/collect",
		"Collect the sign-in: 409 until it is answered, 403 if denied, 410 if expired").openTo(anyone),
		func(ctx context.Context, c call, in *body[wire.LoginClaim]) (*body[wire.TerminalTokens], error) {
			return answer(terminals.Collect(ctx, c.Now, c.Client, in.Body))
		})
	route(a,
		op(http.MethodPost, "/auth/cli/refresh", "Trade a refresh token for a JWT and the next refresh token").openTo(anyone),
		func(ctx context.Context, c call, in *body[refreshToken]) (*body[wire.TerminalTokens], error) {
			return answer(terminals.Refresh(ctx, c.Now, c.Client, in.Body.RefreshToken))
		})
	route(a, op(http.MethodPost, "/auth/cli/logout", "End the sign-in of a refresh token").openTo(anyone),
		func(ctx context.Context, c call, in *body[refreshToken]) (*none, error) {
			return nil, terminals.Logout(ctx, c.Now, c.Client, in.Body.RefreshToken)
		})
	route(a, op(http.MethodGet, "/me/sign-in", "Say whom I am signed in as, and until when"),
		func(_ context.Context, c call, _ *none) (*body[whoAmI], error) {
			return answer(whoAmI{c.Handle, c.TenantSlug, c.ExpiresAt}, nil)
		})
	route(a, op(http.MethodGet, "/me/contexts", "List what my kubeconfig needs for each cluster, less the tokens"),
		func(ctx context.Context, c call, _ *none) (*body[contextList], error) {
			contexts, err := tokens.Contexts(ctx, c.Actor, c.Now)
			return answer(contextList{contexts}, err)
		})
	route(a, creates("/me/cluster-tokens", "Make a token for one cluster that ends within an hour, or with this sign-in"),
		func(ctx context.Context, c call, in *body[clusterName]) (*body[wire.KubeToken], error) {
			return answer(tokens.Short(ctx, c.Actor, c.Now, c.ExpiresAt, in.Body.Cluster))
		})
}
