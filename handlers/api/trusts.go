package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/wire"
)

type oneTrust struct {
	Trust trust.Trust `json:"trust"`
}

type trustOfBot struct {
	ID      uuid.UUID `path:"id"`
	TrustID uuid.UUID `path:"trust_id"`
}

// Trusts adds the OIDC trusts and the token exchange for CI pipelines.
func (a *API) Trusts(trusts *trust.Service) {
	const path = workspace + "/accounts/{id}/trusts"
	route(a, op(http.MethodPost, "/auth/oidc", "Trade a pipeline's ID token for a bot's API token").openTo(anyone),
		func(ctx context.Context, c call, in *body[wire.TokenExchange]) (*body[wire.PipelineToken], error) {
			return answer(trusts.Exchange(ctx, c.Now, c.Client.Address, in.Body))
		})
	route(a, creates(path, "Let a bot trust an issuer's ID tokens"),
		func(ctx context.Context, c call, in *bodyByID[trust.Draft]) (*body[oneTrust], error) {
			made, err := trusts.Create(ctx, c.Actor, c.Now, in.ID, in.Body)
			return answer(oneTrust{made}, err)
		})
	route(a, op(http.MethodGet, path, "List a bot's trusts, with the last refusal"),
		func(ctx context.Context, c call, in *byID) (*body[trust.Listing], error) {
			return answer(trusts.List(ctx, c.Actor, in.ID))
		})
	route(a, op(http.MethodDelete, path+"/{trust_id}", "Delete a trust and end its tokens"),
		func(ctx context.Context, c call, in *trustOfBot) (*none, error) {
			return nil, trusts.Delete(ctx, c.Actor, c.Now, in.ID, in.TrustID)
		})
}
