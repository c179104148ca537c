package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/agents/agent"
)

func TestAskingForWhatARefusalProposesMakesTheCommandWork(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	ana := newLaptop(t, "").as(s.curfew, s.ana)
	pod := s.pod
	s.put(`{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}`)
	s.put(`{apiVersion: v1, kind: ConfigMap, metadata: {name: two}}`)
	manifest := ana.write("new.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: three}}`)
	for _, c := range []struct {
		role    string
		command []string
	}{
		{"viewer", []string{"get", "pods", "-n", s.namespace}},
		{"debugger", []string{"exec", "-n", pod.Namespace, pod.Name, "--", "true"}},
		{"", []string{"logs", "-n", pod.Namespace, pod.Name}},
		{"", []string{"label", "configmap", "one", "a=b"}},
		{"", []string{"apply", "-f", manifest}},
		{"", []string{"delete", "configmap", "two"}},
		{"cluster-admin", []string{"get", "clusterroles"}},
	} {
		refusal := s.refused(c.command...)
		if c.role != "" { // the others link to the grant that was just given back, if that would do
			wantWithin(t, c.command[0], refusal, "&role="+c.role)
		}
		ana.works(ana.curfew("request", "--last", "-r", "to carry on"), "Asked for")
		s.decideOnly("approve", "{}")
		s.kubectl(c.command...)
		ana.works(ana.curfew("give-back"), "Gave back")
		s.curfew.Clock.Advance(time.Second)
	}
	wantWithin(t, "after an unrelated grant", s.refused("get", "pods", "-n", "default"),
		"&cluster=prod&namespace=default&role=viewer")
	ana.works(ana.curfew("request", "--last", "-r", "to carry on"), "Asked for")
	ana.works(ana.curfew("withdraw"), "Withdrew")
}

func TestARoleOnTheWholeClusterOnlyViewsInProtectedNamespaces(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.put(`{apiVersion: v1, kind: Secret, metadata: {name: ours}}`)
	hidden := "hidden-" + s.namespace
	s.behind("create", "secret", "generic", hidden, "-n", "kube-system")
	s.admin.Grant(s.ana, "prod", "developer", "*", "1h")
	s.kubectl("get", "pods", "-n", "kube-system")
	wantWithin(t, "a Secret", s.refused("get", "secret", hidden, "-n", "kube-system"),
		"the role developer on namespace kube-system would allow this")
	wantWithin(t, "a pod", s.refused("run", "x", "--image=x", "-n", "kube-system"), "cannot create")
	if asked := finish(s.shell.Kubectl(s.ctx, "auth", "can-i", "create", "pods", "-n", "kube-system")); asked.err == nil {
		t.Errorf("can-i says %s", asked.stdout)
	}
	for _, selector := range []string{"", "metadata.namespace!=default", "type=Opaque"} {
		all := s.kubectl("get", "secrets", "-A", "--field-selector", selector)
		if !strings.Contains(all.stdout, "ours") || strings.Contains(all.stdout, hidden) {
			t.Errorf("with %q, all Secrets are %s", selector, all.stdout)
		}
		wantWithin(t, "the warning", all.stderr, "partial")
	}
	s.assistant(agent.Draft{}).does("list_resources", `{"resource":"secrets","namespace":"*","limit":500}`, "partial").
		without(hidden)
	s.admin.Grant(s.ana, "prod", "developer", "kube-system", "1h")
	s.kubectl("get", "secret", hidden, "-n", "kube-system")
}
