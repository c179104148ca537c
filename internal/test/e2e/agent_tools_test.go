package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAnAgentReadsTheClusterAndTheRunbooks(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.admin.Do(http.MethodPut, "/tenants/me/documents/crash.md", "# CrashLoopBackOff\n\nRead the previous log.\n").
		Want(http.StatusCreated)
	s.put(shopDeployment + "---\n" + configMap("a", "info") + "---\n" + configMap("b", "info") + "---\n" +
		configMap("long", "|\n"+strings.Repeat("    a line of a long file that is mounted somewhere\n", 1500)+
			"    the end") + `---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, clusterIP: None}}
---
{apiVersion: v1, kind: Event, metadata: {name: oom}, type: Warning, reason: OOMKilled, message: out of memory, count: 3,
 involvedObject: {kind: Pod, name: web, namespace: ` + s.pod.Namespace + `}}`)
	s.behind("label", "pod", "web", "app=web")
	for i := range 300 {
		s.pod.Log(fmt.Sprintf("line %03d %s", i, strings.Repeat("x", 200)))
	}
	a := s.assistant(agent.Draft{Mode: "read"})

	listed, err := a.client.ListTools(t.Context(), nil)
	must(t, err)
	var readers, destroyers []string
	for _, tool := range listed.Tools {
		if tool.Annotations.ReadOnlyHint {
			readers = append(readers, tool.Name)
		} else if *tool.Annotations.DestructiveHint {
			destroyers = append(destroyers, tool.Name)
		}
		if schema := harness.JSON(tool.InputSchema); strings.Contains(schema, `"null"`) {
			t.Errorf("%s allows null: %s", tool.Name, schema)
		}
	}
	wantText(t, "read-only", strings.Join(readers, " "),
		"describe get_events get_logs get_resource list_api_resources list_clusters list_resources read_secret "+
			"rollout_history rollout_status search_knowledge whoami")
	wantText(t, "destructive", strings.Join(destroyers, " "),
		"apply delete_resource patch rollout_restart rollout_undo scale")
	wantWithin(t, "instructions", a.client.InitializeResult().Instructions, "pass those lines on to the user")

	a.does("whoami", `{}`, "ana@acme.example", "Mode: read", s.pod.Namespace)
	a.does("list_clusters", `null`, "prod", "developer")
	a.does("search_knowledge", `{"query":"CrashLoopBackOff"}`, "crash.md")
	a.does("list_api_resources", `{"filter":"apps"}`, "deployments.apps", "deploy").without("configmaps")
	a.does("list_api_resources", `{"filter":"NetworkPolicy"}`, "networkpolicies")
	a.does("list_api_resources", `{"filter":"hpa"}`, "horizontalpodautoscalers")
	a.does("list_api_resources", `{"filter":"quokka"}`, "None found")
	a.does("list_resources", `{"cluster":" Prod ","resource":"Po","namespace":null}`, "NAME", "READY", "web", "Running")
	a.does("list_resources", `{"resource":"pods","label_selector":"app=none"}`, "None found")
	first := a.does("list_resources", `{"resource":"cm","limit":1.0}`, "\na ").without("\nb ")
	cursor := regexp.MustCompile(`cursor: (\S+)`).FindStringSubmatch(first.text)[1]
	a.does("list_resources", `{"resource":"cm","limit":1,"cursor":"`+cursor+`"}`, "\nb ").without("\na ")
	a.does("get_resource", `{"resource":"deployments.v1.apps","name":"shop"}`, "image: shop:1").
		without("managedFields", "last-applied")
	cut := a.does("get_resource", `{"resource":"cm","name":"long"}`, "[Cut: ").without("the end")
	a.does("get_resource", `{"resource":"cm","name":"long","from_line":`+
		regexp.MustCompile(`from_line (\d+)`).FindStringSubmatch(cut.text)[1]+`}`, "the end").without("[Cut")
	a.does("get_logs", `{"name":"web","tail_lines":2}`, "the last 2 lines", "line 298", "line 299").without("line 297")
	a.does("get_logs", `{"resource":"svc","name":"web","tail_lines":2000}`,
		"Pod web, container main", "[Cut: ", "line 299").without("line 000")
	a.does("get_events", `{"resource":"pod","name":"web","warnings_only":true}`, "OOMKilled", "pod/web", "out of memory")
	a.does("rollout_status", `{"resource":"deploy","name":"shop"}`, "0 desired")
	a.does("describe", `{"resource":"svc/web"}`, "web: Running", "out of memory", "clusterIP: None")

	a.fails("list_resources", `{"cluster":"staging","resource":"pods"}`, "staging", "It can use: prod.")
	a.fails("list_resources", `{"resource":"podz"}`, "podz", "pods, ", "deployments.apps")
	a.fails("list_resources", `{"resource":"pods","limit":501}`, "from 1 to 500")
	a.fails("get_resource", `{"resource":"pods"}`, "name")
	a.fails("get_resource", `{"resource":"pods","name":"../secrets/db"}`, "is not an object's name")
	a.fails("get_resource", `{"resource":"pods","name":"gone"}`, "404", `"gone" not found`)
	a.fails("get_logs", `{"resource":"deploy","name":"shop"}`, "has no pods")
	for tool, arguments := range map[string]string{
		"apply": manifestOf(configMap("c", "info")), "delete_resource": `{"resource":"cm","name":"a"}`,
		"scale": `{"resource":"deploy","name":"shop","replicas":1}`, "rollout_restart": `{"resource":"deploy","name":"shop"}`,
	} {
		a.fails(tool, arguments, "read-only")
	}

	harness.Eventually(t, "the read in the audit", func() bool {
		return slices.ContainsFunc(s.admin.Events(audit.KubeRequest), func(e audit.Event) bool {
			return e.Subresource == "log"
		})
	})
	for _, e := range s.admin.Events(audit.KubeRequest) {
		if e.Actor != "ana@acme.example" || e.Agent != "Helper" || *e.AgentSessionID != a.Session.ID ||
			e.Address != "127.0.0.1" || e.Verb != "get" && e.Verb != "list" {
			t.Errorf("audited as %+v", e)
		}
	}
	s.admin.Page("/admin/audit", "Through Helper", "let the agent Helper act for ana@acme.example")
	s.ana.Page("/account/agents", "Helper", "rollout_restart", "Failed")
	s.ana.Page("/account/agents/"+a.Session.ID.String(), "get_logs", "svc web", "developer on namespace "+s.pod.Namespace)
}

