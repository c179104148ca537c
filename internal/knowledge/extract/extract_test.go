package extract_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

const runbook = `---
title: Restauración
tags: [postgres, copias]
---

# Restaurar la **base**

## Síntomas

La réplica no arranca.

` + "```sh\n# no es un título\n\npg_restore copia\n```" + `

Pasos
-----

1. Avisa al equipo.

## Pendiente
`

func read(t *testing.T, name string, data []byte) extract.Document {
	t.Helper()
	document, err := extract.Read(t.Context(), name, data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return document
}

func encode(t *testing.T, as encoding.Encoding, text string) []byte {
	t.Helper()
	data, err := as.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPassagesSayWhereTheyAre(t *testing.T) {
	t.Parallel()
	row := "<w:tbl><w:tr><w:tc>" + office.Paragraph("Port") + "</w:tc><w:tc>" + office.Paragraph("5432") +
		"</w:tc></w:tr></w:tbl>"
	for name, test := range map[string]struct {
		data []byte
		want []string
	}{
		"a.md": {[]byte(runbook), []string{
			"Restaurar la base > Síntomas, lines 6-16: # Restaurar la **base**\n\n## Síntomas\n\nLa réplica " +
				"no arranca.\n\n```sh\n# no es un título\n\npg_restore copia\n```",
			"Restaurar la base > Pasos, lines 18-21: Pasos\n-----\n\n1. Avisa al equipo.",
			"Restaurar la base > Pendiente, line 23: ## Pendiente",
		}},
		"rule.md":   {[]byte("---\n\nNot front matter.\n\n---\n"), []string{"lines 1-5: ---\n\nNot front matter.\n\n---"}},
		"matter.md": {[]byte("---\ntitle: etcd\n---\n"), []string{"lines 1-3: ---\ntitle: etcd\n---"}},
		"a.txt":     {[]byte("\n\n# one\ntwo\n"), []string{"lines 3-4: # one\ntwo"}},
		"a.html": {
			[]byte("<title>T</title><script>no()</script><nav>Menu</nav><h1>Disk <b>full</b></h1><p>Free\n some &amp; " +
				"wait<br>then<h2>Do</h2><pre>df\n  -h</pre><table><tr><td> <td>a<td>b</table>"),
			[]string{
				"Disk full, paragraphs 1-2: Disk full\n\nFree some & wait\nthen",
				"Disk full > Do, paragraphs 3-5: Do\n\ndf\n  -h\n\n| a | b",
			},
		},
		"a.docx": {
			office.Docx(office.Heading("Guardia"), office.Paragraph("Llama a <Ana>"), office.Heading("Red"), row),
			[]string{"Guardia, paragraphs 1-2: Guardia\n\nLlama a <Ana>", "Red, paragraphs 3-4: Red\n\nPort | 5432"},
		},
		"titled.docx": {
			office.Docx(strings.Replace(office.Heading("Manual"), "Ttulo1", "Title", 1),
				office.Heading("Red"), office.Paragraph("Uno")),
			[]string{"Manual > Red, paragraphs 1-3: Manual\n\nRed\n\nUno"},
		},
		"a.pdf": {office.PDF("Drain the node", "", "Renew the certifi-\ncate first"), []string{
			"page 1: Drain the node", "page 3: Renew the certifi-cate first",
		}},
	} {
		var got []string
		for _, passage := range read(t, name, test.data).Passages {
			got = append(got, passage.Location.String()+": "+passage.Text)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, test.want)
		}
	}
}

func TestAPassageCarriesItsContext(t *testing.T) {
	passages := read(t, "db/restore.md", []byte(runbook)).Passages
	if got, want := passages[0].Context, "restore\nRestauración\nRestaurar la base\nSíntomas\npostgres copias"; got !=
		want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSameTextReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, text := range map[string]string{
		"a.md": runbook, "a.txt": runbook, "a.html": "<h1>Año</h1>\n<pre>uno\ndós</pre>",
	} {
		want := read(t, name, []byte(text))
		for how, data := range map[string][]byte{
			"BOM":        encode(t, unicode.UTF8BOM, text),
			"UTF-16LE":   encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text),
			"UTF-16BE":   encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text),
			"CRLF":       []byte(strings.ReplaceAll(text, "\n", "\r\n")),
			"CR":         []byte(strings.ReplaceAll(text, "\n", "\r")),
			"no-break":   []byte(strings.ReplaceAll(text, " ", "\u00A0")),
			"coloured":   []byte("\x1b[1;32m" + text + "\x1b[0m"),
			"decomposed": []byte(norm.NFD.String(text)),
		} {
			if got := read(t, "a"+strings.ToUpper(name[1:]), data); !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s:\n got %+v\nwant %+v", name, how, got, want)
			}
		}
	}
}

func TestFilesAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	if _, err := archive.CreateRaw(&zip.FileHeader{
		Name: "word/document.xml", UncompressedSize64: extract.MaxUnpackedBytes + 1,
	}); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 12345\n"
	late := strings.Repeat("plain ASCII ", 500) + "contraseña"
	for name, test := range map[string]struct {
		data []byte
		want error
	}{
		"latin.md":      {encode(t, charmap.Windows1252, late), extract.ErrEncoding},
		"latin-bom.txt": {append([]byte("\uFEFF"), encode(t, charmap.Windows1252, late)...), extract.ErrEncoding},
		"unmarked.txt":  {encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "plain"), extract.ErrEncoding},
		"blank.md":      {[]byte(" \r\n"), extract.ErrEmpty},
		"sheet.xlsx":    {[]byte("x"), extract.ErrUnsupported},
		"huge.txt":      {make([]byte, extract.MaxFileBytes+1), extract.ErrTooLarge},
		"lines.md":      {bytes.Repeat([]byte("a\n"), extract.MaxParts+1), extract.ErrTooManyParts},
		"scan.pdf":      {office.PDF("", ""), extract.ErrScanned},
		"locked.pdf":    {office.EncryptedPDF(), extract.ErrEncrypted},
		"cut.pdf":       {office.PDF("text")[:60], extract.ErrBroken},
		"lfs.pdf":       {[]byte(pointer), extract.ErrPointer},
		"lfs.md":        {[]byte(pointer), extract.ErrPointer},
		"text.docx":     {[]byte("not a zip"), extract.ErrBroken},
		"unclosed.docx": {office.Docx("<w:p>"), extract.ErrBroken},
		"deep.docx": {
			office.Docx(strings.Repeat("<a>", 1001), office.Paragraph("text"), strings.Repeat("</a>", 1001)), extract.ErrBroken,
		},
		"long-tag.docx": {
			office.Docx(`<a b="`+strings.Repeat("c", 17<<20)+`"/>`, office.Paragraph("text")), extract.ErrBroken,
		},
		"locked.docx": {
			encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "EncryptedPackage"), extract.ErrEncrypted,
		},
		"bomb.docx": {bomb.Bytes(), extract.ErrUnpacked},
	} {
		if _, err := extract.Read(t.Context(), name, test.data); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestACancelledReadDoesNotBlameThePDF(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extract.Read(ctx, "a.pdf", office.PDF("text")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNestingIsBounded(t *testing.T) {
	source := []byte(strings.Repeat("- > ", 1000) + "word")
	depth := 0
	for node := parser.NewParser(parser.WithBlockParsers(extract.BlockParsers()...)).
		Parse(text.NewReader(source)); node != nil; node = node.FirstChild() {
		depth++
	}
	if depth < 10 || depth > 40 {
		t.Errorf("nested %d deep", depth)
	}
}

// What is copied once for each level, or for each open tag, would take hundreds of times as much.
func TestMemoryKeepsInProportionToTheFile(t *testing.T) {
	var leftOpen strings.Builder
	for i := range 400 {
		fmt.Fprintf(&leftOpen, "<b id=%d>", i)
	}
	words := strings.Repeat("x ", 200_000)
	for name, source := range map[string]string{
		"open tags": "<p>" + leftOpen.String() + strings.Repeat("<p>x", 5000),
		"tables":    strings.Repeat("<table><tr><td>a<td>", 100) + words,
		"exponents": strings.Repeat("<sup>a+", 400) + words,
		"formulas":  strings.Repeat("<msqrt>", 400) + "<mi>" + words,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		read(t, "a.html", []byte(source))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 40<<20 {
			t.Errorf("%s: %d MiB for %d KiB", name, (after.TotalAlloc-before.TotalAlloc)>>20, len(source)>>10)
		}
	}
}
