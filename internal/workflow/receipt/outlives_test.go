package receipt_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

// scene has a cluster in which either everything exists or nothing does.
type scene struct {
	*world.World
	receipts *receipt.Service
	ana      actor.Actor
	grant    grant.Grant
	empty    bool
}

func newScene(t *testing.T) *scene {
	s := &scene{World: world.New(t)}
	s.ana = s.Person("ana", actor.Member)
	s.grant = s.Grant(s.ana, "8h")
	s.receipts = &receipt.Service{
		DB: s.DB, Grants: s.Grants, Seals: s.Seals(), Cleanup: &cleanup.Service{DB: s.DB, Bindings: s.Grants.Bindings},
	}
	s.Grants.Bindings.Conns.Tunnel = func(uuid.UUID) http.RoundTripper { return s }
	world.Must(s.DB.Exec(s.Ctx, "UPDATE clusters SET credential = ''"))
	return s
}

func (s *scene) RoundTrip(*http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	if s.empty {
		http.Error(answer, `{"kind":"Status","reason":"NotFound","code":404}`, http.StatusNotFound)
	} else {
		http.Error(answer, "{}", http.StatusOK)
	}
	return answer.Result(), nil
}

func (s *scene) call(status int, verb, target string, through audit.Through) {
	details := audit.Details{Verb: verb, Namespace: "apps", Name: "x", Grants: []uuid.UUID{s.grant.ID}, Through: through}
	details.Resource, details.APIGroup, _ = strings.Cut(target, ".")
	s.Pass(time.Minute)
	s.Store(world.Call(s.ana, s.Now, status, details))
	s.Pass(time.Minute)
}

// remaining checks the receipt, and the person's page too.
func (s *scene) remaining(when string, want int) receipt.Receipt {
	s.T.Helper()
	r := world.Must(s.receipts.Of(s.Ctx, s.Admin, s.Now, s.grant.ID))
	onPage := 0
	for _, c := range world.Must(s.receipts.Outlives(s.Ctx, s.Admin, s.Now, s.ana.ID)).Outlives {
		if c.Remains() {
			onPage++
		}
	}
	if r.Remaining != want || onPage != want {
		s.T.Errorf("%s: %d remain on the receipt and %d on the person's page, not %d", when, r.Remaining, onPage, want)
	}
	return r
}

func TestWhatBecameOfAnObjectDoesNotHideALaterCallForItsName(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const bindings = "rolebindings.rbac.authorization.k8s.io"
	s.call(200, "patch", bindings, audit.Through{})
	s.empty = true
	s.remaining("once it is gone", 0)
	s.empty = false
	s.call(200, "patch", bindings, audit.Through{})
	r := s.remaining("once another of its name is changed", 1)
	world.Must(s.receipts.Keep(s.Ctx, s.Admin, s.Now, s.grant.ID, r.Outlives[0].EventID, "It is meant to stay"))
	world.Equal(t, "its state", s.remaining("once that is kept", 0).Outlives[0].State, cleanup.Kept)
	s.call(200, "update", bindings, audit.Through{})
	s.remaining("once it is changed again", 1)
	s.call(201, "update", bindings, audit.Through{})
	world.Equal(t, "a PUT that makes it", told(s.remaining("once it is made anew", 1).Outlives),
		"create "+bindings+" x binding")
}

func TestThePatchOfASecretShowsItsValuesToAllButAnAgent(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.call(200, "patch", "secrets", audit.Through{Agent: "Helper"})
	s.remaining("after an agent's patch", 0)
	s.call(200, "patch", "secrets", audit.Through{})
	r := s.remaining("after a person's", 1)
	world.Equal(t, "the changes", told(r.Changes), "patch secrets x; patch secrets x")
	s.call(200, "get", "secrets", audit.Through{})
	s.call(200, "patch", "secrets", audit.Through{})
	world.Equal(t, "after a read and what may be its rotation", told(s.remaining("then", 1).Outlives),
		"get secrets x secret")
}

func TestAReceiptDoesNotSayThatNothingRemainsWhileItLacksAWrite(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	mayRemain := func() bool {
		may := world.Must(s.receipts.Of(s.Ctx, s.Admin, s.Now, s.grant.ID)).MayHaveLeftAnything()
		world.Equal(t, "her own page", world.Must(s.receipts.Outlives(s.Ctx, s.Admin, s.Now, s.ana.ID)).Incomplete, may)
		return may
	}
	tally := s.receipts.Seals.Tally
	s.receipts.Seals.Tally = func(context.Context, pgx.Tx, []audit.Event) error { return errors.New("sealing is stuck") }
	s.call(200, "list", "pods", audit.Through{})
	world.Equal(t, "while a read waits for its seal", mayRemain(), false)
	s.call(201, "create", "pods", audit.Through{})
	world.Equal(t, "while a write does", mayRemain(), true)
	s.receipts.Seals.Tally, s.empty = tally, true
	world.Equal(t, "once it is sealed, and the pod is gone", mayRemain(), false)
}

func TestAnAccountWithTooManyGrantsToCheckSaysSo(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	incomplete := func() bool { return world.Must(s.receipts.Outlives(s.Ctx, s.Admin, s.Now, s.ana.ID)).Incomplete }
	readUnderANewGrant := func() {
		s.grant = s.Grant(s.ana, "1h")
		s.call(200, "get", "secrets", audit.Through{})
	}
	for range 200 {
		readUnderANewGrant()
	}
	world.Equal(t, "with 200", incomplete(), false)
	readUnderANewGrant()
	world.Equal(t, "with one more", incomplete(), true)
}
