package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/scim"
)

// SCIM adds the directory's token.
func (a *API) SCIM(directory *scim.Service) {
	route(a, creates(workspace+"/scim/token", "Make the SCIM token, in place of any that there is"),
		func(ctx context.Context, c call, _ *none) (*body[scim.Connection], error) {
			return answer(directory.NewToken(ctx, c.Actor, c.Now))
		})
	route(a, op(http.MethodDelete, workspace+"/scim/token", "Delete the SCIM token"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, directory.DeleteToken(ctx, c.Actor, c.Now)
		})
}
