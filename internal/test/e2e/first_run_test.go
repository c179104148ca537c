package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestFromTheSetUpLinkToAGrantInTheBell(t *testing.T) {
	t.Parallel()
	curfew, pod := harness.Start(t), newPod(t)
	b := newTab(t, curfew)
	// The page's one-minute timer runs sixty times faster. Nothing else about the poll changes.
	b.MustEvalOnNewDocument(
		`{ const every = setInterval; setInterval = (run, ms) => every(run, ms === 60000 ? 1000 : ms); }`,
	)

	b.follow(curfew.SetupLink).fill("workspace", "Acme").fill("slug", "acme").fill("email", "Ana@Acme.example").
		fill("name", "Ana").fill("password", harness.Password).choose("time_zone", "Europe/Madrid").
		press("button", "Make the workspace")
	b.press("main a", "Add a cluster").press("main a", "With a kubeconfig").fill("name", "prod").
		MustElement("[name=file]").MustSetFiles(scriptedKubeconfig(t))
	b.press("button", "Check and add").sees("main", "Healthy", "Kubeconfig context used", "curfew")
	b.press("main a", "Grant access").choose("account_id", "ana@acme.example").choose("role", "developer").
		fill("namespace", pod.Namespace)
	if b.MustHas("#bell [data-count]") {
		t.Error("the bell has a count at zero")
	}
	b.press("main button", "Grant access").sees("main", "Access is granted.",
		"Ends in 8 h", "ana@acme.example granted it until")

	// In one step, as the quickened poll may replace the bell between finding it and clicking.
	const toggleBell = `() => document.querySelector("#bell summary").click()`
	b.open("/").MustEval(toggleBell)
	b.sees("#bell", "1 notice", "prod", "developer on namespace "+pod.Namespace, "Ends in 8 h", "CE")
	b.MustEval(toggleBell)
	download := b.Browser().MustWaitDownload()
	b.MustElementR("button", "Download kubeconfig").MustClick()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(file, download(), 0o600))
	ana := newKubeUser(t, file, pod.Namespace)
	wantText(t, "before the last hour", ana.kubectl("get", "pods").stderr, "")
	curfew.Clock.Advance(7*time.Hour + 30*time.Minute)
	wantWithin(t, "in the last hour", ana.kubectl("get", "pods").stderr,
		"Warning: curfew: your access to prod as developer on namespace "+pod.Namespace+" ends in ")

	b.MustEval(`() => { window.neverReloaded = true }`)
	curfew.Clock.Advance(30 * time.Minute)
	b.MustWait(`() => window.neverReloaded && !document.querySelector("#bell [data-count]")`)

	holderOf(curfew, logIn(curfew, "ana@acme.example", harness.Password)).
		Do("POST", "/me/password", `{"current_password":"`+harness.Password+`","new_password":"a new long password"}`).
		Want(200)
	b.MustWait(`() => window.neverReloaded && !document.querySelector("#bell, [name=password]")`)
}
