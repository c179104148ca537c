package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/workflow/receipt"
)

type oneReceipt struct {
	Receipt receipt.Receipt `json:"receipt"`
}

type signature struct {
	Note string `json:"note,omitempty"`
}

type keeping struct {
	ID    uuid.UUID `path:"id"`
	Entry uuid.UUID `path:"entry"`
	Body  *signature
}

// Receipts adds what was done under each grant.
func (a *API) Receipts(receipts *receipt.Service) {
	route(a, op(http.MethodGet, workspace+"/grants/{id}/receipt", "Show what was done under a grant"),
		func(ctx context.Context, c call, in *byID) (*body[oneReceipt], error) {
			found, err := receipts.Of(ctx, c.Actor, c.Now, in.ID)
			return answer(oneReceipt{found}, err)
		})
	route(a, op(http.MethodPost, workspace+"/grants/{id}/receipt/sign-off", "Sign off the receipt of emergency access"),
		func(ctx context.Context, c call, in *bodyByID[*signature]) (*body[oneReceipt], error) {
			signed, err := receipts.SignOff(ctx, c.Actor, c.Now, in.ID, orZero(in.Body).Note)
			return answer(oneReceipt{signed}, err)
		})
	route(a, op(http.MethodPost, workspace+"/grants/{id}/receipt/outlives/{entry}/keep", "Let something outlive a grant"),
		func(ctx context.Context, c call, in *keeping) (*body[oneReceipt], error) {
			kept, err := receipts.Keep(ctx, c.Actor, c.Now, in.ID, in.Entry, orZero(in.Body).Note)
			return answer(oneReceipt{kept}, err)
		})
	route(a, op(http.MethodGet, workspace+"/accounts/{id}/outlives", "List what is left from all of an account's grants"),
		func(ctx context.Context, c call, in *byID) (*body[receipt.Leftovers], error) {
			return answer(receipts.Outlives(ctx, c.Actor, c.Now, in.ID))
		})
	route(a, op(http.MethodGet, "/me/grants/{id}/receipt", "Show what you did under a grant"),
		func(ctx context.Context, c call, in *byID) (*body[oneReceipt], error) {
			found, err := receipts.Own(ctx, c.Actor, c.Now, in.ID)
			return answer(oneReceipt{found}, err)
		})
}
