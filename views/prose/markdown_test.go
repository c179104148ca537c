package prose_test

import (
	"path"
	"strings"
	"testing"

	"github.com/curfew/curfew/views/prose"
)

const anchor = `<span id="found"></span>`

func draw(t testing.TB, source, marked string) prose.Page {
	from := strings.Index(source, marked)
	page, err := prose.Markdown([]byte(source), prose.Surroundings{},
		prose.Found{From: from, To: from + len(marked), Query: "quokka"},
		"ops/db/a.md", func(path string) string { return "/doc?path=" + path })
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestTheBlocksOfAPassageAreSetApart(t *testing.T) {
	got := draw(t, "# One\n\nTwo\n---\n\n| a |\n|---|\n\nlast", "Two\n---\n\n| a |")
	if got.Before != "<h2 id=\"section-one\">One</h2>\n" ||
		!strings.HasPrefix(got.Marked, `<h3 id="section-two">`+anchor+"Two</h3>\n<table>") ||
		got.After != "<p>last</p>\n" {
		t.Errorf("got %+v", got)
	}
}

func TestADocumentCanRunAndLoadNothing(t *testing.T) {
	for source, want := range map[string]string{
		"<script>\nalert(1)\n</script>": `<p class="whitespace-pre-wrap">&lt;script&gt;` +
			"\nalert(1)\n&lt;/script&gt;</p>",
		"logs <pod>":                        "<p>logs &lt;pod&gt;</p>\n",
		"![a graph](https://example.com/a)": "<p>a graph</p>\n",
		"[a](javascript:alert(1))":          `<p><a href="#">a</a></p>` + "\n",
		"<javascript:alert(1)>":             `<p><a href="">javascript:alert(1)</a></p>` + "\n",
		"[a](../b.md#top) [c](https://d.e/f)": `<p><a href="/doc?path=ops/b.md&amp;section=top#section-top">a</a> ` +
			`<a href="https://d.e/f">c</a></p>` + "\n",
	} {
		if got := strings.Replace(draw(t, source, source).Marked, anchor, "", 1); got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestOnlyAnEndlessParagraphIsLeftUnstyled(t *testing.T) {
	page, err := prose.Markdown([]byte("*short* [open\n\n"+strings.Repeat("*long* ", 2000)),
		prose.Surroundings{}, prose.Found{}, "a.md", path.Clean)
	if err != nil || !strings.HasPrefix(page.After, "<p><em>short</em> [open</p>\n<p>*long* *long*") {
		t.Errorf("%.100s %v", page.After, err)
	}
}

func TestThePlaceIsFoundAndMarked(t *testing.T) {
	const found = anchor + "<mark>quokka</mark>"
	for source, want := range map[string]string{
		"- one\n- a quokka":                       "<li>a " + found + "</li>",
		"| a |\n|---|\n| b |\n| `quokka` |":       "<td><code>" + found + "</code></td>",
		"```\n<a> **\nquokka\n```":                "&lt;a&gt; **\n" + found,
		"[up](#Qué-pasa)\n\n## ¿Qué pasa?":        `href="#section-qu%C3%A9-pasa"`,
		"<details>\n<summary>quokka</summary>":    "<details open>\n<summary>" + found + "</summary></details>",
		"quokka <code> <details onclick=a> <br/>": "&lt;code&gt; &lt;details onclick=a&gt; <br>",
	} {
		if got := draw(t, source, source).Marked; !strings.Contains(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestAnExcerptLeavesCodeAlone(t *testing.T) {
	const code = "rm -rf /var/**/*.tmp `date`\n\n  echo **a** [b](c)"
	for _, test := range []struct{ opening, passage, want string }{
		{"", "Do **not** [wait](a.md):\n\n```sh\n" + code + "\n```\nRun `ls **b**`.",
			"Do not wait:\n" + code + "\n\nRun ls **b**."},
		{"```sh\n", code, code},
		{"", "See:\n<details open><summary>Logs</summary>\nof <pod> **a**</details>", "See:\nLogs\nof <pod> **a**"},
		{"", "Clear /var/**/*.tmp, not ~~30~~", "Clear /var/**/*.tmp, not ~~30~~"},
	} {
		if got := prose.Plain(test.opening, test.passage); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
