package request_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func (s *scene) withoutCleanup(emergency *bool) request.Request {
	return world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{
		Duration: "30m", Reason: "a token for the pipeline", Cleanup: new(false), Emergency: emergency,
	}.For(s.terms.Access())))
}

func TestLeavingThingsBehindNeedsAnApproverOrARuleThatSaysSo(t *testing.T) {
	s := newScene(t)
	s.ask("10m", "as usual")
	world.Equal(t, "by default", s.Held(s.ana)[0].Cleanup, true)
	waiting := s.withoutCleanup(nil)
	world.Equal(t, "under an ordinary rule", waiting.Status, request.Pending)
	world.Must(s.requests.Approve(s.Ctx, s.Admin, s.Now, waiting.ID, request.Decision{}))
	cleansUp := func() string {
		return fmt.Sprint(paging.Map(s.Held(s.ana), func(g grant.Grant) bool { return g.Cleanup }))
	}
	world.Equal(t, "once approved, beside the first", cleansUp(), "[true false]")

	s.Pass(time.Hour)
	s.terms.Cleanup = new(false)
	s.changeRule()
	world.Equal(t, "under a rule that says so", s.withoutCleanup(nil).Status, request.Approved)

	s.Pass(20 * time.Minute)
	s.terms.Cleanup, s.terms.Emergency, s.terms.AtOnce = nil, true, "1h"
	s.changeRule()
	world.Equal(t, "an emergency", s.withoutCleanup(new(true)).Emergency && s.Held(s.ana)[0].Cleanup, true)
	err := s.Grants.SetCleanup(s.Ctx, s.Admin, s.Now, s.Held(s.ana)[0].ID, false)
	world.Equal(t, "an admin's try to turn it off", fault.Is(err, fault.Invalid), true)
}
