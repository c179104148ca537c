package extract_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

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

// wantRefused stops the clock, so that a slow machine does not meet the reader's deadline before the limit.
func wantRefused(t *testing.T, name string, data []byte, want error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		if _, err := extract.Read(t.Context(), name, data); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	})
}

func TestAPageWhoseTreeWouldBeHugeIsRefused(t *testing.T) {
	const attributes = "<g a b c d e f g h i/>"
	for name, page := range map[string]string{
		"tags":       strings.Repeat("<p>a", extract.MaxTags+1),
		"attributes": strings.Repeat(attributes, extract.MaxHTMLBytes/len(attributes)+1),
		// Only the parser knows that these are tags, and not a style sheet.
		"attributes in SVG": "<svg><style>" + strings.Repeat(attributes, extract.MaxHTMLBytes/len(attributes)),
	} {
		wantRefused(t, name+".html", []byte(page), extract.ErrLargeHTML)
	}
}

func TestEmbeddedPicturesDoNotCountTowardsTheSizeOfAPage(t *testing.T) {
	const command = "echo data:text/plain;base64,d2FscnVz"
	picture := "data:image/png;base64," + strings.Repeat("QUJD/+a=", extract.MaxHTMLBytes/16)
	page := `<p>Before <img alt=chart src="` + picture + `"> between <img src=` + picture + ` alt=map><pre>` + command
	if got := read(t, "a.html", []byte(page)); got.Text != "Before chart between map\n\n"+command {
		t.Errorf("got %.200q", got.Text)
	}
}

func TestAWordFileUnpacksToNoMoreTextThanATextFileCouldHold(t *testing.T) {
	paragraph := office.Paragraph(strings.Repeat("a", 1<<20))
	file := office.Docx(strings.Repeat(paragraph, extract.MaxFileBytes>>20+1))
	wantRefused(t, "a.docx", file, extract.ErrUnpacked)
}

func TestEmptyCellsAndStylesAreBoundedToo(t *testing.T) {
	t.Parallel()
	cells := office.Docx("<w:tr>", strings.Repeat("<tc/>", extract.MaxParts+1), "</w:tr>", office.Paragraph("text"))
	wantRefused(t, "a.docx", cells, extract.ErrTooManyParts)
	styles := office.DocxWith(map[string]string{
		"word/styles.xml": "<styles>" + strings.Repeat("<style/>", 100_001) + "</styles>",
	}, office.Paragraph("text"))
	wantRefused(t, "a.docx", styles, extract.ErrBroken)
}
