package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/grants/rule"
)

type oneRule struct {
	Rule rule.Rule `json:"rule"`
}

type ruleList struct {
	Rules []rule.Rule `json:"rules"`
	More
}

type offerList struct {
	Rules []rule.Allowance `json:"rules"`
}

// Rules adds the rules for approving at once.
func (a *API) Rules(rules *rule.Service) {
	route(a, op(http.MethodGet, "/me/rules", "List what I can take without waiting"),
		func(ctx context.Context, c call, _ *none) (*body[offerList], error) {
			offers, err := rules.Allowances(ctx, c.Actor, c.Now)
			return answer(offerList{offers}, err)
		})
	route(a, op(http.MethodGet, workspace+"/rules", "List rules, newest first"),
		func(ctx context.Context, c call, in *Paged) (*body[ruleList], error) {
			page, err := rules.List(ctx, c.Actor, in.request())
			return answer(ruleList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/rules", "Add a rule"),
		func(ctx context.Context, c call, in *body[rule.Draft]) (*body[oneRule], error) {
			made, err := rules.Create(ctx, c.Actor, c.Now, in.Body)
			return answer(oneRule{made}, err)
		})
	route(a, op(http.MethodPut, workspace+"/rules/{id}", "Give a rule new terms"),
		func(ctx context.Context, c call, in *bodyByID[rule.Draft]) (*body[oneRule], error) {
			changed, err := rules.Update(ctx, c.Actor, c.Now, in.ID, in.Body)
			return answer(oneRule{changed}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/rules/{id}", "Delete a rule"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, rules.Delete(ctx, c.Actor, c.Now, in.ID)
		})
}
