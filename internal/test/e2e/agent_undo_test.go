package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/locales"
)

func (a assistant) sessionPath() string { return "/me/agent-sessions/" + a.Session.ID.String() }
func (a assistant) page() string        { return "/account/agents/" + a.Session.ID.String() }

// undoes sums up an undo in two lines: the names of what was undone, and those of the rest with their reasons.
func undoes(who *harness.Client, path, body string) (undone, skipped string) {
	outcome := harness.Decode[undo.Outcome](who.Do(http.MethodPost, path, body).Want(http.StatusOK))
	told := func(steps []undo.Step) string {
		return strings.Join(paging.Map(steps, func(s undo.Step) string {
			return strings.TrimSpace(s.Name + " " + s.Reason)
		}), "; ")
	}
	return told(outcome.Undone), told(outcome.Skipped)
}

func (s *kubeScene) undoesAll(a assistant, wantUndone, wantSkipped string) {
	s.t.Helper()
	for _, query := range []string{"?dry_run=true", ""} {
		undone, skipped := undoes(s.ana, a.sessionPath()+"/undo"+query, "")
		wantText(s.t, "undone"+query, undone, wantUndone)
		wantText(s.t, "skipped"+query, skipped, wantSkipped)
	}
}

func (s *kubeScene) levels() string {
	return s.behind("get", "cm", "-o", "jsonpath={range .items[*]}{.metadata.name}={.data.level} {end}")
}

func configMaps(level string, names ...string) string {
	return strings.Join(paging.Map(names, func(name string) string { return configMap(name, level) }), "---\n")
}

func levelOf(name, level string) string {
	return `{"resource":"cm/` + name + `","patch":{"data":{"level":"` + level + `"}}}`
}

func TestUndoPutsBackWhatNobodyElseHasTouched(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer := s.grant("developer", "")
	s.put(configMaps("info", "twice", "deleted", "edited", "remade", "between", "vanished") + "---\n" + shopDeployment +
		`---
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2hunter2, user: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: swapped}, spec: {clusterIP: None}}`)
	s.settle()
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("patch", levelOf("twice", "debug"), "Done", a.page())
	a.does("apply", forced(configMap("twice", "trace")+"  extra: added\n---\n"+configMaps("new", "made", "brief")))
	for _, name := range []string{"cm/brief", "cm/deleted", "cm/remade", "svc/swapped"} {
		a.does("delete_resource", `{"name":"`+name+`"}`)
	}
	a.does("apply", manifestOf(`{apiVersion: v1, kind: Service, metadata: {name: swapped}, spec: {ports: [{port: 80}]}}`))
	for _, name := range []string{"edited", "vanished", "between"} {
		a.does("patch", levelOf(name, "debug"))
	}
	s.behind("label", "cm", "edited", "between", "owner=bob")
	s.behind("delete", "cm", "vanished")
	s.put(configMap("remade", "bobs"))
	a.does("patch", levelOf("between", "trace"))
	a.does("patch", `{"resource":"secret/db","patch":"stringData: {password: swordfish123}"}`, "(hidden, new value)")
	a.does("rollout_restart", `{"resource":"deploy/shop"}`)
	a.does("scale", `{"resource":"deploy/shop","replicas":1}`)
	s.settle()
	a.fails("patch", `{"resource":"cm/twice","patch":{"dat":{}}}`, `unknown field "dat"`)

	values := []string{"hunter2", "swordfish", "aHVudGVy", "c3dvcmRm"}
	s.ana.Page(a.page(), "-  level: info", "+  level: trace", "+  password: (hidden, new value)", "Undo all").
		Without(values...)
	s.admin.Page("/admin/agents/"+a.Session.ID.String(), "ConfigMap "+s.pod.Namespace+"/twice").Without("level:")
	s.admin.Do(http.MethodPost, a.sessionPath()+"/undo", "").Want(http.StatusNotFound)
	s.ana.Delete(a.sessionPath())
	s.revoke(developer)
	undone, skipped := undoes(s.ana, a.sessionPath()+"/undo", "")
	wantText(t, "undone without a grant", undone, "")
	wantWithin(t, "without a grant", skipped, "twice You hold no live grant on prod")
	s.grant("viewer", "")
	_, skipped = undoes(s.ana, a.sessionPath()+"/undo?dry_run=true", "")
	wantWithin(t, "as a viewer", skipped, "twice The cluster does not allow it under your grants")

	s.grant("developer", "")
	s.ana.Page(a.page()+"/undo", "Nothing has changed yet", "+  level: info", "Undo 7 changes").Without(values...)
	s.undoesAll(a, "shop; db; between; swapped; deleted; made; twice",
		"between Someone has changed it since.; vanished Someone has deleted it since.; edited Someone has changed it "+
			"since.; remade Someone has made another object of this name since.; brief It is already as it was before.")
	wantText(t, "the ConfigMaps", s.levels(), "between=debug deleted=info edited=debug remade=bobs twice=info ")
	wantText(t, "the rest", s.behind("get", "cm/twice", "secret/db", "deploy/shop", "svc/swapped", "-o",
		"jsonpath={..extra}{..data.password} {..spec.replicas}{..template.metadata.annotations} {..clusterIP}"),
		"aHVudGVyMmh1bnRlcjI= 0 None")
	if owners := s.behind("get", "cm/twice", "cm/deleted", "--show-managed-fields",
		"-o", "yaml"); strings.Contains(owners, "curfew-") {
		t.Errorf("the fields were not given back:\n%s", owners)
	}
	undone, _ = undoes(s.ana, a.sessionPath()+"/undo", "")
	wantText(t, "a second undo", undone, "")
	if events := s.admin.Events(audit.AgentUndo); len(events) != 7 || events[0].Actor != "ana@acme.example" {
		t.Errorf("audited as %+v", events)
	}
	s.admin.Get("/tenants/me/audit?limit=500").Want(http.StatusOK).Without(append(values, "level")...)
}

