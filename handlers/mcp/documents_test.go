package mcp_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/embedder"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

func TestDocumentsAreAddedReplacedListedAndDeleted(t *testing.T) {
	l := newLibrary(t)
	member := l.admin.Colleague("ana@acme.example", actor.Member)
	const odd = "guía/documents/100%25 a+b?#.MD"
	l.put(odd, "uno\r\n").Want(http.StatusCreated)
	l.put(odd, "dos\r\n").Want(http.StatusOK, fmt.Sprintf(`"sha256":"%x"`, sha256.Sum256([]byte("dos\r\n"))))
	l.put("on-call.docx", string(office.Docx(office.Heading("Guardia"), office.Paragraph("walrus")))).
		Want(http.StatusCreated, `"title":"Guardia"`)
	member.Get("/documents/"+url.PathEscape(odd)).Want(http.StatusOK, `"text":"dos\n"`)
	l.call(l.key, `{"query": "walrus"}`).Want(http.StatusOK, "Guardia, paragraphs 1-2")

	var paths []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := harness.Decode[struct {
			Documents []knowledge.Document
			Next      string `json:"next_cursor"`
		}](member.Get("/documents?limit=2&cursor=" + cursor))
		for _, document := range page.Documents {
			paths = append(paths, document.Path)
		}
		cursor = page.Next
	}
	if want := []string{odd, "node/disk.md", "on-call.docx"}; !slices.Equal(paths, want) {
		t.Errorf("got %q", paths)
	}
	member.Get("/documents?prefix=node/").Want(http.StatusOK, "disk.md").Without("on-call")

	l.admin.Delete("/tenants/me/documents/node/disk.md")
	member.Do(http.MethodGet, "/documents/node/disk.md", "").Want(http.StatusNotFound)
	l.call(l.key, disk).Want(http.StatusOK, `"results":[]`)
}

func TestAFileIsRefusedByNameWithTheReason(t *testing.T) {
	l := newLibrary(t)
	l.put("node/disk.md", "contrase\xf1a").Want(http.StatusUnprocessableEntity, "node/disk.md", "Save it as UTF-8")
	l.put("costs.xlsx", "x").Want(http.StatusUnprocessableEntity, "costs.xlsx", "Use Markdown")
	l.put("a/../b.md", "x").Want(http.StatusUnprocessableEntity, `"field":"path"`)
	l.put("two.txt", strings.Repeat("a large file is welcome. ", 100_000)).Want(http.StatusCreated)

	// The body fails if it is read, so the refusal must come first.
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut,
		l.URL()+"/tenants/me/documents/huge.md", iotest.ErrReader(io.ErrClosedPipe))
	request.ContentLength = 50<<20 + 1
	request.Header = http.Header{"Authorization": {"Bearer " + l.admin.Bearer()}, "Expect": {"100-continue"}}
	harness.Send(t, &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}, request).
		Want(http.StatusRequestEntityTooLarge, "huge.md", "50 MiB")
	form, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, l.URL()+"/tenants/me/documents/node/disk.md",
		strings.NewReader("--x\r\n\r\ntext\r\n--x--"))
	form.Header = http.Header{
		"Authorization": {"Bearer " + l.admin.Bearer()}, "Content-Type": {"multipart/form-data; boundary=x"},
	}
	harness.Send(t, http.DefaultClient, form).Want(http.StatusUnprocessableEntity, "node/disk.md", "curl -T")
	l.call(l.key, disk).Want(http.StatusOK, "journal")
}

func TestJobsSyncASourceAndEmbedIt(t *testing.T) {
	repository, embeddings := gitserver.New(t), embedder.New(t)
	repository.Commit(map[string]string{"tls.md": "Renew the certificate.", "old.txt": "contrase\xf1a"})
	l := newLibrary(t, func(c *server.Config) {
		c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, repository.Roots
		c.EmbeddingsURL, c.EmbeddingsAPIKey = embeddings.URL, embedder.APIKey
	})
	// With no job under way, and none to come from the start, the sync's own is sure to be queued.
	harness.Eventually(t, "the first embedding", func() bool {
		var idle bool
		err := l.DB.QueryRow(t.Context(), `SELECT
			EXISTS (SELECT FROM river_job WHERE kind = 'chore' AND args->>'name' = 'knowledge' AND finalized_at IS NOT NULL)
			AND NOT EXISTS (SELECT FROM river_job WHERE kind = 'embed_passages' AND finalized_at IS NULL)`).Scan(&idle)
		return err == nil && idle
	})
	made := l.admin.Create("/tenants/me/sources",
		fmt.Sprintf(`{"name": "ops", "git_url": %q, "token": %q}`, repository.URL, gitserver.Token)).Without(gitserver.Token)
	path := "/tenants/me/sources/" + harness.Decode[struct{ Source knowledge.Source }](made).Source.ID.String()
	settled := func() bool { return !strings.Contains(l.admin.Get(path).Body, `"syncing"`) }
	harness.Eventually(t, "the first sync", settled)
	l.admin.Get("/tenants/me/sources").Want(http.StatusOK, `"status":"synced"`, `"path":"old.txt"`, "Save it as UTF-8").
		Without(gitserver.Token)
	l.put("ops/tls.md", "mine").Want(http.StatusConflict)
	harness.Eventually(t, "the embeddings", func() bool {
		return strings.Contains(l.call(l.key, `{"query": "credencial"}`).Body, "ops/tls.md")
	})

	repository.Down.Store(true)
	l.admin.Do(http.MethodPost, path+"/sync", "").Want(http.StatusAccepted)
	harness.Eventually(t, "the second sync", settled)
	l.admin.Get(path).Want(http.StatusOK, `"status":"failed"`, "cannot be reached").Without(gitserver.Token)
	l.admin.Get("/me/notifications").Want(http.StatusOK, `"sources":[]`)
	l.Clock.Advance(time.Hour)
	l.admin.Get("/me/notifications").Want(http.StatusOK, `"name":"ops"`)
	l.call(l.key, `{"query": "renew"}`).Want(http.StatusOK, "ops/tls.md")
}