func TestAnAgentFindsTheCrashBesideASidecar(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	node := s.behind("get", "pod", "web", "-o", "jsonpath={.spec.nodeName}")
	s.put(`{apiVersion: v1, kind: Pod, metadata: {name: meshed}, spec: {nodeName: ` + node +
		`, containers: [{name: proxy, image: envoy}, {name: app, image: shop}]}}`)
	s.behind("wait", "pod/meshed", "--for=jsonpath={.status.phase}=Running")
	inside := sharedCluster(t).Pod(s.pod.Namespace, "meshed")
	inside.Log("panic: no database")
	a := s.assistant(agent.Draft{})

	a.does("get_logs", `{"name":"meshed"}`, "container proxy", "Its other containers: app")
	a.fails("get_logs", `{"name":"meshed","previous":true}`, "previous terminated container", "not found")
	inside.Restart()
	inside.Log("connecting")
	s.behind("patch", "pod", "meshed", "--subresource", "status", "--type", "merge", "-p",
		`{"status":{"containerStatuses":[{"name":"proxy","ready":true},{"name":"app","restartCount":4,`+
			`"state":{"waiting":{"reason":"CrashLoopBackOff"}}}]}}`)
	a.does("get_logs", `{"name":"meshed"}`, "container app", "Restarts: 4; previous", "connecting").without("panic")
	a.does("get_logs", `{"name":"meshed","previous":true,"since":"10m"}`, "container app", "panic: no database").
		without("connecting")
	a.fails("get_logs", `{"name":"meshed","container":"db"}`, "proxy, app", "not valid")
}

