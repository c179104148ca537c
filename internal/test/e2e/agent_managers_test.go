package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
)

func TestEachSessionOwnsItsOwnFields(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	setting := func(data string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {" + data + "}}"
	}
	first, second := s.assistant(agent.Draft{Mode: "write"}), s.assistant(agent.Draft{Mode: "write"})
	first.does("apply", manifestOf(setting("one: a, dropped: a")))
	second.does("apply", manifestOf(setting("two: b")))
	first.does("apply", manifestOf(setting("one: c")))
	wantText(t, "the data", s.behind("get", "cm", "app", "-o", "jsonpath={.data}"), `{"one":"c","two":"b"}`)
	second.fails("apply", manifestOf(setting("one: d")), ".data.one (curfew-agent-"+first.Session.ID.String())
	s.ana.Delete(first.sessionPath())
	second.does("apply", manifestOf(setting("one: d")), "Done")
}

const shopChart = `apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 0
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: main, image: "shop:{{ .Values.tag }}", env: [{name: MODE, value: fast}]}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: "v{{ .Values.tag }}"}}
`

func TestHelmStillUpgradesAfterAnAgentsWritesAndAfterTheirUndo(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	chart := filepath.Join(s.shell.Home, "chart")
	must(t, os.MkdirAll(filepath.Join(chart, "templates"), 0o700))
	must(t,
		os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("apiVersion: v2\nname: shop\nversion: 1.0.0\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(chart, "templates", "shop.yaml"), []byte(shopChart), 0o600))
	deploy := func(tag string) {
		t.Helper()
		cmd, err := s.shell.Helm(s.ctx, "upgrade", "--install", "store", chart, "--set", "tag="+tag, "-n", s.namespace)
		must(t, err)
		if o := finish(cmd); o.err != nil {
			t.Fatalf("deploying %s: %s", tag, o.stderr)
		}
		s.settle()
		wantText(t, "deployed", s.behind("get", "deploy/shop", "cm/app", "-o",
			"jsonpath={..spec.replicas} {..image} {..env} {..data.level}"),
			`0 shop:`+tag+` [{"name":"MODE","value":"fast"}] v`+tag)
	}
	deploy("1")
	const managed = "Helm manages this object, as part of store"
	hotfix := forced(strings.Replace(shopDeployment, "shop:1", "shop:hot", 1) + "---\n" +
		configMap("app", "debug") + "  note: kept\n")
	s.ana.Page(s.assistant(agent.Draft{}).proposes("apply", hotfix, managed), managed)

	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("apply", hotfix, "Done", managed).without("handed back")
	a.does("scale", `{"resource":"deploy/shop","replicas":1}`, managed)
	// Helm 3 does not apply on the server, and so would leave this valueFrom beside the chart's value.
	if strings.Contains(s.behind("get", "deploy/shop", "-o", "jsonpath={.metadata.managedFields[*].operation}"), "Apply") {
		a.does("patch", `{"resource":"deploy/shop","type":"json","patch":[{"op":"replace",
			"path":"/spec/template/spec/containers/0/env/0",
			"value":{"name":"MODE","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}}]}`, managed)
	}
	deploy("2")
	wantText(t, "a key that the chart does not have", s.behind("get", "cm/app", "-o", "jsonpath={.data.note}"), "kept")

	a = s.assistant(agent.Draft{Mode: "write"})
	a.does("apply", hotfix)
	a.does("delete_resource", `{"resource":"cm/app"}`, managed)
	s.undoesAll(a, "app; shop", "")
	wantText(t, "the owner after the undo",
		s.behind("get", "cm/app", "-o", "jsonpath={.metadata.managedFields[*].manager}"), "helm")
	a.does("delete_resource", `{"resource":"cm/app"}`)
	a.does("apply", manifestOf(`{apiVersion: v1, kind: ConfigMap, data: {level: debug},
  metadata: {name: app, annotations: {meta.helm.sh/release-name: store}}}`), managed)
	deploy("3")
}

func TestPatchTakesWhatKubectlDoesAndGivesNoSecretAway(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(
		shopDeployment + "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2hunter2}}",
	)
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("patch", `{"name":"deploy/shop","patch":"spec: {template: {spec: {containers: [{name: side, image: `+
		`envoy}]}}}"}`, "+      - image: envoy")
	wantText(t, "a strategic merge", s.behind("get", "deploy", "shop", "-o", "jsonpath={..image}"), "envoy shop:1")
	for _, malformed := range []string{`""`, `"5"`, `{}`, `{"metadata":null}`} {
		a.fails("patch", `{"name":"deploy/shop","patch":`+malformed+`}`, "Give the fields to change")
	}
	a.fails("patch", `{"name":"deploy/shop","patch":"{"}`, "neither JSON nor YAML")
	a.fails("patch", `{"name":"deploy/shop","type":"apply","patch":{"a":1}}`, "strategic, merge, json")
	for patch, answer := range map[string]string{
		`{"kind":"ConfigMap"}`:                     "The cluster answered",
		`{"kind":null,"apiVersion":null,"type":1}`: "The cluster answered",
		`[{"op":"copy","from":"/data/password","path":"/metadata/annotations/helm.sh~1x"}]`: "takes no JSON patch",
		`{"dat":{}}`: `unknown field "dat"`, `{"data":{"user":"not base64"}}`: "base64", `{"type":5}`: "invalid",
		`{"stringData":{"password":"(hidden)"}}`: "placeholder",
	} {
		a.fails("patch", `{"name":"secret/db","patch":`+patch+`}`, answer).without("hunter2", "aHVudGVy")
	}
	a.does("patch", `{"name":"secret/db","patch":{"stringData":{"password":"hunter2hunter2"}}}`, "(hidden, new value)")
	a.does("describe", `{"name":"secret/db"}`, "password: (hidden)").without("hunter2", "aHVudGVy")

	a.does("get_resource", `{"resource":"deployments","name":"deploy/shop"}`, "envoy")
	a.fails("get_resource", `{"resource":"cm","name":"deploy/shop"}`, "different objects")
	a.does("list_resources", `{"resource":"secret/db"}`, "db")
	a.does("list_resources", `{"resource":"secret/other"}`, "None found")
	a.does("get_events", `{"name":"secret/db"}`, "No events")
	s.assistant(agent.Draft{Secrets: true}).does("read_secret", `{"name":"secret/db"}`, "hunter2")
}
