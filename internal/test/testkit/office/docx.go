package office

import (
	"archive/zip"
	"bytes"
	"html"
	"io"
	"maps"
	"strings"
)

const namespace = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"`

// Paragraph is WordprocessingML for a paragraph.
func Paragraph(text string) string {
	return "<w:p><w:r><w:t>" + html.EscapeString(text) + "</w:t></w:r></w:p>"
}

// Heading is a first-level heading, in the style that a Spanish Word gives it.
func Heading(text string) string {
	return strings.Replace(Paragraph(text), "<w:p>", `<w:p><w:pPr><w:pStyle w:val="Ttulo1"/></w:pPr>`, 1)
}

// Docx packs WordprocessingML into a document.
func Docx(body ...string) []byte { return DocxWith(nil, body...) }

// DocxWith is Docx with further parts, by name.
func DocxWith(more map[string]string, body ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	parts := map[string]string{
		"word/document.xml": "<w:document" + namespace + "><w:body>" + strings.Join(body, "") + "</w:body></w:document>",
		"word/styles.xml": "<w:styles" + namespace +
			`><w:style w:styleId="Ttulo1"><w:name w:val="heading 1"/></w:style></w:styles>`,
	}
	maps.Copy(parts, more)
	for name, content := range parts {
		part, _ := archive.Create(name) // writes to memory do not fail
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return file.Bytes()
}
