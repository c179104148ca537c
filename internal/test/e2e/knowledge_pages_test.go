package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

// librarian is the admin of the workspace acme, in Chromium.
type librarian struct {
	tab
	api *harness.Client
}

func newLibrarian(t *testing.T, options ...harness.Option) librarian {
	t.Parallel()
	curfew := harness.Start(t, options...)
	admin := curfew.Workspace("acme")
	return librarian{newTab(t, curfew).signIn(admin.Account.Email), admin}
}

func TestFromAnUploadToThePassageFound(t *testing.T) {
	l, dir := newLibrarian(t), t.TempDir()
	files := map[string]string{
		"long.md": strings.Repeat("## Filler\n\nNothing here.\n\n", 250) +
			"## Quokka\n\nFeed the <img src=x> quokkas at noon.\n",
		"old.txt":          "contrase\xf1a",
		"rota.docx":        string(office.Docx(office.Heading("Rota"), office.Paragraph("Walrus"))),
		"tree/db/a.md":     "Walrus",
		"tree/.git/secret": "Walrus",
	}
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	l.open("/knowledge").sees("main", "No documents yet").press("a", "Upload documents").press("main button", "Upload").
		sees("[role=alert]", "Choose at least one file")
	l.MustElement("[name=files]").MustSetFiles(filepath.Join(dir, "long.md"),
		filepath.Join(dir, "old.txt"), filepath.Join(dir, "rota.docx"))
	l.MustElement("[name=tree]").MustSetFiles(filepath.Join(dir, "tree"))
	l.MustWait(`() => document.querySelector("[name=tree]").files.length === 2`)
	l.fill("folder", "ops/").press("main button", "Upload").
		sees("main", "1 file refused", "“ops/old.txt” is not UTF-8", "3 documents added", "ops/rota.docx", "ops/tree/db/a.md")

	l.open("/knowledge").fill("q", "feeding a quokka").press("main button", "Search").
		sees("main li", "ops/long.md · lines 1001–1003", "<img src=x>").sees("main mark", "Feed")
	l.press("main li a", "Quokka").sees("#passage", "Feed the <img src=x> quokkas")
	l.MustWait(`() => { const box = document.getElementById("passage").getBoundingClientRect(); return box.top > ` +
		`0 && box.bottom <= innerHeight }`)
	if l.MustHas("main img") || strings.Contains(l.curfew.Log.String(), "quokka") {
		t.Error("the document's HTML was drawn, or the query was logged")
	}
	l.press("a", "Previous page").sees("article", "Filler")
	l.confirm("Delete document").sees("main", "The document is deleted", "2 documents")
}

func TestAMistypedSearchOpensAtTheWordAndDocumentsGoInBulk(t *testing.T) {
	l := newLibrarian(t)
	for name, text := range map[string]string{
		"old/guía.md": strings.Repeat("- An item of the list\n", 299) + "- Feed the quokkas\n" +
			strings.Repeat("- More\n", 99),
		"old/code.md": "[Skip](#the-end)\n\n```\n" + strings.Repeat("# a comment of the script\n", 10_000) +
			"```\n\n## The end",
		"new.md": "```\n" + strings.Repeat("wide ", 60) + "walrus\n```",
	} {
		l.api.Do(http.MethodPut, "/tenants/me/documents/"+name, text).Want(http.StatusCreated)
	}
	const markIsInSight = `() => { const mark = document.querySelector("#found + mark"), box = mark.getBoundingClientRect()
		return document.elementFromPoint(box.right - 2, box.top + 2) === mark }`
	l.open("/knowledge?q=quokaks").sees("main", "results for “quokkas”").press("main li a", "guía").
		sees("#found + mark", "quokkas").MustWait(markIsInSight)
	l.open("/knowledge?q=walrus").press("main li a", "new").sees("#found + mark", "walrus").MustWait(markIsInSight)
	l.open("/knowledge/document?path=old/code.md").press("article a", "Skip").
		sees("article pre", "# a comment").sees("#section-the-end", "The end")

	l.api.Page("/knowledge?name=GUIA", "old/guía.md").Without("new.md")
	l.open("/knowledge?name=old/").press("main a", "Delete all uploads").confirm("Delete documents").
		sees("main", "The documents are deleted", "1 document").MustElement("[name=path]").MustClick()
	l.press("main button", "Delete the ticked").confirm("Delete documents").sees("main", "No documents yet")
}

