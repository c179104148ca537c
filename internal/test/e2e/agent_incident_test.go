package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// revisionOfShop is what the Deployment controller makes, for a cluster that runs none.
const revisionOfShop = `apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: shop-TAG
  labels: {app: shop}
  annotations: {deployment.kubernetes.io/revision: "TAG"}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: shop, uid: UID, controller: true}]
spec:
  replicas: 0
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: main, image: "shop:TAG"}]}
`

// breakShop rolls out shop:1 and then shop:2, whose pod runs out of memory.
func (s *kubeScene) breakShop() {
	for _, tag := range []string{"1", "2"} {
		s.put(strings.NewReplacer("shop:1", "shop:"+tag, "replicas: 0", "replicas: 1").Replace(shopDeployment))
		if s.settle(); !sharedCluster(s.t).RunsDeployments() {
			uid := s.behind("get", "deploy", "shop", "-o", "jsonpath={.metadata.uid}")
			s.put(strings.NewReplacer("UID", uid, "TAG", tag).Replace(revisionOfShop))
		}
	}
	if !sharedCluster(s.t).RunsDeployments() {
		s.put(`{apiVersion: v1, kind: Pod, metadata: {name: shop-2-a, labels: {app: shop}},
  spec: {containers: [{name: main, image: "shop:2"}]}}`)
		s.behind("wait", "pod/shop-2-a", "--for=jsonpath={.status.phase}=Running")
	}
	pod := strings.TrimSpace(s.behind("get", "pods", "-o",
		`jsonpath={.items[?(@.spec.containers[0].image=="shop:2")].metadata.name}`))
	inside := sharedCluster(s.t).Pod(s.pod.Namespace, pod)
	inside.Log("FATAL: the cache needs 2 GiB")
	for i := range 3000 {
		inside.Log(fmt.Sprintf("evicting entry %d", i))
	}
	inside.Restart()
	s.behind("patch", "pod", pod, "--subresource", "status", "--type", "merge", "-p", `{"status":{
		"conditions":[{"type":"Ready","status":"False"}],
		"containerStatuses":[{"name":"main","image":"shop:2","restartCount":4,
		"state":{"waiting":{"reason":"CrashLoopBackOff"}},
		"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137,"finishedAt":"2026-01-01T03:00:00Z"}}}]}}`)
	for _, about := range []string{pod, "web"} {
		s.put(`{apiVersion: v1, kind: Event, metadata: {name: ` + about + `}, type: Warning, reason: BackOff, count: 9,
 message: "Back-off restarting ` + about + `", involvedObject: {kind: Pod, name: ` + about + `, namespace: ` +
			s.pod.Namespace + `}}`)
	}
	harness.Eventually(s.t, "the pod's failure in the Deployment", func() bool {
		return s.behind("get", "deploy", "shop", "-o", "jsonpath={.status.readyReplicas}") == ""
	})
}

// With -v it prints the calls and the bytes that docs/agent-tools.md gives.
func TestAnIncidentFromTheFailingRolloutToItsUndo(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	s.admin.Do(http.MethodPut, "/tenants/me/documents/shop.md",
		"# OOMKilled after a release\n\nRoll shop back, and tell its owners.\n").
		Want(http.StatusCreated)
	s.breakShop()
	image := func() string { return s.behind("get", "deploy", "shop", "-o", "jsonpath={..image}") }

	var calls, size int
	a := s.assistant(agent.Draft{})
	ask := func(tool, arguments string, texts ...string) toolAnswer {
		t.Helper()
		answer := a.does(tool, arguments, texts...)
		calls, size = calls+1, size+len(answer.text)+len(answer.notices)
		t.Logf("%s %s: %d bytes\n%s", tool, arguments, len(answer.text), answer.text)
		return answer
	}
	const shop = `{"resource":"deploy/shop"}`
	ask("whoami", `{}`, "viewer")
	ask("list_resources", `{"resource":"deploy"}`, "shop", "0/1")
	ask("describe", shop, "0 available", "2 (current)", "shop:1", "waiting: CrashLoopBackOff",
		"last terminated: OOMKilled, exit code 137", "Back-off restarting shop-").without("restarting web")
	ask("get_logs", `{"name":"deploy/shop","previous":true,"grep":"fatal|panic"}`, "needs 2 GiB").without("evicting")
	ask("search_knowledge", `{"query":"OOMKilled"}`, "Roll shop back")
	ask("request_access", `{"cluster":"prod","role":"developer","namespace":"`+s.pod.Namespace+
		`","duration":"1h","reason":"roll shop back"}`, "is pending")
	s.decideOnly("approve", `{}`)
	s.approve(
		approvalLink.FindString(ask("rollout_undo", shop, "needs the user's approval", "+      - image: shop:1").text),
	)
	ask("rollout_undo", shop, "Done")
	s.settle()
	ask("rollout_status", shop, "1 desired")
	wantText(t, "rolled back", image(), "shop:1")
	t.Logf("the incident took %d calls and %d bytes of results", calls, size)
	if size > 10_000 {
		t.Errorf("the results take %d bytes", size)
	}

	a.does("rollout_history", shop, "(current)", "shop:2")
	a.does("rollout_history", `{"resource":"deploy/shop","revision":2}`, "image: shop:2").without("pod-template-hash")
	a.fails("rollout_undo", `{"resource":"deploy/shop","to_revision":9}`, "no revision 9")
	a.fails("rollout_history", `{"resource":"pod/web"}`, "keeps no revisions")
	a.fails("get_logs", `{"name":"web","grep":"panic("}`, "not a regular expression")
	a.does("describe", `{"resource":"pod/web"}`, "main (nginx:1.29): ready", "Back-off restarting web")
	s.undoesAll(a, "shop", "")
	wantText(t, "undone", image(), "shop:2")
}

func TestAStatefulSetRollsBackToItsControllerRevision(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(strings.NewReplacer("Deployment", "StatefulSet", "shop:1", "shop:2").Replace(shopDeployment))
	live := s.behind("get", "sts", "shop", "-o", "jsonpath={.metadata.uid} {.spec.template}")
	uid, template, _ := strings.Cut(live, " ")
	for _, n := range []string{"1", "2"} { // as the StatefulSet controller writes them, which does not run here
		s.put(`{apiVersion: apps/v1, kind: ControllerRevision, revision: ` + n + `, metadata: {name: shop-` + n +
			`, labels: {app: shop},
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: shop, uid: ` + uid + `, controller: true}]},
  data: {spec: {template: {"$patch": replace, ` + strings.Replace(template[1:], "shop:2", "shop:"+n, 1) + `}}}`)
	}
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("rollout_history", `{"name":"sts/shop"}`, "2 (current)", "shop:1")
	a.does("rollout_undo", `{"name":"sts/shop","to_revision":2}`, "Nothing to change")
	a.does("rollout_undo", `{"name":"sts/shop"}`, "Done", "+      - image: shop:1")
}
