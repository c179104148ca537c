package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

func readManual(t *testing.T, page string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", page))
	must(t, err)
	return string(text)
}

// followManual runs a page's nth block of commands as they stand.
func followManual(t *testing.T, shell *kubecluster.Shell, page string, n int) {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readManual(t, page), -1)
	command := exec.CommandContext(t.Context(), "sh", "-ec", blocks[n][1])
	command.Dir, command.Env = shell.Home, shell.ScriptEnv()
	if o := finish(command); o.err != nil {
		t.Fatalf("%s: %v\n%s", page, o.err, o.stderr)
	}
}

func TestTheManualsEmergencyCredentialWorksUntilItIsEnded(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	shell, err := cluster.NewShell(cluster.Kubeconfig())
	must(t, err)
	followManual(t, shell, "docs/outages.md", 0)
	file, err := os.ReadFile(filepath.Join(shell.Home, "emergency.kubeconfig"))
	if must(t, err); strings.Contains(string(file), cluster.Token) {
		t.Error("it holds the administrator's own credential")
	}
	works := func() bool {
		return shell.Kubectl(t.Context(), "--kubeconfig=emergency.kubeconfig", "auth", "can-i", "*", "*").Run() == nil
	}
	if !works() {
		t.Error("it is no cluster-admin")
	}
	followManual(t, shell, "docs/outages.md", 1)
	harness.Eventually(t, "it to stop working", func() bool { return !works() })
}

func TestTheManualsRoleDrainsANode(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	followManual(t, sharedCluster(t).Admin, "docs/grants.md", 0)
	s.put(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"spare"},"spec":{"taints":[{"key":"spare",` +
		`"effect":"NoSchedule"}]}}`)
	defer s.behind("delete", "node", "spare")
	s.put(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"tenant"},"spec":{"nodeName":"spare",` +
		`"terminationGracePeriodSeconds":0,"containers":[{"name":"a","image":"a"}]}}`)
	s.admin.Create("/tenants/me/roles", `{"name":"drainer","cluster_role":"node-drainer"}`)
	s.admin.Grant(s.ana, "prod", "drainer", "*", "8h")
	s.awaitAllowed("/api/v1/nodes")
	wantWithin(t, "the drain", s.kubectl("drain", "spare", "--ignore-daemonsets", "--force").stdout, "pod/tenant evicted")
	s.kubectl("uncordon", "spare")
	s.refused("get", "secrets")
}

func TestTheManualHasEverySettingAndNoDeadLink(t *testing.T) {
	t.Parallel()
	settings := readManual(t, "docs/settings.md")
	for _, variable := range regexp.MustCompile(`CURFEW_\w+`).
		FindAllString(finish(harness.Command(t, nil, "serve", "--help")).stdout, -1) {
		wantWithin(t, "docs/settings.md", settings, "`"+variable+"`")
	}
	pages, err := filepath.Glob("../../../docs/*.md")
	must(t, err)
	for _, page := range append(pages, "../../../README.md") {
		page = strings.TrimPrefix(page, "../../../")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).
			FindAllStringSubmatch(readManual(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text := strings.NewReplacer(" ", "-", "'", "", "`", "").Replace(strings.ToLower(readManual(t, target)))
			if link[2] != "" && !strings.Contains(text, "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s#%s", page, target, link[2])
			}
		}
		if name := filepath.Base(page); name != "README.md" {
			wantWithin(t, "the manual's index", readManual(t, "docs/README.md"), "("+name+")")
		}
	}
}
