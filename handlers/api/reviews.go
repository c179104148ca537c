package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/review"
)

type oneReview struct {
	Review review.Review `json:"review"`
}

type wholeReview struct {
	Review review.Review `json:"review"`
	Items  []review.Item `json:"items"`
}

type reviewList struct {
	Reviews []review.Review `json:"reviews"`
	More
}

type itemList struct {
	Items []review.Item `json:"items"`
}

type oneItem struct {
	Item review.Item `json:"item"`
}

type reviewQuery struct {
	ID   uuid.UUID `path:"id"`
	Skip int       `query:"skip" doc:"How many items to leave out. An answer has at most 20,000"`
}

type itemAnswer struct {
	ID   uuid.UUID `path:"id"`
	Item uuid.UUID `path:"item"`
	Body review.Answer
}

// Reviews adds starting, reading and answering them.
func (a *API) Reviews(reviews *review.Service) {
	route(a, creates(workspace+"/reviews", "Start a review of all standing access"),
		func(ctx context.Context, c call, in *body[review.Terms]) (*body[oneReview], error) {
			started, err := reviews.Start(ctx, c.Actor, c.Now, in.Body)
			return answer(oneReview{started}, err)
		})
	route(a, op(http.MethodGet, workspace+"/reviews", "List reviews, newest first"),
		func(ctx context.Context, c call, in *Paged) (*body[reviewList], error) {
			page, err := reviews.List(ctx, c.Actor, in.request())
			return answer(reviewList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodGet, workspace+"/reviews/{id}", "Show a review and its items"),
		func(ctx context.Context, c call, in *reviewQuery) (*body[wholeReview], error) {
			found, err := reviews.Get(ctx, c.Actor, in.ID)
			if err != nil {
				return nil, err
			}
			items, err := reviews.Items(ctx, c.Actor, in.ID, in.Skip, review.MaxItems)
			return answer(wholeReview{found, items}, err)
		})
	route(a, op(http.MethodGet, "/me/reviews", "List the items that are mine to decide"),
		func(ctx context.Context, c call, _ *none) (*body[itemList], error) {
			items, err := reviews.Mine(ctx, c.Actor, review.MaxItems)
			return answer(itemList{items}, err)
		})
	route(a, op(http.MethodPost, "/me/reviews/{id}/items/{item}", "Decide an item of a review"),
		func(ctx context.Context, c call, in *itemAnswer) (*body[oneItem], error) {
			item, err := reviews.Decide(ctx, c.Actor, c.Now, in.ID, in.Item, in.Body)
			return answer(oneItem{item}, err)
		})
	route(a, op(http.MethodGet, "/me/groups/{id}", "Show the grants and rules of a group that I own"),
		func(ctx context.Context, c call, in *byID) (*body[review.OwnedGroup], error) {
			return answer(reviews.Owned(ctx, c.Actor, c.Now, in.ID, paging.Request{Limit: 1}))
		})
}
