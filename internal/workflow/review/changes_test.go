package review_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/review"
)

func TestLeavingAGroupDuringAReviewDoesNotMakeOneItsReviewer(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	bo := s.Person("bo", actor.Admin)
	team := s.Group("team", bo)
	s.GrantGroup(team, "40d")
	s.start("keep")
	s.Pass(time.Minute)
	s.Do(s.Groups.Remove(s.Ctx, bo, s.Now, team, bo.ID))
	world.Equal(t, "his in that review", len(s.mine(bo)), 0)
	s.Pass(time.Minute)
	s.start("keep")
	world.Equal(t, "his in the next", len(s.mine(bo)), 1)
}

func TestARuleThatWasEditedSinceIsStillEnded(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	draft := rule.Draft{
		GroupID: s.Group("team"), Cluster: "prod", Role: "developer", Namespace: "apps", AtOnce: "1h", PerDay: "2h",
	}
	made := world.Must(s.reviews.Rules.Create(s.Ctx, s.Admin, s.Now, draft))
	first, second := s.start("keep"), s.start("keep")
	end := func(in review.Review, namespace string) review.Outcome {
		draft.Namespace = namespace
		world.Must(s.reviews.Rules.Update(s.Ctx, s.Admin, s.Now, made.ID, draft))
		return world.Must(s.decide(s.Admin, world.Must(s.reviews.Items(s.Ctx, s.Admin, in.ID, 0, 1))[0], "end")).Outcome
	}
	world.Equal(t, "once it is for other access", end(first, "web"), review.Gone)
	world.Equal(t, "once it is for more", end(second, "*"), review.Ended)
}

func TestWhatTheFileKeepsIsNotTakenForGone(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(scene, actor.Actor){
		"made anew": func(s scene, _ actor.Actor) { s.apply(strings.Replace(fileWithAGrant, "viewer", "admin", 1)) },
		"revoked on the page": func(s scene, ana actor.Actor) {
			s.Do(s.Grants.Revoke(s.Ctx, s.Admin, s.Now, s.Held(ana)[0].ID))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			ana := s.Person("ana", actor.Member)
			s.apply(fileWithAGrant)
			started := s.start("keep")
			change(s, ana)
			decided := world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end"))
			world.Equal(t, "the outcome", decided.Outcome, review.Elsewhere)
			world.Equal(t, "the entry", decided.Entry, "a")
			s.apply("{}")
			world.Equal(t, "once out of the file", s.sweep(started), review.Closed)
		})
	}
}

// provisioned has a directory keep a person in some groups, and gives that person and the directory.
func (s scene) provisioned(groups int) (actor.Actor, *scim.Service) {
	ana, directory := s.Person("ana", actor.Member), &scim.Service{DB: s.DB}
	world.Must(directory.NewToken(s.Ctx, s.Admin, s.Now))
	for i := range groups {
		team := s.Group(fmt.Sprint("team-", i))
		s.Do(s.DB.Tx(s.Ctx, func(tx pgx.Tx) error {
			return group.AddInTx(s.Ctx, tx, s.Admin, s.Now, group.BySCIM, team, ana.ID)
		}))
	}
	return ana, directory
}

func TestADecisionActsOnceNothingElseKeepsTheAccess(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, directory := s.provisioned(1)
	started := s.start("keep")
	world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end"))
	s.Do(directory.DeleteToken(s.Ctx, s.Admin, s.Now))
	world.Equal(t, "the review", s.sweep(started), review.Closed)
	end := world.Must(s.Groups.Of(s.Ctx, s.Admin, ana.ID))[0].EndsAt
	world.Equal(t, "her membership ends after the grace", end != nil && end.Sub(s.Now) == review.Grace, true)
}

func TestAMemberWhomTheProviderWouldPutBackIsNotTakenForGone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, team := s.Person("ana", actor.Member), s.Group("team")
	world.Must(s.DB.Exec(s.Ctx, `INSERT INTO sso_providers
		SELECT id, id, 'idp', 'https://idp.example', 'a', '', '{}', '{}', true, 'groups', 24 FROM tenants;
		INSERT INTO sso_group_links SELECT tenant_id, 'staff', id FROM groups`))
	signOn := func(listed bool) {
		s.Pass(time.Minute)
		world.Must(s.DB.Exec(s.Ctx, `INSERT INTO sso_identities VALUES ($1, $2, '', 'ana', $3, NULL, $3)
			ON CONFLICT (account_id) DO UPDATE SET confirmed_at = $3`, ana.ID, ana.TenantID, s.Now))
		if listed {
			s.Do(s.DB.Tx(s.Ctx, func(tx pgx.Tx) error {
				return group.AddInTx(s.Ctx, tx, actor.System(ana.TenantID), s.Now, group.BySignOn, team, ana.ID)
			}))
		}
	}
	removeByHand := func() {
		s.Pass(time.Minute)
		s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, team, ana.ID))
	}
	signOn(true)
	started := s.start("keep")
	world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end"))
	removeByHand()
	world.Equal(t, "before the provider has spoken", s.sweep(started), review.Open)
	signOn(true)
	world.Equal(t, "once it has put her back", s.sweep(started), review.Open)
	removeByHand()
	signOn(false)
	world.Equal(t, "once it has left her out", s.sweep(started), review.Closed)
}