func TestAnAgentSeesNoSecretValueWithoutItsOwnTick(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	secret := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + value + "}}"
	}
	s.put(secret("hunter2hunter2")) // kubectl also copies it into the last-applied annotation
	s.behind("annotate", "secret", "db", "kapp.k14s.io/original=hunter2hunter2")
	values := []string{"hunter2hunter2", "swordfish123"}
	for _, value := range values {
		values = append(values, base64.RawStdEncoding.EncodeToString([]byte(value)))
	}
	a, db := s.assistant(agent.Draft{}), `{"resource":"secret","name":"db"}`

	a.does("get_resource", db, "password: (hidden)").without(values...)
	a.does("list_resources", `{"resource":"secrets","wide":true}`, "db").without(values...)
	a.fails("read_secret", `{"name":"db"}`, "may not read Secret values").without(values...)
	a.fails("apply", forced(secret(`"(hidden)"`)), "placeholder")
	for _, emptying := range []string{secret("null"), strings.Replace(secret(""), "stringData", "data", 1)} {
		a.fails("apply", forced(emptying), "“password” is null")
	}
	wrong, right := a.fails("apply", manifestOf(secret("swordfish123"))), a.fails("apply",
		manifestOf(secret("hunter2hunter2")))
	wantText(t, "the answer to a right guess", right.text, wrong.text)
	for _, write := range [][2]string{
		{"apply", forced(secret("swordfish123"))}, {"apply", forced(secret("hunter2hunter2"))}, {"delete_resource", db},
	} {
		page := approvalLink.FindString(a.does(write[0], write[1], "password: (hidden").without(values...).text)
		s.ana.Page(page, "password: (hidden").Without(values...)
	}
	s.ana.Get("/me/notifications").Want(http.StatusOK, "(hidden").Without(values...)

	s.assistant(agent.Draft{Mode: "write"}).does("apply", forced(secret("swordfish123")), "Done").without(values...)
	trusted := s.assistant(agent.Draft{Secrets: true})
	trusted.does("read_secret", `{"name":"db"}`, `password: "swordfish123"`)
	trusted.fails("read_secret", `{"name":"db","key":"user"}`, "password")
	trusted.does("get_resource", db).without(values...)
	s.admin.Get("/tenants/me/audit?limit=500").Want(http.StatusOK, `"secrets":true`).Without(values...)
}

func TestAManifestIsCheckedWholeBeforeAnyOfItIsApplied(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(shopDeployment, "--server-side", "--field-manager", "helm")
	a, good := s.assistant(agent.Draft{Mode: "write"}), configMap("good", "info")+"---\n"

	a.fails("apply", manifestOf(good+"kind: ConfigMap\n\tmetadata: {}\n"), "Line 9")
	a.fails("apply", manifestOf(good+"kind: ConfigMap\n"), "Line 8", "apiVersion")
	a.fails("apply", manifestOf(good+configMap("typo", "info")+
		"dat: {}\n---\n{apiVersion: apps/v2, kind: Deployment, metadata: {name: x}}"),
		"ConfigMap typo (line 8)", ".dat", "Deployment x (line 16)", "apps/v1 Deployment")
	a.fails("apply", manifestOf(good+good), "twice")
	a.fails("apply", manifestOf(good+"{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: 2024}}"),
		"Line 8: metadata.namespace must be text")
	a.fails("apply", manifestOf(good+"{apiVersion: v1, kind: ConfigMap, metadata: {name: x, annotations: team=web}}"),
		"ConfigMap x (line 8)", "annotations")
	a.fails("apply", manifestOf(good+"{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: kube-system}}"),
		"403")
	a.fails("apply", `{"dry_run":true,"manifest":`+harness.JSON(good)+`}`, "dry_run",
		"This tool takes: cluster, force, manifest, namespace")
	a.fails("scale", `{"resource":"deploy","name":"shop"}`, "replicas")
	newer := strings.Replace(shopDeployment, "shop:1", "shop:2", 1)
	a.fails("apply", manifestOf(good+newer), "image (helm)", "force")
	wantText(t, "written so far", s.behind("get", "cm", "good", "--ignore-not-found"), "")

	a.does("apply", forced("\uFEFF"+strings.ReplaceAll(good+newer, "\n", "\r\n")),
		"create: ConfigMap", "from helm", "+      - image: shop:2")
	s.settle()
	a.does("apply", manifestOf(good+newer), "Nothing to change")
	a.does("rollout_restart", `{"resource":"deploy","name":"shop"}`, "Done", "restartedAt")
	a.does("scale", `{"resource":"deploy","name":"shop","replicas":2}`, "-  replicas: 0", "+  replicas: 2")
	wantText(t, "the Deployment", s.behind("get", "deploy", "shop", "-o", "jsonpath={.spec.replicas} {..image}"),
		"2 shop:2")
	a.fails("scale", `{"resource":"cm","name":"good","replicas":2}`, "cannot be scaled")
	s.put(strings.NewReplacer("Deployment", "ReplicaSet", "shop", "bare").Replace(shopDeployment))
	a.fails("rollout_restart", `{"resource":"rs","name":"bare"}`, "cannot be restarted")
	a.does("delete_resource", `{"resource":"deploy","name":"shop"}`, "delete: Deployment")
	wantText(t, "after the deletion", s.behind("get", "deploy", "-o", "name"), "")
}

