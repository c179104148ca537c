package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/outbox/alert"
)

type alertList struct {
	Alerts []alert.Alert `json:"alerts"`
	More
}

type alertsSeen struct {
	Until *time.Time `json:"until,omitempty" doc:"The time of the latest that was read. Now if absent"`
}

// Alerts adds what admins are told of each other.
func (a *API) Alerts(alerts *alert.Service) {
	route(a, op(http.MethodGet, workspace+"/alerts", "List the alerts to admins, newest first"),
		func(ctx context.Context, c call, in *Paged) (*body[alertList], error) {
			page, err := alerts.List(ctx, c.Actor, in.request())
			return answer(alertList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodPost, workspace+"/alerts/seen", "Take the alerts out of my bell"),
		func(ctx context.Context, c call, in *body[*alertsSeen]) (*none, error) {
			return nil, alerts.MarkSeen(ctx, c.Actor, *cmp.Or(orZero(in.Body).Until, &c.Now))
		})
}
