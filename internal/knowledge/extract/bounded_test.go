package extract_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

func TestEveryReaderStopsWithItsContext(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, data := range map[string][]byte{
		"a.md": []byte("# a"), "a.txt": []byte("a"), "a.html": []byte("<p>a"), "a.pdf": office.DrawnPDF(""),
		"a.docx": office.DocxWith(nil, "<w:p><w:r><w:t>a</w:t></w:r></w:p>"),
	} {
		if _, err := extract.Read(stopped, name, data); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func longLabel() []byte {
	return office.DocxWith(map[string]string{"word/numbering.xml": `<numbering><abstractNum abstractNumId="1">
		<lvl ilvl="0"><numFmt val="bullet"/><lvlText val="` + strings.Repeat("x", 1<<20) + `"/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="1"/></num></numbering>`},
		strings.Repeat(`<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:p>`, 20_000),
		"<w:p><w:r><w:t>end</w:t></w:r></w:p>")
}

func TestAListWithAHugeLabelIsRead(t *testing.T) {
	if got := read(t, "a.docx", longLabel()).Text; got != "end" {
		t.Errorf("got %q", got)
	}
}

func TestAttributesCountTowardsTheLimitOnTags(t *testing.T) {
	page := strings.Repeat("<p a b c d e f g h i>", extract.MaxParts/10+1)
	if _, err := extract.Read(t.Context(), "a.html", []byte(page)); !errors.Is(err, extract.ErrTooManyParts) {
		t.Errorf("got %v", err)
	}
}
