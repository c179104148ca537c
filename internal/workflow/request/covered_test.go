package request_test

import (
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func (s *scene) viewer(duration string, emergency *bool) request.Request {
	return world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{
		Cluster: "prod", Role: "viewer", Namespace: "apps", Duration: duration, Reason: "a look", Emergency: emergency,
	}))
}

func TestARuleGivesALesserRole(t *testing.T) {
	s := newScene(t)
	world.Equal(t, "viewer under a rule for developer", s.viewer("1h", nil).Status, request.Approved)
}

func TestAnEmergencyGivesALesserRoleOnlyWhenChosenAndNeverWaitsForBeingTooLong(t *testing.T) {
	s := newScene(t)
	s.terms.Role, s.terms.Emergency, s.terms.AtOnce, s.terms.PerDay = "cluster-admin", true, "", ""
	s.changeRule()
	world.Equal(t, "unawares", s.viewer("30m", nil).Status, request.Pending)
	taken := s.viewer("2h", new(true))
	world.Equal(t, "chosen", taken.Emergency && taken.Given.Duration.String() == "1h", true)
}

func TestWhatWasGivenIsWhatWasAdded(t *testing.T) {
	s := newScene(t)
	s.ask("1h", "first")
	s.Pass(time.Minute)
	world.Equal(t, "taken again", s.ask("1h", "second").Given.Duration.String(), "1m")
	short := s.ask("15m", "third")
	world.Equal(t, "held for longer", short.AlreadyHeld() && short.Given.EndsAt.Equal(s.Now.Add(time.Hour)), true)
}

func TestARequestClosesOnceTheAccessIsGivenInAnotherWay(t *testing.T) {
	s := newScene(t)
	status := func(r request.Request) request.Status {
		s.Do(s.requests.Sweep(s.Ctx, s.Now))
		return world.Must(s.requests.Own(s.Ctx, s.ana, s.Now, r.ID)).Status
	}
	waiting := s.viewer("8h", nil)
	s.Pass(time.Minute)
	s.Grant(s.ana, "7h")
	world.Equal(t, "given for less time", status(waiting), request.Pending)
	s.GrantGroup(s.terms.GroupID, "8h")
	_, err := s.requests.Approve(s.Ctx, s.Admin, s.Now, waiting.ID, request.Decision{})
	s.Refused(err, fault.Conflict)
	world.Equal(t, "given for long enough", status(waiting), request.Withdrawn)
}

func TestNothingIsTakenUnderASelectorThatMatchesNoCluster(t *testing.T) {
	s := newScene(t)
	s.terms.Cluster, s.terms.ClusterSelector = "", "env=nowhere"
	s.changeRule()
	_, err := s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{Duration: "1h", Reason: "why"}.For(s.terms.Access()))
	s.Refused(err, fault.Invalid)
}