func TestUndoOfOneChangeActsOnceAndOnlyOnWhatItsPlanShowed(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(configMaps("info", "a", "b"))
	a := s.assistant(agent.Draft{Mode: "write"})
	latest := func() string {
		return firstID.FindStringSubmatch(s.ana.Get(a.sessionPath() + "/changes?limit=1").Body)[1]
	}
	a.does("patch", levelOf("a", "debug"))
	a.does("patch", levelOf("b", "debug"))
	shown := latest()
	s.ana.Page(a.page()+"/undo?change="+shown, "Undo 1 change", `value="`+shown+`"`)
	a.does("delete_resource", `{"resource":"cm/b"}`)
	s.ana.Submit(a.page()+"/undo", "change", shown).Want(http.StatusConflict, "look at the plan again")

	undone, _ := undoes(s.ana, a.sessionPath()+"/undo", `{"change_ids":[]}`)
	wantText(t, "an empty choice", undone, "")

	var clicks sync.WaitGroup
	order := `{"change_ids":["` + latest() + `"]}`
	for range 4 {
		clicks.Go(func() { undoes(s.ana, a.sessionPath()+"/undo", order) })
	}
	clicks.Wait()
	wantText(t, "after four at once", fmt.Sprint(s.levels(), len(s.admin.Events(audit.AgentUndo))), "a=debug b=info 1")
	a.does("patch", levelOf("b", "trace"))
	s.ana.Submit(a.page()+"/undo", "change", latest()).Want(http.StatusOK, "1 change was undone")
	wantText(t, "after the page's", s.levels(), "a=debug b=info ")

	bot := harness.Decode[struct{ Account account.Account }](s.admin.Create("/tenants/me/accounts",
		`{"kind":"bot","name":"ci"}`)).Account
	s.admin.Grant(&harness.Client{Account: bot}, "prod", "developer", s.pod.Namespace, "")
	bots := assistantOf(t,
		s.admin.Create("/tenants/me/accounts/"+bot.ID.String()+"/agent-sessions", `{"name":"Night","mode":"write"}`))
	bots.does("patch", levelOf("b", "debug"), "/admin/agents/")
	path := "/tenants/me/agent-sessions/" + bots.Session.ID.String() + "/undo"
	s.admin.Do(http.MethodPost, path+"?dry_run=true", "").Want(http.StatusOK, "no live grant").Without("level")
	s.admin.Grant(s.admin, "prod", "developer", s.pod.Namespace, "")
	undone, _ = undoes(s.admin, path, "")
	wantText(t, "a bot's, by an admin", undone+": "+s.levels(), "b: a=debug b=info ")
}

