package extract_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/test/testkit/office"
)

func TestHTMLSaysWhatThePageSays(t *testing.T) {
	const docs = `<style>.c1{color:red}.c2{text-decoration:line-through}.c3{vertical-align:super}</style>`
	for source, want := range map[string]string{
		`<s>30</s>60, <del>a</del><ins>b</ins><span hidden>c</span>`:                 "60, b",
		`10<sup>6</sup>, 2<sup>n+1</sup>, H<sub>2</sub>O, 1<sup>st</sup>`:            "10^6, 2^(n+1), H_2O, 1st",
		docs + `<span class="c1 c2">30</span>10<span class=c3>6</span>`:              "10^6",
		`<math><mfrac><mn>1</mn><msup><mn>2</mn><mn>8</mn></msup></mfrac></math>`:    "1/2^8",
		`<ol start=3><li><p>a<ol type=i><li value=4>b</ol><li>c<ul><li>d</ul></ol>`:  "3. a\n\n  iv. b\n\n4. c\n\n  - d",
		`<a href="https://a.example/b">this</a> <a href="#top">up</a>`:               "this (https://a.example/b) up",
		`<a href="https://www.google.com/url?q=https://a.example&sa=D">this</a>`:     "this (https://a.example)",
		`<table><tr><td rowspan=2><p>a</p><td><p>b</p><td>c<tr><td><td>d</table>`:    "a | b | c\n\n|  | d",
		"<pre>  a: 1\n<span class=lineno>2</span>  b: **<button>Copy</button></pre>": "  a: 1\n  b: **",
		`<p>helm up \</p><p>&nbsp;&nbsp;--wait</p>`:                                  "helm up \\\n  --wait",
		`<xmp><a href=x>b</a><b></xmp><a href=/1>c <A href=/2>d</a>`:                 "<a href=x>b</a><b>\n\nc (/1) d (/2)",
		`<ac:parameter ac:name="language">sh</ac:parameter><ac:plain-text-body><![CDATA[a > <b>` + "\n" +
			`  c]]></ac:plain-text-body><ri:page ri:content-title="Disk" /> next`: "a > <b>\n  c\n\nDisk next",
	} {
		if got := read(t, "a.html", []byte(source)).Text; got != want {
			t.Errorf("%s:\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestHTMLLosesNoWordThatABrowserShows(t *testing.T) {
	for _, source := range []string{
		`<style>@media print{.a{display:none} .tip{display:none}}</style>only <span class=tip>staging</span>`,
		`<style>.a{display:none} b.a{display:inline}</style>only <b class=a>staging</b>`,
		`<style>@media print{.x{} .a{text-decoration:line-through}}</style>only <b class=a>staging</b>`,
		`<style>.a{text-decoration:line-through} .a{text-decoration:none}</style>only <b class=a>staging</b>`,
		`<svg><title>tip</title><text>only</text></svg><input type=submit value=staging>`,
	} {
		if got := read(t, "a.html", []byte(source)).Text; got != "only staging" {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

func TestWordSaysWhatThePageSays(t *testing.T) {
	run := func(properties, text string) string {
		return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	field := func(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }
	const raised, code = `<w:vertAlign w:val="superscript"/>`, `<w:rFonts w:ascii="Consolas"/>`
	parts := map[string]string{
		"word/_rels/document.xml.rels": `<Relationships><Relationship Id="page" Target="/word/a.mht"/>` +
			`<Relationship Id="rich" Target="b.rtf"/></Relationships>`,
		"word/a.mht": "Content-Type: multipart/related; boundary=x\r\n\r\n--x\r\n" +
			"Content-Transfer-Encoding: quoted-printable\r\n\r\n<p>a=3D<s>1</s>2</p>\r\n--x--",
		"word/b.rtf": `{\rtf1 lost}`,
	}
	document := read(t, "a.docx", office.DocxWith(parts,
		"<w:p>", run("<w:strike/>", "30"), run("<w:vanish/>", "x"), run(`<w:strike w:val="0"/>`, "10"),
		run(raised, "1"), run(raised, "2"), "<w:del><w:r><w:tab/></w:r></w:del></w:p>",
		"<w:p>", field("begin"), `<w:r><w:instrText> HYPERLINK "https://a.example" </w:instrText></w:r>`,
		field("separate"), run("", "this"), field("end"), `<w:r><w:commentReference/><w:blip/></w:r></w:p>`,
		"<w:p>", run(code, "a:"), "</w:p><w:p>", run(code, "  b: 1"), "</w:p>",
		`<w:altChunk id="page"/><w:altChunk id="rich"/>`))
	if want := "10^12\n\nthis (https://a.example)\n\na:\n  b: 1\n\na=2"; document.Text != want {
		t.Errorf("got %q, want %q", document.Text, want)
	}
	if want := (extract.Unread{Pictures: 1, Objects: 1, Comments: 1}); !reflect.DeepEqual(document.Unread, want) {
		t.Errorf("not read: %+v", document.Unread)
	}
}

func TestWordStepsAreCountedAsWordCountsThem(t *testing.T) {
	const numbering = `<numbering><abstractNum abstractNumId="1">
		<lvl ilvl="0"><start val="1"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
		<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1.%2)"/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="1"/></num>
		<num numId="2"><abstractNumId val="1"/><lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride></num>
		</numbering>`
	step := func(list, level string) string {
		return `<w:p><w:pPr><w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="` + list + `"/></w:numPr></w:pPr>` +
			`<w:r><w:t>x</w:t></w:r></w:p>`
	}
	text := read(t, "a.docx", office.DocxWith(map[string]string{"word/numbering.xml": numbering},
		step("1", "0"), step("1", "1"), step("1", "1"), step("2", "0"), step("1", "0"), step("1", "1"))).Text
	if got, want := strings.ReplaceAll(text, " x\n\n", ","), "1.,  1.a),  1.b),7.,8.,  8.a) x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHeadingThatShowsNoNumberGetsNone(t *testing.T) {
	// LibreOffice writes this for every heading.
	const numbering = `<numbering><abstractNum abstractNumId="1">
		<lvl ilvl="0"><start val="1"/><numFmt val="none"/><lvlText val="%1"/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="1"/></num></numbering>`
	if got := read(t, "a.docx", office.DocxWith(map[string]string{"word/numbering.xml": numbering},
		`<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>Restart</w:t></w:r></w:p>`)).Text; got !=
		"Restart" {
		t.Errorf("got %q", got)
	}
}

func TestAPDFSaysWhatThePageSays(t *testing.T) {
	t.Parallel()
	at := func(font string, x, y float64, text string) string {
		return fmt.Sprintf("BT /%s Tf %v %v Td (%s) Tj ET ", font, x, y, text)
	}
	const prose, code, small = "F 10", "C 10", "C 6" // a letter of code is 6 points wide
	cases := []struct{ drawn, want string }{
		{ // as a browser draws a positioned box
			at(prose, 72, 700, "1. Run:") + at(prose, 72, 660, "2. Wait") + at(prose, 90, 680, "the drain"),
			"1. Run:\nthe drain\n2. Wait",
		},
		{
			at(prose, 72, 700, "left one") + at(prose, 72, 660, "left two") + at(prose, 320, 680, "right"),
			"left one\nleft two\nright",
		},
		{
			at(code, 90, 700, "spec:") + at(code, 102, 688, "ports:") + at(code, 90, 676, "    - 80") +
				at(prose, 72, 660, "Mind it") + at(prose, 90, 648, "and wait"),
			"spec:\n  ports:\n    - 80\nMind it\nand wait",
		},
		{at(prose, 72, 700, "then use --") + at(prose, 72, 688, "dry-run"), "then use --dry-run"},
		{at(code, 72, 700, "exec web --") + at(code, 72, 688, "sh"), "exec web --\nsh"},
		{at(code, 72, 700, "10") + at(small, 84, 704, "6") + at(code, 94, 700, "rows"), "10^6 rows"},
		{at(code, 72, 700, "2") + at(small, 78, 704, "n+1"), "2^(n+1)"},
		{at(code, 72, 700, "H") + at(small, 78, 698, "2") + at(code, 81.6, 700, "O"), "H_2O"},
		{at(code, 72, 700, "old way. new") + "72 702.5 54 0.5 re f", "new"},
		{at(code, 72, 700, "underlined") + "72 698.5 60 0.5 re f", "underlined"},
		{at(code, 72, 700, "x =") + at(small, 96, 704, "a") + "96 702.5 4 0.4 re f", "x = a"},
		{`BT /C 10 Tf 72 700 Td [(rotaci\302) 600 (on \303a)] TJ ET`, "rotación ^a"}, // as TeX draws an accent
		{at(prose, 72, 700, "max") + "91.5 700 3 0.4 re f " + at(prose, 94.5, 700, "conns"), "max_conns"},
		{at(code, 72, 700, "| hot"), "🔥 hot"},
	}
	var pages []string
	for _, c := range cases {
		pages = append(pages, c.drawn)
	}
	passages := read(t, "a.pdf", office.DrawnPDF(pages...)).Passages
	if len(passages) != len(cases) {
		t.Fatalf("got %+v", passages)
	}
	for i, c := range cases {
		if passages[i].Text != c.want {
			t.Errorf("got %q, want %q", passages[i].Text, c.want)
		}
	}
}

func TestPicturesAndFrontMatterAreNotWords(t *testing.T) {
	const picture = "![graph](data:image/png;base64,iVBORw0KGgo=)"
	document := read(t, "a.md", []byte("+++\n# a comment\ntitle = \"Disk\"\n+++\n"+picture+"\n```\n"+picture+"\n```"))
	if got := document.Passages[0]; document.Title != "Disk" || got.Location.String() != "lines 5-8" ||
		got.Text != "![graph]()\n```\n"+picture+"\n```" || document.Unread.Pictures != 1 {
		t.Errorf("got %+v", document)
	}
}

func TestAPassageKnowsTheBlockThatItBeginsIn(t *testing.T) {
	for opening, line := range map[string]string{
		"~~~sh\n": "# no heading\n", "1. Run:\n\n   ```\n": "   # no heading\n", "| a | b |\n|---|---|\n": "| 1 | 2 |\n",
	} {
		// It is longer than two of the stretches in which Markdown is parsed.
		for _, passage := range read(t, "a.md", []byte(opening+strings.Repeat(line, 60_000))).Passages[1:] {
			if passage.Opening != opening || passage.Location.Heading != "" {
				t.Fatalf("at %s, the opening is %q, want %q", passage.Location, passage.Opening, opening)
			}
		}
	}
}
