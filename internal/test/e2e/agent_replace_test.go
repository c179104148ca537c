package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// slowPod is on a node with no kubelet, so it stays terminating until the test lets it go.
func slowPod(name, level string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `}, spec: {nodeName: away,
  containers: [{name: main, image: shop, env: [{name: LEVEL, value: ` + level + `}]}]}}`
}

func TestUndoPutsBackAReplacedPodHoweverLongTheAgentsTakesToStop(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	field := func(pod, path string) string {
		return s.behind("get", "pod", pod, "--ignore-not-found", "-o", "jsonpath={"+path+"}")
	}
	letGo := func(pod string) { s.behind("delete", "pod", pod, "--force", "--wait=false") }
	replace := func(pod string) assistant {
		a := s.assistant(agent.Draft{Mode: "write"})
		s.put(slowPod(pod, "info"))
		a.does("delete_resource", `{"resource":"pod/`+pod+`"}`)
		letGo(pod)
		a.does("apply", manifestOf(slowPod(pod, "debug")))
		return a
	}

	a := replace("slow")
	_, skipped := undoes(s.ana, a.sessionPath()+"/undo", "")
	wantWithin(t, "while it is terminating", skipped, "the earlier one is not back yet")
	letGo("slow")
	harness.Eventually(t, "the job to finish", func() bool { return len(s.admin.Events(audit.AgentUndo)) == 1 })
	wantText(t, "the slow pod", field("slow", "..env[0].value"), "info")

	a = replace("quick")
	leaving, answered := s.curfew.SignIn(s.ana.Account), make(chan struct{})
	go func() {
		defer close(answered)
		leaving.Do(http.MethodPost, a.sessionPath()+"/undo", "")
	}()
	harness.Eventually(t, "the deletion", func() bool { return field("quick", ".metadata.deletionTimestamp") != "" })
	leaving.Submit("/logout").Want(http.StatusSeeOther)
	letGo("quick")
	<-answered
	harness.Eventually(t, "its record", func() bool { return len(s.admin.Events(audit.AgentUndo)) == 2 })
	wantText(t, "the quick pod", field("quick", "..env[0].value"), "info")
}

func TestUndoWorksWhileADeploymentsControllerRollsItOut(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	if !sharedCluster(t).RunsDeployments() {
		t.Fatal("this test needs kube-controller-manager beside kube-apiserver")
	}
	s.grant("developer", "")
	running := strings.Replace(shopDeployment, "replicas: 0", "replicas: 2", 1)
	s.put(running)
	s.settle()
	wantRestored := func(what string) {
		s.settle()
		wantText(t, what, s.behind("get", "deploy/shop", "-o",
			"jsonpath={.status.readyReplicas} {..image} {..matchLabels.app}{..template.metadata.annotations}"), "2 shop:1 shop")
	}
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("patch", `{"resource":"deploy/shop",
		"patch":{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"shop:2"}]}}}}}`)
	a.does("scale", `{"resource":"deploy/shop","replicas":6}`)
	a.does("rollout_restart", `{"resource":"deploy/shop"}`)
	s.undoesAll(a, "shop", "")
	wantRestored("after changes")

	a.does("delete_resource", `{"resource":"deploy/shop"}`)
	a.does("apply", manifestOf(strings.ReplaceAll(running, "app: shop", "app: other")))
	s.undoesAll(a, "shop", "")
	wantRestored("after a new selector")
}
