package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/token"
)

const yamlType = "application/yaml"

type tokenList struct {
	Tokens []token.Token `json:"tokens"`
	More
}

type pagedByID struct {
	ID uuid.UUID `path:"id"`
	Paged
}

type tokenOfAccount struct {
	ID      uuid.UUID `path:"id"`
	TokenID uuid.UUID `path:"token_id"`
}

func createsKubeconfig(path, summary string) operation {
	o := creates(path, summary)
	o.Responses = map[string]*huma.Response{"201": {Description: "The kubeconfig", Content: map[string]*huma.MediaType{
		yamlType: {Schema: &huma.Schema{Type: huma.TypeString}},
	}}}
	return o
}

// Tokens adds kubeconfigs and API tokens.
func (a *API) Tokens(tokens *token.Service) {
	file := func(yaml []byte, err error) (*servedFile, error) { return &servedFile{yamlType, yaml}, err }
	list := func(ctx context.Context, c call, accountID uuid.UUID, in Paged) (*body[tokenList], error) {
		page, err := tokens.List(ctx, c.Actor, c.Now, accountID, in.request())
		return answer(tokenList{page.Items, More{page.Next}}, err)
	}
	route(a, createsKubeconfig("/me/kubeconfig", "Make a kubeconfig for myself"),
		func(ctx context.Context, c call, in *body[*token.Terms]) (*servedFile, error) {
			return file(tokens.Kubeconfig(ctx, c.Actor, c.Now, orZero(in.Body)))
		})
	route(a, op(http.MethodGet, "/me/tokens", "List my live tokens"),
		func(ctx context.Context, c call, in *Paged) (*body[tokenList], error) { return list(ctx, c, c.ID, *in) })
	route(a, op(http.MethodDelete, "/me/tokens", "Revoke all my tokens, terminals and agent sessions"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, tokens.RevokeAll(ctx, c.Actor, c.Now, c.ID)
		})
	route(a, op(http.MethodDelete, "/me/tokens/{id}", "Revoke one of my tokens"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, tokens.Revoke(ctx, c.Actor, c.Now, c.ID, in.ID)
		})

	route(a, createsKubeconfig(workspace+"/accounts/{id}/kubeconfig", "Make a kubeconfig for a bot"),
		func(ctx context.Context, c call, in *bodyByID[*token.Terms]) (*servedFile, error) {
			return file(tokens.BotKubeconfig(ctx, c.Actor, c.Now, in.ID, orZero(in.Body)))
		})
	route(a, creates(workspace+"/accounts/{id}/tokens", "Make an API token for a bot"),
		func(ctx context.Context, c call, in *bodyByID[*token.Terms]) (*body[token.Issued], error) {
			return answer(tokens.BotAPIToken(ctx, c.Actor, c.Now, in.ID, orZero(in.Body)))
		})
	route(a, op(http.MethodGet, workspace+"/accounts/{id}/tokens", "List an account's live tokens"),
		func(ctx context.Context, c call, in *pagedByID) (*body[tokenList], error) {
			return list(ctx, c, in.ID, in.Paged)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}/tokens",
		"Revoke all of an account's tokens, terminals and agent sessions"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, tokens.RevokeAll(ctx, c.Actor, c.Now, in.ID)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}/tokens/{token_id}", "Revoke one of an account's tokens"),
		func(ctx context.Context, c call, in *tokenOfAccount) (*none, error) {
			return nil, tokens.Revoke(ctx, c.Actor, c.Now, in.ID, in.TokenID)
		})
}