func TestUndoLeavesWhatCannotComeBackAndWhatWouldTakeOthersWithIt(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.admin.Grant(s.ana, "prod", "cluster-admin", "*", "")
	home, empty, shared := s.pod.Namespace, s.pod.Namespace+"-empty", s.pod.Namespace+"-shared"
	s.put(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	a := s.assistant(agent.Draft{})
	approved := func(tool, arguments string, warnings ...string) {
		page := a.proposes(tool, arguments, warnings...)
		s.ana.Page(page, warnings...)
		s.approve(page)
		a.does(tool, arguments, "Done")
	}
	a.does("describe", `{"resource":"node/node-1"}`, "Pods:", "kubeletEndpoint")
	a.does("describe", `{"resource":"pvc/data","namespace":"`+home+`"}`, "storage: 1Gi").without("Pods:")
	s.ana.Page(a.proposes("delete_resource", `{"resource":"ns/`+home+`"}`, "cannot be undone"), "cannot be undone")
	approved("delete_resource", `{"resource":"pvc/data","namespace":"`+home+`"}`, "the data of a deleted volume")
	for _, name := range []string{empty, shared} {
		approved("apply", manifestOf(`{apiVersion: v1, kind: Namespace, metadata: {name: `+name+`}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: inside, namespace: `+name+`}}`))
	}
	s.behind("-n", shared, "create", "cm", "bobs")
	s.undoesAll(a, "inside; inside; "+empty, shared+" Deleting it would also delete ConfigMap "+shared+
		"/bobs.; data This cannot be undone: the data of a deleted volume does not come back.")
}

func TestUndoLeavesOthersTheirFinalizers(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(configMaps("info", "adopted", "own", "shared"))
	a := s.assistant(agent.Draft{Mode: "write"})
	holds := func(names string) string { return `{"metadata":{"finalizers":[` + names + `]}}` }
	a.does("patch", levelOf("adopted", "debug"))
	s.behind("patch", "cm", "adopted", "-p", holds(`"example.com/bob"`))
	a.does("patch", levelOf("adopted", "trace"))
	for _, name := range []string{"own", "shared"} {
		a.does("patch", `{"resource":"cm/`+name+`","patch":`+holds(`"example.com/agent"`)+`}`)
	}
	s.behind("patch", "cm", "shared", "--type", "merge", "-p", holds(`"example.com/agent","example.com/bob"`))
	s.undoesAll(a, "own; adopted", "shared Someone has changed it since.")
	wantText(t, "what is left", s.behind("get", "cm", "adopted", "own", "shared", "-o",
		"jsonpath={range .items[*]}{.data.level} {.metadata.finalizers[*]};{end}"),
		"info example.com/bob;info ;info example.com/agent example.com/bob;")
	s.behind("patch", "cm", "adopted", "shared", "--type", "merge", "-p", holds(""))
}

func TestAnOperatorUndoesAScale(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("operator", "")
	s.put(shopDeployment)
	s.settle()
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("scale", `{"resource":"deploy/shop","replicas":1}`)
	a.does("scale", `{"resource":"deploy/shop","replicas":2}`)
	s.ana.Page(a.page()+"/undo", "Undo 1 change", "-  replicas: 2", "+  replicas: 0")
	undone, skipped := undoes(s.ana, a.sessionPath()+"/undo", "")
	wantText(t, "skipped", skipped, "")
	wantWithin(t, "undone", undone, "shop")
	wantText(t, "the replicas", s.behind("get", "deploy/shop", "-o", "jsonpath={.spec.replicas}"), "0")
}

func TestUndoSaysFirstWhatCleanUpWillDeleteAgain(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	admin := s.grant("admin", "1h")
	s.behind("create", "rolebinding", "person", "--clusterrole=view", "--user=bob")
	s.behind("create", "rolebinding", "robot", "--clusterrole=view", "--serviceaccount="+s.pod.Namespace+":shop")
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("delete_resource", `{"resource":"rolebinding/person"}`)
	a.does("delete_resource", `{"resource":"rolebinding/robot"}`)
	s.ana.Page(a.page()+"/undo", "Undo 2 changes", "it is deleted when the grant ends")
	s.undoesAll(a, "robot; person "+locales.English.T("undo.cleaned_up"), "")
	s.revoke(admin)
	harness.Eventually(t, "the clean-up", func() bool {
		return s.behind("get", "rolebinding", "person", "robot", "--ignore-not-found", "-o",
			"jsonpath={..metadata.name}") == "robot"
	})
}
