package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/endpoint"
)

type endpointDraft struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

type oneEndpoint struct {
	Endpoint endpoint.Endpoint `json:"endpoint"`
}

type newEndpoint struct {
	Endpoint endpoint.Endpoint `json:"endpoint"`
	APIKey   string            `json:"api_key" doc:"Shown this once"`
}

type endpointList struct {
	Endpoints []endpoint.Endpoint `json:"endpoints"`
}

type keyRotation struct {
	EndpointID uuid.UUID `json:"endpoint_id"`
}

type rotatedKey struct {
	EndpointID uuid.UUID `json:"endpoint_id"`
	APIKey     string    `json:"api_key" doc:"Shown this once"`
}

// Endpoints adds the keys of the knowledge MCP server.
func (a *API) Endpoints(endpoints *endpoint.Service) {
	route(a, op(http.MethodGet, workspace+"/mcp", "List MCP endpoints"),
		func(ctx context.Context, c call, _ *none) (*body[endpointList], error) {
			all, err := endpoints.List(ctx, c.Actor)
			return answer(endpointList{all}, err)
		})
	route(a, creates(workspace+"/mcp", "Create an endpoint and its key"),
		func(ctx context.Context, c call, in *body[endpointDraft]) (*body[newEndpoint], error) {
			made, key, err := endpoints.Create(ctx, c.Actor, c.Now, in.Body.Name, in.Body.Description)
			return answer(newEndpoint{made, key}, err)
		})
	route(a, op(http.MethodPost, workspace+"/mcp/rotate-key", "Replace an endpoint's key; the old one fails at once"),
		func(ctx context.Context, c call, in *body[keyRotation]) (*body[rotatedKey], error) {
			rotated, key, err := endpoints.Rotate(ctx, c.Actor, c.Now, in.Body.EndpointID)
			return answer(rotatedKey{rotated.ID, key}, err)
		})
	route(a, op(http.MethodPatch, workspace+"/mcp/{id}", "Rename, disable or enable an endpoint"),
		func(ctx context.Context, c call, in *bodyByID[endpoint.Changes]) (*body[oneEndpoint], error) {
			changed, err := endpoints.Update(ctx, c.Actor, c.Now, in.ID, in.Body)
			return answer(oneEndpoint{changed}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/mcp/{id}", "Delete an endpoint; its calls stay in the analytics"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, endpoints.Delete(ctx, c.Actor, c.Now, in.ID)
		})
}

type periodQuery struct {
	Period string `query:"period" doc:"7d, 30d or 90d; 30d by default"`
}

type dayList struct {
	Days []endpoint.Day `json:"days"`
}

type quotaSetting struct {
	Monthly int `json:"monthly_quota" doc:"Calls a month; 0 for none"`
}

// EndpointUsage adds their analytics and the monthly quota.
func (a *API) EndpointUsage(endpoints *endpoint.Service) {
	route(a, op(http.MethodGet, workspace+"/mcp/analytics", "Sum up the calls of a period"),
		func(ctx context.Context, c call, in *periodQuery) (*body[endpoint.Analytics], error) {
			return answer(endpoints.Analytics(ctx, c.Actor, c.Now, in.Period))
		})
	route(a, op(http.MethodGet, workspace+"/mcp/analytics/days", "Count the calls of each day of a period"),
		func(ctx context.Context, c call, in *periodQuery) (*body[dayList], error) {
			days, err := endpoints.Days(ctx, c.Actor, c.Now, in.Period)
			return answer(dayList{days}, err)
		})
	route(a, op(http.MethodGet, workspace+"/mcp/quota", "Show the monthly quota and this month's calls"),
		func(ctx context.Context, c call, _ *none) (*body[endpoint.Quota], error) {
			return answer(endpoints.Quota(ctx, c.Actor, c.Now))
		})
	route(a, op(http.MethodPut, workspace+"/mcp/quota", "Set the monthly quota"),
		func(ctx context.Context, c call, in *body[quotaSetting]) (*body[endpoint.Quota], error) {
			if err := endpoints.SetQuota(ctx, c.Actor, c.Now, in.Body.Monthly); err != nil {
				return nil, err
			}
			return answer(endpoints.Quota(ctx, c.Actor, c.Now))
		})
}
