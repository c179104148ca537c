package extract

import (
	"math"
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"
)

// glyph is the room that a character takes, in points from the page's lower left corner. It is zero where unknown.
type glyph struct{ left, right, baseline, height float64 }

func (g glyph) width() float64 { return g.right - g.left }

func (g glyph) middle() float64 { return (g.left + g.right) / 2 }

// isLevelWith allows for raised and lowered text.
func (g glyph) isLevelWith(other glyph) bool {
	return math.Abs(g.baseline-other.baseline) < 0.65*max(g.height, other.height)
}

// isAbove reports that there is room for both as lines of their own.
func (g glyph) isAbove(other glyph) bool {
	return g.baseline-other.baseline > 0.7*min(g.height, other.height)
}

func (p *pdfPage) glyph(i int) glyph {
	box, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: i})
	if err != nil {
		return glyph{}
	}
	origin, err := p.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.text, Index: i})
	if err != nil {
		return glyph{}
	}
	return glyph{origin.X, float64(box.Rect.Right), origin.Y, float64(box.Rect.Top - box.Rect.Bottom)}
}

// pdfLine is a range of a page's characters that neither begins nor ends with a blank.
type pdfLine struct {
	from, to    int
	first, last glyph
	isCode      bool // in a font of fixed width
	indent      int
}

// isFlat is false for text that runs up or down the page.
func (l pdfLine) isFlat() bool { return l.first.isLevelWith(l.last) }

func isBlank(char rune) bool { return char == 0 || unicode.IsSpace(char) }

// findLines undoes the breaks that PDFium makes within a line, as it does after an exponent.
func (p *pdfPage) findLines() {
	from := 0
	for i, char := range p.chars {
		if char == '\n' || char == '\x02' || char == '\uFFFE' || i == len(p.chars)-1 {
			p.addLine(from, i+1)
			from = i + 1
		}
	}
}

func (p *pdfPage) addLine(from, to int) {
	for from < to && isBlank(p.chars[from]) {
		from++
	}
	for from < to && isBlank(p.chars[to-1]) {
		to--
	}
	if from == to {
		return
	}
	line := pdfLine{from: from, to: to, first: p.glyph(from), last: p.glyph(to - 1)}
	if len(p.lines) > 0 {
		open := &p.lines[len(p.lines)-1]
		gap := (line.first.left - open.last.right) / max(line.first.height, open.last.height)
		if open.last.isLevelWith(line.first) && gap > -0.2 && gap < 1 {
			p.replace(open.to, from, "")
			if gap > 0.1 {
				p.replace(open.to, from, " ")
			}
			open.to, open.last = to, line.last
			return
		}
	}
	p.lines = append(p.lines, line)
}

// orderLines moves a line that was drawn late into the gap that was left for it. A browser draws positioned boxes,
// as most code blocks are, after all other text. A line of another column begins too far to the side to be moved.
func (p *pdfPage) orderLines() {
	const (
		deepestIndent = 90   // points
		mostLines     = 2000 // on a page of text, as against a map or a chart
	)
	if len(p.lines) > mostLines {
		return
	}
	var ordered []pdfLine
	for _, line := range p.lines {
		isNear := func(other pdfLine) bool { return math.Abs(other.first.left-line.first.left) < deepestIndent }
		at := slices.IndexFunc(ordered, func(other pdfLine) bool { return !other.first.isAbove(line.first) })
		if at < 0 || !line.isFlat() || !line.first.isAbove(ordered[at].first) ||
			!isNear(ordered[at]) && (at == 0 || !isNear(ordered[at-1])) {
			at = len(ordered)
		}
		ordered = slices.Insert(ordered, at, line)
	}
	p.lines = ordered
}

// indentCode counts the spaces by which each line of a block of code stands right of the block's leftmost.
func (p *pdfPage) indentCode() {
	const deepest = 80
	for rest := p.lines; len(rest) > 0; {
		width, left, n := rest[0].first.width(), math.Inf(1), 0
		for ; n < len(rest) && p.hasOnlyWidth(rest[n], width) && (n == 0 || rest[n-1].first.isAbove(rest[n].first)); n++ {
			left = min(left, rest[n].first.left)
		}
		for i, line := range rest[:n] {
			rest[i].isCode, rest[i].indent = true, int(min(math.Round((line.first.left-left)/width), deepest))
		}
		rest = rest[max(n, 1):]
	}
}

// hasOnlyWidth looks at the ends of a line, and at the letters that most fonts make narrowest and widest.
func (p *pdfPage) hasOnlyWidth(line pdfLine, width float64) bool {
	fits := func(g glyph) bool { return math.Abs(g.width()-width) < width/8 }
	if !line.isFlat() || !fits(line.first) || !fits(line.last) {
		return false
	}
	chars := p.chars[line.from:line.to]
	return !slices.ContainsFunc([]rune("ilt.rm"), func(char rune) bool {
		at := slices.Index(chars, char)
		return at >= 0 && !fits(p.glyph(line.from+at))
	})
}