// A round of the job has a time limit, and thousands of items can wait for months.
func TestItemsThatOnlyWaitCostTheJobNoTransaction(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.provisioned(5)
	started := s.start("end")
	s.Pass(input.Day)
	s.sweep(started)
	before := s.DB.Commits()
	world.Equal(t, "the review", s.sweep(started), review.Open)
	world.Equal(t, "transactions", s.DB.Commits()-before, 0)
}

func TestACallThatNamesNoResourceIsUseAndIsNeverProposedAway(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, draft := s.Person("ana", actor.Member), world.Draft("40d")
	draft.AccountID, draft.Role, draft.Namespace = &ana.ID, "cluster-admin", "*"
	held := []uuid.UUID{world.Must(s.Grants.Create(s.Ctx, s.Admin, s.Now, draft)).ID}
	after := func(details audit.Details) review.Item {
		details.Verb, details.Grants = "get", held
		s.Store(world.Call(ana, s.Now, http.StatusOK, details))
		s.Pass(time.Minute)
		return world.Must(s.reviews.Items(s.Ctx, s.Admin, s.start("keep").ID, 0, 1))[0]
	}
	world.Equal(t, "discovery", after(audit.Details{Path: "/apis/apps/v1"}).Use.Count, 0)
	world.Equal(t, "with pods", after(audit.Details{Resource: "pods", Namespace: "apps"}).Proposal.String(),
		"cluster-admin on apps")
	item := after(audit.Details{Path: "/metrics"})
	world.Equal(t, "calls", item.Use.Count, 2)
	world.Equal(t, "with metrics", item.Proposal.String(), "")
}

func TestAFilesRuleIsEndedByNoLongerGivingAtOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Group("team")
	const file = "rules: [{name: a, group: team, cluster: prod, role: admin, namespace: b, at_most: 4h%s}]"
	s.apply(fmt.Sprintf(file, ", at_once: 1h, per_day: 2h"))
	started := s.start("keep")
	world.Equal(t, "at first", world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "end")).Outcome, review.Elsewhere)
	s.apply(fmt.Sprintf(file, ""))
	world.Equal(t, "the review", s.sweep(started), review.Closed)
}

func TestAFilesGrantIsShrunkOnceTheFileHasTheProposal(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana := s.Person("ana", actor.Member)
	s.apply(strings.Replace(fileWithAGrant, "namespace: b", "namespaces: [b, c]", 1))
	s.Store(world.Call(ana, s.Now, http.StatusOK, audit.Details{
		Verb: "get", Resource: "pods", Namespace: "b", Grants: []uuid.UUID{s.Held(ana)[0].ID},
	}))
	s.Pass(time.Minute)
	started := s.start("keep")
	world.Must(s.decide(s.Admin, s.mine(s.Admin)[0], "proposal"))
	world.Equal(t, "before the apply", s.sweep(started), review.Open)
	s.apply(fileWithAGrant)
	world.Equal(t, "after it", s.sweep(started), review.Closed)
}

func TestOlderReviewsAreOnLaterPages(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	older := s.start("keep")
	s.Pass(time.Minute)
	s.start("keep")
	first := world.Must(s.reviews.List(s.Ctx, s.Admin, paging.Request{Limit: 1}))
	second := world.Must(s.reviews.List(s.Ctx, s.Admin, paging.Request{Limit: 1, Cursor: first.Next}))
	world.Equal(t, "on the second", second.Items[0].ID, older.ID)
}

func TestAnOwnerIsToldWhenAGroupHasMoreGrantsThanAreListed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	team := s.Group("team")
	s.GrantGroup(team, "1h")
	truncated := func() bool {
		return world.Must(s.reviews.Owned(s.Ctx, s.Admin, s.Now, team, paging.Request{})).Truncated
	}
	world.Equal(t, "with one grant", truncated(), false)
	world.Must(s.DB.Exec(s.Ctx, `INSERT INTO grants
		SELECT copied.* FROM grants g, generate_series(1, $1::int) n,
		jsonb_populate_record(g, jsonb_build_object('id', md5(n::text), 'revoked_at', g.starts_at)) copied`, paging.MaxLimit))
	world.Equal(t, "with 500 more", truncated(), true)
}
