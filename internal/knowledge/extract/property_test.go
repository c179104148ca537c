package extract_test

import (
	"context"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

// checkPassages holds for any file that is accepted: the passages are storable, in order, and leave nothing out.
func checkPassages(t rapid.TB, name string, data []byte) {
	document, err := extract.Read(context.Background(), name, data)
	if err != nil {
		return
	}
	end := 0
	for i, p := range document.Passages {
		all := document.Title + p.Text + p.Context + p.Location.Heading
		if !utf8.ValidString(all) || strings.Contains(all, "\x00") || strings.TrimSpace(p.Text) == "" {
			t.Fatalf("passage %d cannot be stored or is blank: %+v", i, p)
		}
		if p.Start < end || !strings.HasPrefix(document.Text[p.Start:], p.Text) {
			t.Fatalf("passage %d is not at %d: %q", i, p.Start, p.Text)
		}
		skipped := strings.TrimSpace(document.Text[end:p.Start])
		if isFrontMatter := i == 0 && strings.HasPrefix(skipped, "---"); skipped != "" && !isFrontMatter {
			t.Fatalf("%q is in no passage", skipped)
		}
		end = p.Start + len(p.Text)
		first, last := 1+strings.Count(document.Text[:p.Start], "\n"), 1+strings.Count(document.Text[:end], "\n")
		if p.Location.Unit == extract.Line && (p.Location.First != first || p.Location.Last != last) {
			t.Fatalf("passage %d is at lines %d-%d, not %s", i, first, last, p.Location)
		}
		if chars := utf8.RuneCountInString(p.Text); chars > 10_000 {
			t.Fatalf("passage %d has %d characters", i, chars)
		}
	}
	if rest := strings.TrimSpace(document.Text[end:]); rest != "" {
		t.Fatalf("%q is in no passage", rest)
	}
}

func TestPassagesCoverAnyText(t *testing.T) {
	pieces := []string{
		"\n", "\n\n", "\r\n", " ", "\t", "# ", "## ", "---\n", "===\n", "```\n", "- ",
		"> ", "a: b\n", "<p>", "<h2>", "</h2>", "<pre>", "[a]: b\n",
		"word", "año. ", strings.Repeat("long sentence. ", 70), strings.Repeat("ñ", 1300),
		strings.Repeat(" ", 11_000), strings.Repeat("- > ", 40),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "")
		for _, name := range []string{"a.md", "a.txt", "a.html"} {
			checkPassages(t, name, []byte(text))
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add([]byte(runbook))
	f.Add([]byte("---\ntitle: \"\\0\"\n---\n<h1>a</h1><pre>b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.md", "a.txt", "a.html"} {
			checkPassages(t, name, data)
		}
	})
}

func FuzzDocx(f *testing.F) {
	f.Add(office.Heading("a") + "<w:tr><w:tc>" + office.Paragraph("b") + "</w:tc></w:tr>")
	f.Fuzz(func(t *testing.T, body string) { checkPassages(t, "a.docx", office.Docx(body)) })
}
