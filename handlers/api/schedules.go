package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/schedule"
)

type oneSchedule struct {
	Schedule *schedule.Schedule `json:"schedule,omitempty" doc:"Absent when the group follows none"`
}

// Schedules adds the on-call calendars that groups follow.
func (a *API) Schedules(schedules *schedule.Service) {
	const path = workspace + "/groups/{id}/schedule"
	route(a, op(http.MethodGet, path, "Show a group's schedule and its coming week"),
		func(ctx context.Context, c call, in *byID) (*body[oneSchedule], error) {
			found, err := schedules.Get(ctx, c.Actor, c.Now, in.ID)
			return answer(oneSchedule{found}, err)
		})
	route(a, op(http.MethodPut, path, "Make a group follow a calendar, and read it now"),
		func(ctx context.Context, c call, in *bodyByID[schedule.Draft]) (*body[oneSchedule], error) {
			followed, err := schedules.Set(ctx, c.Actor, c.Now, in.ID, in.Body)
			return answer(oneSchedule{followed}, err)
		})
	route(a, op(http.MethodDelete, path, "Remove a group's schedule and the memberships that it kept"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, schedules.Delete(ctx, c.Actor, c.Now, in.ID)
		})
}
