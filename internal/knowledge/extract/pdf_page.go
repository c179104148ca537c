package extract

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// Distances on a page, in points.
const (
	thickestStrike = 3.0
	strikeOverhang = 5.0 // how far a line may reach past the letters that it strikes
)

// pdfPage is a page's characters. A PDF only draws, so what is struck, raised or linked is told by where things are.
// Where PDFium cannot say where something is, the characters stay as they are.
type pdfPage struct {
	pdfium.Pdfium
	page     requests.Page
	text     references.FPDF_TEXTPAGE
	chars    []rune
	edits    map[int]string // what to write in place of a character
	drawings int            // of any kind, text included
	pictures int
}

func readPage(reader pdfium.Pdfium, document references.FPDF_DOCUMENT, index int) (*pdfPage, error) {
	p := &pdfPage{
		Pdfium: reader, page: requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}},
		edits: map[int]string{},
	}
	plain, err := p.GetPageText(&requests.GetPageText{Page: p.page})
	if err != nil {
		return nil, ErrBroken
	}
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.page})
	if err != nil {
		return nil, ErrBroken
	}
	p.chars, p.text = []rune(plain.Text), loaded.TextPage
	p.markExponents()
	p.readDrawings()
	p.addLinks(document)
	if _, err := p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.text}); err != nil {
		return nil, ErrBroken
	}
	return p, nil
}

var (
	// A hyphen at the end of a line is kept, since nothing tells "certifi-cate" from "payments-gateway". Search finds
	// the word either way. PDFium marks most such hyphens, and joins the lines itself.
	pdfMarks = strings.NewReplacer("\x02", "-", "\uFFFE", "-", "\u2010", "-", "\u2011", "-",
		"ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")
	hyphenAtEnd = regexp.MustCompile(`([\pL\pN]-) ?\r?\n([\pL\pN])`)
)

func (p *pdfPage) String() string {
	var text strings.Builder
	for i, char := range p.chars {
		if edit, edited := p.edits[i]; edited {
			text.WriteString(edit)
		} else {
			text.WriteRune(char)
		}
	}
	return strings.Map(printable, hyphenAtEnd.ReplaceAllString(pdfMarks.Replace(text.String()), "$1$2"))
}

func printable(r rune) rune {
	if r < ' ' && r != '\n' && r != '\r' && r != '\t' {
		return -1
	}
	return r
}

// box is nil where PDFium counts the characters differently from the text that it gave.
func (p *pdfPage) box(i int) *responses.FPDFText_GetCharBox {
	if i < 0 || i >= len(p.chars) {
		return nil
	}
	char, err := p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.text, Index: i})
	if err != nil || rune(char.Unicode) != p.chars[i] {
		return nil
	}
	box, _ := p.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: p.text, Index: i})
	return box
}

// markExponents finds a smaller, raised number right after a digit. PDFium may have put a line's end between them.
func (p *pdfPage) markExponents() {
	var base *responses.FPDFText_GetCharBox
	baseAt := 0
	for i, char := range p.chars {
		if unicode.IsSpace(char) {
			continue
		}
		var box *responses.FPDFText_GetCharBox
		if unicode.IsDigit(char) || base != nil && (char == '-' || char == '−') {
			box = p.box(i)
		}
		if base != nil && box != nil && isRaised(box, base, unicode.IsDigit(char)) {
			for between := baseAt + 1; between < i; between++ {
				p.edits[between] = ""
			}
			p.edits[i] = "^" + string(char)
		}
		if base, baseAt = box, i; !unicode.IsDigit(char) {
			base = nil
		}
	}
}

func isRaised(box, base *responses.FPDFText_GetCharBox, isDigit bool) bool {
	height, rise := base.Top-base.Bottom, box.Bottom-base.Bottom
	least := 0.3
	if !isDigit {
		least = 0.65 // a minus sign stands half way up by itself
	}
	return rise > least*height && rise < 1.1*height && box.Top > base.Top-0.3*height && box.Top-box.Bottom < height &&
		box.Left > base.Left && box.Left-base.Right < height/2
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
			if err == nil && line.Top-line.Bottom < thickestStrike && line.Right-line.Left > thickestStrike {
				p.strike(float64(line.Left), float64(line.Right), float64(line.Top+line.Bottom)/2)
			}
		}
	}
}

// strike drops the characters that a line runs through, if it begins and ends with them.
func (p *pdfPage) strike(left, right, y float64) {
	first, last := p.charNear(left+2, y), p.charNear(right-2, y)
	for first < last && first >= 0 && last < len(p.chars) && p.chars[last] == ' ' {
		last--
	}
	from, to := p.box(first), p.box(last)
	if from == nil || to == nil || first > last || math.Abs(from.Left-left) > strikeOverhang ||
		math.Abs(to.Right-right) > strikeOverhang || strings.Contains(string(p.chars[first:last]), "\n") {
		return
	}
	// An underline is below the baseline, and a table's border is above the letters.
	baseline, err := p.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.text, Index: first})
	if err != nil || y < baseline.Y+1 || y > max(from.Top, to.Top)-0.5 {
		return
	}
	for i := first; i <= last; i++ {
		p.edits[i] = ""
	}
}

func (p *pdfPage) charNear(x, y float64) int {
	found, err := p.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{
		TextPage: p.text, X: x, Y: y, XTolerance: strikeOverhang, YTolerance: strikeOverhang,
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
		if p.box(end) != nil && !strings.Contains(shown, strings.Trim(strings.TrimPrefix(address, "mailto:"), "/")) {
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
