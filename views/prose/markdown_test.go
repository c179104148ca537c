package prose_test

import (
	"path"
	"strings"
	"testing"

	"github.com/curfew/curfew/views/prose"
)

func draw(t testing.TB, source, marked string) prose.Page {
	from := strings.Index(source, marked)
	page, err := prose.Markdown([]byte(source), from, from+len(marked), "ops/db/a.md", func(path string) string {
		return "/doc/" + path
	})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestTheBlocksOfAPassageAreSetApart(t *testing.T) {
	got := draw(t, "# One\n\nTwo\n---\n\n| a |\n|---|\n\nlast", "Two\n---\n\n| a |")
	if got.Before != "<h2>One</h2>\n" || !strings.HasPrefix(got.Marked, "<h3>Two</h3>\n<table>") ||
		got.After != "<p>last</p>\n" {
		t.Errorf("got %+v", got)
	}
}

func TestADocumentCanRunAndLoadNothing(t *testing.T) {
	for source, want := range map[string]string{
		"<script>\nalert(1)\n</script>": `<p class="whitespace-pre-wrap">&lt;script&gt;` +
			"\nalert(1)\n&lt;/script&gt;</p>",
		"logs <pod>":                          "<p>logs &lt;pod&gt;</p>\n",
		"![a graph](https://example.com/a)":   "<p>a graph</p>\n",
		"[a](javascript:alert(1))":            `<p><a href="#">a</a></p>` + "\n",
		"<javascript:alert(1)>":               `<p><a href="">javascript:alert(1)</a></p>` + "\n",
		"[a](../b.md#top) [c](https://d.e/f)": `<p><a href="/doc/ops/b.md">a</a> <a href="https://d.e/f">c</a></p>` + "\n",
	} {
		if got := draw(t, source, source).Marked; got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestOnlyAnEndlessParagraphIsLeftUnstyled(t *testing.T) {
	page, err := prose.Markdown([]byte("*short* [open\n\n"+strings.Repeat("*long* ", 2000)), -1, -1, "a.md", path.Clean)
	if err != nil || !strings.HasPrefix(page.After, "<p><em>short</em> [open</p>\n<p>*long* *long*") {
		t.Errorf("%.100s %v", page.After, err)
	}
}