func TestFromANewEndpointToItsChart(t *testing.T) {
	l := newLibrarian(t)
	l.api.Do(http.MethodPut, "/tenants/me/documents/disk.md", "The disk is full.").Want(http.StatusCreated)
	search := func(authorization string) harness.Response {
		return l.curfew.WithToken(strings.TrimPrefix(authorization, "Bearer ")).Do(http.MethodPost, "/mcp/acme",
			`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_knowledge", `+
				`"arguments": {"query": "disk"}}}`)
	}
	l.open("/admin/settings").fill("monthly_quota", "1").press("#mcp button", "Save").sees("main", "Saved")
	l.open("/admin/mcp").fill("name", "Laptop").press("main button", "Create")

	var cursor, desktop struct {
		MCPServers struct {
			Curfew struct {
				URL          string
				Headers, Env map[string]string
			}
		}
	}
	shown := l.MustElements("[data-copyable]:has([data-copy]:not([hidden])) code")
	key := shown[0].MustText()
	must(t, json.Unmarshal([]byte(shown[1].MustText()), &cursor))
	must(t, json.Unmarshal([]byte(shown[3].MustText()), &desktop))
	if url := l.curfew.URL() + "/mcp/acme"; cursor.MCPServers.Curfew.URL != url ||
		!strings.Contains(shown[2].MustText(), url+`" --header "Authorization: Bearer `+key) {
		t.Errorf("got %+v and %s", cursor, shown[2].MustText())
	}
	search(cursor.MCPServers.Curfew.Headers["Authorization"]).Want(http.StatusOK, "disk.md")
	search(desktop.MCPServers.Curfew.Env["CURFEW_AUTH"]).Want(http.StatusOK, "disk.md")

	l.open("/admin/mcp").sees("tbody", key[:8], "2 requests").press("a", "Laptop")
	if strings.Contains(l.MustHTML(), key) {
		t.Error("the key is shown again")
	}
	rotated := l.confirm("Rotate key").MustElement("[data-copyable] code").MustText()
	search(key).Want(http.StatusUnauthorized)
	l.open("/admin/mcp").press("a", "Laptop").confirm("Disable")
	search(rotated).Want(http.StatusUnauthorized)
	l.press("button", "Enable").fill("name", "Desk").press("main button", "Save")
	search(rotated).Want(http.StatusOK)
	l.confirm("Delete endpoint").press("a", "Analytics").press("a", "7 days").sees("tbody",
		"Desk", "Deleted", "3 requests").sees("dl", "Quota: 1 a month")
	if days, bars := len(
		l.MustElements("svg[role=list] g"),
	), len(l.MustElements(`svg .fill-accent:not([height="0"])`)); days != 7 || bars == 0 {
		t.Errorf("%d days and %d bars", days, bars)
	}
}

func TestFromANewSourceToTheBell(t *testing.T) {
	repository := gitserver.New(t)
	repository.Commit(map[string]string{"disk.md": "The disk is full.", "old.txt": "contrase\xf1a"})
	l := newLibrarian(t, func(c *server.Config) { c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, repository.Roots })
	settle := func() tab {
		harness.Eventually(t, "the sync", func() bool {
			return !strings.Contains(l.api.Get("/tenants/me/sources").Body, "syncing")
		})
		return l.open("/admin/sources").press("tbody a", "ops")
	}
	l.open("/admin/sources/new").fill("name", "ops").fill("git_url",
		strings.Replace(repository.URL, "//", "//me:"+gitserver.Token+"@", 1)).
		press("main button", "Add").sees("[role=alert]", "Take the user and password out")
	before := l.MustHTML()
	l.fill("token", gitserver.Token).fill("branch", "two..dots").press("main button", "Add").
		sees("main", "is not a branch name", "The token that you typed is kept")
	if strings.Contains(before+l.MustHTML(), gitserver.Token) {
		t.Error("the token is shown again")
	}
	l.fill("branch", "main").press("main button", "Add")
	settle().sees("main", "1 file refused", "“old.txt” is not UTF-8")

	l.press("a", "Edit source").fill("branch", "missing").press("main button", "Save")
	settle().sees("main", "Failing", "no such branch")
	l.curfew.Clock.Advance(time.Hour)
	l.open("/knowledge").sees("main", "ops/disk.md").MustElement("#bell summary").MustClick()
	l.sees("#bell", "failing to sync").press("#bell a", "ops").confirm("Delete source").sees("main", "No git sources yet")
}

func TestASearchOpensAtItsRowOfALongTableAndAListKeepsItsNumbers(t *testing.T) {
	l := newLibrarian(t)
	hosts := "| Host | Address |\n|---|---|\n"
	for i := range 250 {
		hosts += fmt.Sprintf("| node%d | 192.168.10.%[1]d |\n", i)
	}
	file := filepath.Join(t.TempDir(), `the "big" table.md`)
	must(t, os.WriteFile(file, []byte(hosts), 0o644))
	l.open("/knowledge/upload").MustElement("[name=files]").MustSetFiles(file)
	l.press("main button", "Upload").sees("main", `the "big" table.md`)
	l.open("/knowledge").fill("q", "192.168.10.128").press("main button", "Search").sees("main mark", "192.168.10.128")
	l.press("main li a", "table").sees("tr:has(#found)", "node128").sees("#passage", "Address")
	if rows := len(l.MustElements("#passage tr")); rows > 60 {
		t.Errorf("%d rows are marked", rows)
	}

	steps := strings.Repeat("1. See [the wiki][w]. "+strings.Repeat("And so on. ", 60)+"\n", 300)
	l.api.Do(http.MethodPut, "/tenants/me/documents/steps.md",
		"[w]: https://wiki.example\n\n"+steps).Want(http.StatusCreated)
	first := len(l.open("/knowledge/document?path=steps.md").MustElements("article li"))
	l.press("a", "Next page").sees("article li a", "the wiki")
	if start := l.MustElement("article ol").MustProperty("start").Int(); start != first && start != first+1 {
		t.Errorf("after %d steps the list goes on at %d", first, start)
	}
}
