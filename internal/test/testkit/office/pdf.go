// Package office makes small PDF and Word files for tests.
package office

import (
	"bytes"
	"fmt"
	"strings"
)

// PDF has a page for each text, in ASCII. An empty text gives a page with a drawing and no words, as a scan has.
func PDF(pages ...string) []byte { return pdf("", pages) }

// EncryptedPDF asks for a password that nobody knows.
func EncryptedPDF() []byte {
	hash := strings.Repeat("ab", 32)
	return pdf(fmt.Sprintf("/Encrypt <</Filter/Standard/V 1/R 2/P -4/O <%s>/U <%s>>> /ID [<01><01>]", hash, hash),
		[]string{"secret"})
}

func pdf(trailer string, pages []string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids strings.Builder
	for _, text := range pages {
		content := "72 72 400 600 re f"
		if text != "" {
			content = "BT /F 12 Tf 14 TL 72 720 Td (" + strings.ReplaceAll(text, "\n", ") Tj T* (") + ") Tj ET"
		}
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>",
				len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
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
