package cleanup_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// bindingUnder stores the binding "friend" as made under a grant.
func bindingUnder(w *world.World, g grant.Grant, removable bool) cleanup.Made {
	made := cleanup.Made{
		ID: uuid.New(), TenantID: w.Admin.TenantID, ClusterID: g.ClusterID, AccountID: *g.AccountID, At: w.Now,
		Grants: []uuid.UUID{g.ID}, Cleanup: true, APIGroup: "rbac.authorization.k8s.io", Resource: "rolebindings",
		Namespace: "apps",
	}
	made.Name, made.UID, made.Removable = "friend", "1", removable
	w.Do(cleanup.RecordPending(w.Ctx, w.DB, made))
	w.Do(cleanup.Confirm(w.Ctx, w.DB, made))
	return made
}

func TestABindingThatOutlivedItsGrantIsNotDeletedForAChangeUnderAnother(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	first := w.Grant(ana, "1h")
	made := bindingUnder(w, first, false)
	w.Pass(2 * time.Hour)
	made.Removable, made.Grants = true, []uuid.UUID{w.Grant(ana, "1h").ID}
	world.Equal(t, "the grants that it goes with", len(world.Must(cleanup.SetRemovable(w.Ctx, w.DB, made))), 0)
	world.Equal(t, "to be deleted", world.Must(cleanup.Pending(w.Ctx, w.DB, first.ClusterID)), false)
}

// frontOfCluster answers every call with a 404 that has this body.
type frontOfCluster struct{ body string }

func (f *frontOfCluster) RoundTrip(*http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	http.Error(answer, f.body, http.StatusNotFound)
	return answer.Result(), nil
}

// An ingress or a proxy answers 404 while the API server behind it is away.
func TestOnlyTheAPIServerSaysThatAnObjectIsGone(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	g := w.Grant(ana, "1h")
	made := bindingUnder(w, g, true)
	front := &frontOfCluster{"default backend - 404"}
	w.Grants.Bindings.Conns.Tunnel = func(uuid.UUID) http.RoundTripper { return front }
	world.Must(w.DB.Exec(w.Ctx, "UPDATE clusters SET credential = ''"))
	service := &cleanup.Service{DB: w.DB, Bindings: w.Grants.Bindings}
	stateAfterSweep := func() cleanup.State {
		w.Pass(2 * time.Hour)
		w.Do(service.Sweep(w.Ctx, w.Now))
		return world.Must(service.Check(w.Ctx, w.Now, made.TenantID, []cleanup.Entry{{ID: made.ID}}))[0].State
	}
	world.Equal(t, "while the cluster is away", stateAfterSweep(), cleanup.Present)
	front.body = `{"kind":"Status","reason":"NotFound","code":404}`
	world.Equal(t, "once it is back", stateAfterSweep(), cleanup.Gone)
	world.Equal(t, "deletions in the audit", len(w.Events(audit.GrantCleanup)), 0)
}
