package receipt_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func told(calls []receipt.Call) string {
	return strings.Join(paging.Map(calls, func(c receipt.Call) string {
		return strings.Join(strings.Fields(fmt.Sprint(c.Verb, " ", c.Target(), " ", c.Name, " ", c.Risk)), " ")
	}), "; ")
}

func TestAReceiptListsWhatWasDoneAndWhatMayOutliveIt(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, bo := w.Person("ana", actor.Member), w.Person("bo", actor.Member)
	receipts, g := &receipt.Service{
		Cleanup: &cleanup.Service{DB: w.DB, Bindings: w.Grants.Bindings},
		DB:      w.DB, Grants: w.Grants, Seals: w.Seals(),
	}, w.GrantGroup(w.Group("team", ana, bo), "8h")
	draft := world.Draft("8h")
	draft.AccountID, draft.Namespace = &ana.ID, "web"
	elsewhere := world.Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, draft))
	call := func(by actor.Actor, status int, words string, change ...func(*audit.Details)) {
		field := append(strings.Fields(words), "")
		d := audit.Details{Verb: field[0], Namespace: "apps", Name: field[2], Grants: []uuid.UUID{g.ID, elsewhere.ID}}
		d.Resource, d.Subresource, _ = strings.Cut(field[1], "/")
		d.Resource, d.APIGroup, _ = strings.Cut(d.Resource, ".")
		for _, change := range change {
			change(&d)
		}
		w.Pass(time.Second)
		w.Store(world.Call(by, w.Now, status, d))
	}
	dry := func(d *audit.Details) { d.DryRun = true }
	call(ana, 200, "list pods")
	call(ana, 403, "delete pods db")
	call(ana, 409, "create pods db")
	call(ana, 201, "create pods tried", dry)
	call(ana, 201, "create selfsubjectaccessreviews.authorization.k8s.io")
	call(ana, 201, "create pods brief")
	call(ana, 201, "patch jobs.batch miner")
	call(ana, 200, "patch deployments.apps/scale web")
	call(bo, 200, "delete pods brief")
	call(bo, 200, "delete jobs.batch miner", dry)
	call(ana, 201, "create serviceaccounts/token default")
	call(bo, 200, "delete jobs.batch/status miner")
	call(ana, 200, "get secrets db")
	call(ana, 200, "get secrets db")
	call(ana, 101, "get pods/exec web")
	call(ana, 200, "delete pods other", func(d *audit.Details) { d.Namespace = "web" })
	call(ana, 403, "list nodes", func(d *audit.Details) { d.Namespace, d.Grants = "", append(d.Grants, g.ID) })

	r := world.Must(receipts.Of(w.Ctx, w.Admin, w.Now, g.ID))
	for got, want := range map[string]string{
		told(r.Changes): "create pods brief; create jobs.batch miner; patch deployments.apps/scale web; delete pods brief; " +
			"create serviceaccounts/token default; delete jobs.batch/status miner",
		told(
			r.Outlives,
		): "create jobs.batch miner workload; create serviceaccounts/token default token; get secrets db secret",
		told(r.SecretsRead): "get secrets db; get secrets db",
		told(r.Shells):      "exec pods/exec web",
		fmt.Sprint(r.Reads, r.Refused, r.Shared, len(r.Members), r.Changes[0].Shared): "3 2 1 2 false",
		told(
			world.Must(receipts.Own(w.Ctx, bo, w.Now, g.ID)).Changes,
		): "delete pods brief; delete jobs.batch/status miner",
		told(world.Must(receipts.Own(w.Ctx, ana, w.Now, elsewhere.ID)).Changes): "delete pods other",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	_, member := receipts.Own(w.Ctx, bo, w.Now, elsewhere.ID)
	_, neighbour := receipts.Of(w.Ctx, w.Workspace("other"), w.Now, g.ID)
	if !fault.Is(member, fault.NotFound) || !fault.Is(neighbour, fault.NotFound) {
		t.Errorf("another member gets %v, and a neighbour %v", member, neighbour)
	}

	events := audit.Service{DB: w.DB, CatchUp: w.Seals().CatchUp}
	for want, filter := range map[int]audit.Filter{
		1: {Verb: " EXEC"}, 2: {Verb: "get"}, 3: {GrantID: elsewhere.ID}, 0: {Resource: "jobs.apps"},
		5: {Resource: "pods", Namespace: "Apps", Outcome: "allowed", AccountIDs: []uuid.UUID{ana.ID}},
	} {
		if got := len(world.Must(events.List(w.Ctx, w.Admin, filter, paging.Request{})).Items); got != want {
			t.Errorf("%+v finds %d events, not %d", filter, got, want)
		}
	}
}

func TestAReviewFindsTheUnusedGrantsAndRevokesThemTogether(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	var ids []uuid.UUID
	for _, status := range []int{200, 403, 200} {
		w.Pass(time.Second) // which orders the list
		holder := w.Person(fmt.Sprint("p", len(ids)), actor.Member)
		ids = append(ids, w.Grant(holder, "90d").ID)
		w.Store(world.Call(holder, w.Now.Add(time.Duration(len(ids)-1)*5*input.Day), status,
			audit.Details{Verb: "list", Resource: "pods", Grants: ids[len(ids)-1:]}))
	}
	w.Do(w.Seals().SealAll(w.Ctx))
	w.Pass(31 * input.Day)
	w.Grant(w.Admin, "90d") // too new to be called unused
	unused := func() []grant.Grant {
		return world.Must(w.Grants.List(w.Ctx, w.Admin, w.Now, grant.Filter{Unused: true}, paging.Request{})).Items
	}
	if found := unused(); len(found) != 2 || found[0].LastUsedAt != nil || found[1].LastUsedAt == nil {
		t.Fatalf("unused: %+v", found)
	}
	if err := w.Grants.RevokeMany(w.Ctx, w.Admin, w.Now, []uuid.UUID{ids[0], uuid.Max}); err == nil || len(unused()) != 2 {
		t.Errorf("with an unknown grant among them: %v", err)
	}
	for range 2 {
		w.Do(w.Grants.RevokeMany(w.Ctx, w.Admin, w.Now, ids[:2]))
	}
	if len(unused()) != 0 || len(w.Events(audit.GrantRevoke)) != 2 {
		t.Error("they were not revoked once each")
	}
}

func TestACertificateOutlivesItsRequest(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	g := w.GrantGroup(w.Group("team", ana), "8h")
	for _, d := range []audit.Details{{Verb: "update", Subresource: "approval"}, {Verb: "delete"}} {
		d.Resource, d.APIGroup, d.Name, d.Grants = "certificatesigningrequests", "certificates.k8s.io", "x", []uuid.UUID{g.ID}
		w.Pass(time.Second)
		w.Store(world.Call(ana, w.Now, 200, d))
	}
	receipts := &receipt.Service{
		DB: w.DB, Grants: w.Grants, Seals: w.Seals(), Cleanup: &cleanup.Service{DB: w.DB, Bindings: w.Grants.Bindings},
	}
	world.Equal(t, "what remains", world.Must(receipts.Of(w.Ctx, w.Admin, w.Now, g.ID)).Remaining, 1)
}
