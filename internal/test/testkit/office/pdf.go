// Package office makes small PDF and Word files for tests.
package office

import (
	"bytes"
	"fmt"
	"strings"
)

// PDF has a page for each text, in ASCII. An empty text gives a page with a drawing and no words, as a scan has.
func PDF(pages ...string) []byte {
	contents := make([]string, len(pages))
	for i, text := range pages {
		contents[i] = "72 72 400 600 re f"
		if text != "" {
			contents[i] = "BT /F 12 Tf 14 TL 72 720 Td (" + strings.ReplaceAll(text, "\n", ") Tj T* (") + ") Tj ET"
		}
	}
	return DrawnPDF(contents...)
}

// DrawnPDF has a page for each content stream. The font /F is Helvetica, and /C is Courier with 🔥 for |.
func DrawnPDF(contents ...string) []byte { return pdf("", contents) }

// EncryptedPDF asks for a password that nobody knows.
func EncryptedPDF() []byte {
	hash := strings.Repeat("ab", 32)
	return pdf(fmt.Sprintf("/Encrypt <</Filter/Standard/V 1/R 2/P -4/O <%s>/U <%s>>> /ID [<01><01>]", hash, hash),
		[]string{"BT /F 12 Tf (secret) Tj ET"})
}

func pdf(trailer string, pages []string) []byte {
	const font = "<</Type/Font/Subtype/Type1/BaseFont/"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", "<</F" + font + "Helvetica>>/C" + font + "Courier/ToUnicode 4 0 R>>>>",
		stream("1 beginbfchar <7C> <D83DDD25> endbfchar"),
	}
	var kids strings.Builder
	for _, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font 3 0 R>>/Contents %d 0 R>>",
				len(objects)+2),
			stream(content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids.String(), len(pages))

	file := bytes.NewBufferString("%PDF-1.4\n")
	var table strings.Builder
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file,
		"xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R %[3]s>>\nstartxref\n%d\n%%%%EOF\n",
		len(objects)+1, table.String(), trailer, file.Len())
	return file.Bytes()
}

func stream(content string) string {
	return fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content)
}