func TestAnAgentMakesANamespaceACRDAndItsObjectInOneApprovedWrite(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.admin.Grant(s.ana, "prod", "cluster-admin", "*", "")
	a := s.assistant(agent.Draft{})
	manifest := manifestOf(strings.ReplaceAll(`{apiVersion: NS.example/v1, kind: Kettle,
  metadata: {name: tea, namespace: NS-new}, spec: {replicas: 1}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kettles.NS.example}
spec:
  group: NS.example
  scope: Namespaced
  names: {plural: kettles, kind: Kettle}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}},
     subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}}
`, "NS", s.pod.Namespace))

	a.fails("apply", manifestOf(strings.ReplaceAll("{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}\n---\n"+
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: typo, namespace: NS-new}, dat: {}}", "NS", s.pod.Namespace)),
		"ConfigMap typo (line 3)", ".dat")
	page := a.proposes("apply", manifest, "-new/tea (not dry-run")
	s.ana.Page(page, "Not dry-run")
	s.ana.Submit(page + "/approve").Want(http.StatusSeeOther)
	a.does("apply", manifest, "Done")
	kettles := `{"resource":"kettles.` + s.pod.Namespace + `.example"`
	harness.Eventually(t, "the kind in discovery", func() bool {
		return strings.Contains(a.does("list_api_resources", `{"filter":"`+s.pod.Namespace+`"}`).text, "Kettle")
	})
	a.does("list_resources", kettles+`}`, "NAMESPACE", s.pod.Namespace+"-new", "tea")
	a.fails("get_resource", kettles+`,"name":"tea"}`, "Name one namespace")
	a.proposes("scale", kettles+`,"name":"tea","namespace":"`+s.pod.Namespace+`-new","replicas":3}`, "+  replicas: 3")

	a.proposes("patch", kettles+`,"name":"tea","namespace":"`+s.pod.Namespace+`-new","patch":"spec: {lid: open}"}`,
		"+  lid: open")

	// A CRD that changes keeps its objects from a dry run, but not their owners from being named.
	s.behind("-n", s.pod.Namespace+"-new", "patch", "kettles."+s.pod.Namespace+".example", "tea", "--type",
		"merge", "--field-manager", "helm", "-p", `{"spec":{"replicas":2}}`)
	redefined := strings.Replace(manifest, "kind: Kettle}", "kind: Kettle, categories: [kitchen]}", 1)
	a.fails("apply", redefined, ".spec.replicas (helm)")
	a.proposes("apply", `{"force":true,`+redefined[1:], "not dry-run", "takes .spec.replicas from helm")
	s.ana.Page(a.proposes("delete_resource", `{"resource":"ns","name":"`+s.pod.Namespace+`-new"}`),
		"also deletes every object")
}
