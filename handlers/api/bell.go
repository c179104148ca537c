package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/workflow/bell"
)

// Bell adds what the bell shows.
func (a *API) Bell(bells *bell.Service) {
	route(a, op(http.MethodGet, "/me/notifications", "List what my bell shows"),
		func(ctx context.Context, c call, _ *none) (*body[bell.Contents], error) {
			return answer(bells.Read(ctx, c.Actor, c.Now))
		})
}
