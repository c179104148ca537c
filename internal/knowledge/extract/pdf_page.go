package extract

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// pdfPage is a page's characters. A PDF only draws, so what is struck, raised or linked is told by where things are.
// Where PDFium cannot say where something is, the characters stay as they are.
type pdfPage struct {
	pdfium.Pdfium
	page     requests.Page
	text     references.FPDF_TEXTPAGE
	chars    []rune
	lines    []pdfLine
	edits    map[int]string // what to write in place of a character
	drawings int            // of any kind, text included
	pictures int
}

func readPage(reader pdfium.Pdfium, document references.FPDF_DOCUMENT, index int) (*pdfPage, error) {
	p := &pdfPage{
		Pdfium: reader, page: requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}},
		edits: map[int]string{},
	}
	if err := p.readChars(); err != nil {
		return nil, err
	}
	p.findLines()
	p.orderLines()
	p.indentCode()
	p.joinAccents()
	p.markShifts()
	p.readDrawings()
	p.addLinks(document)
	if _, err := p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.text}); err != nil {
		return nil, ErrBroken
	}
	return p, nil
}

// readChars keeps PDFium's numbering, in which a character such as an emoji takes two places.
func (p *pdfPage) readChars() error {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.page})
	if err != nil {
		return ErrBroken
	}
	p.text = loaded.TextPage
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.text})
	if err != nil {
		return ErrBroken
	}
	for i := range count.Count {
		char, err := p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.text, Index: i})
		if err != nil {
			return ErrBroken
		}
		p.chars = append(p.chars, rune(char.Unicode))
		if i > 0 {
			if whole := utf16.DecodeRune(p.chars[i-1], p.chars[i]); whole != unicode.ReplacementChar {
				p.chars[i-1], p.chars[i] = whole, 0
			}
		}
	}
	return nil
}

var (
	// PDFium has marks of its own for a hyphen that ends a line, and TeX types ^ and ~ as accents.
	pdfMarks = strings.NewReplacer("\x02", "-", "\uFFFE", "-", "\u2010", "-", "\u2011", "-", "ˆ", "^", "˜", "~",
		"ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")
	// A hyphen at the end of a line is kept, since nothing tells "certifi-cate" from "payments-gateway". Search finds
	// the word either way. In code, the two hyphens of "exec pod --" end a line of their own accord.
	brokenWord = regexp.MustCompile(`[\pL\pN]-$`)
	brokenFlag = regexp.MustCompile(`\s--$`)
)

func (p *pdfPage) String() string {
	var text strings.Builder
	runsOn := true
	for _, line := range p.lines {
		words := strings.TrimSpace(p.textOf(line.from, line.to))
		if words == "" {
			continue
		}
		if first := []rune(words)[0]; text.Len() > 0 && (!runsOn || !unicode.IsLetter(first) && !unicode.IsDigit(first)) {
			text.WriteString("\n" + strings.Repeat(" ", line.indent))
		}
		text.WriteString(words)
		runsOn = strings.HasSuffix(words, "-") &&
			(brokenWord.MatchString(words) || !line.isCode && brokenFlag.MatchString(words))
	}
	return text.String()
}

func (p *pdfPage) textOf(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		if edit, edited := p.edits[i]; edited {
			text.WriteString(edit)
		} else {
			text.WriteRune(p.chars[i])
		}
	}
	return strings.Map(printable, pdfMarks.Replace(text.String()))
}

// replace writes text in place of a range of characters.
func (p *pdfPage) replace(from, to int, text string) {
	for i := from; i < to; i++ {
		p.edits[i], text = text, ""
	}
}

func printable(r rune) rune {
	if r < ' ' && r != '\t' {
		return -1
	}
	return r
}

func (p *pdfPage) readDrawings() {
	count, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p.page})
	for i := 0; err == nil && i < count.Count; i++ {
		p.drawings++
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p.page, Index: i})
		if err != nil {
			continue
		}
		switch kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject}); {
		case err != nil:
		case kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
			p.pictures++
		case kind.Type == enums.FPDF_PAGEOBJ_PATH:
			line, err := p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
			if err == nil && line.Top-line.Bottom < thickestStrike && line.Right-line.Left > line.Top-line.Bottom {
				p.readRule(float64(line.Left), float64(line.Right), float64(line.Top+line.Bottom)/2)
			}
		}
	}
}

func (p *pdfPage) charNear(x, y float64) int {
	const tolerance = 5 // points
	found, err := p.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{
		TextPage: p.text, X: x, Y: y, XTolerance: tolerance, YTolerance: tolerance,
	})
	if err != nil {
		return -1
	}
	return found.CharIndex
}

// addLinks writes each link's address after its words, unless the page shows the address anyway.
func (p *pdfPage) addLinks(document references.FPDF_DOCUMENT) {
	shown := strings.Join(strings.Fields(p.String()), "")
	ends := map[string]int{} // a link that wraps has one rectangle for each line
	for next := 0; ; {
		found, err := p.FPDFLink_Enumerate(&requests.FPDFLink_Enumerate{Page: p.page, StartPos: next})
		if err != nil || found.Link == nil || found.NextStartPos == nil {
			break
		}
		next = *found.NextStartPos
		address, end := p.linkAt(document, *found.Link)
		isShown := strings.Contains(shown, strings.Trim(strings.TrimPrefix(address, "mailto:"), "/"))
		if end >= 0 && end < len(p.chars) && !isShown {
			ends[address] = max(ends[address], end)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(ends)) {
		end := ends[address]
		if _, edited := p.edits[end]; !edited {
			p.edits[end] = string(p.chars[end]) + addressAfter(string(p.chars[end])+"…", address)
		}
	}
}

// linkAt gives a link's address and its last character, or -1 for a link that does not lead out of the file.
func (p *pdfPage) linkAt(document references.FPDF_DOCUMENT, link references.FPDF_LINK) (address string, end int) {
	action, err := p.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link})
	if err != nil || action.Action == nil {
		return "", -1
	}
	target, err := p.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: document, Action: *action.Action})
	if err != nil || target.URIPath == nil {
		return "", -1
	}
	area, err := p.FPDFLink_GetAnnotRect(&requests.FPDFLink_GetAnnotRect{Link: link})
	if err != nil || area.Rect == nil {
		return "", -1
	}
	return *target.URIPath, p.charNear(float64(area.Rect.Right)-2, float64(area.Rect.Top+area.Rect.Bottom)/2)
}
