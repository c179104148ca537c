package extract

import (
	"math"
	"sort"
	"unicode"
)

const thickestStrike = 3 // points

var combining = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¨': '\u0308', '˚': '\u030A', 'ˇ': '\u030C', '¸': '\u0327',
}

// joinAccents puts an accent on the letter that it is drawn over. By default, TeX draws the two apart.
func (p *pdfPage) joinAccents() {
	for i, char := range p.chars[:max(len(p.chars)-1, 0)] {
		accent, letter := combining[char], p.chars[i+1]
		if accent == 0 || !unicode.IsLetter(letter) {
			continue
		}
		if x, under := p.glyph(i).middle(), p.glyph(i+1); x > under.left && x < under.right {
			if letter == 'ı' {
				letter = 'i'
			}
			p.replace(i, i+2, string([]rune{letter, accent}))
		}
	}
}

// markShifts finds smaller text that is raised or lowered, and that begins with a number or follows one.
// To ask where every character is would take too long.
func (p *pdfPage) markShifts() {
	for _, line := range p.lines {
		before := line.from
		for i := line.from + 1; i < line.to; i++ {
			char := p.chars[i]
			if isBlank(char) {
				continue
			}
			if unicode.IsDigit(p.chars[before]) || unicode.IsDigit(char) || char == '−' ||
				char == '-' && i+1 < line.to && unicode.IsDigit(p.chars[i+1]) {
				i = p.markShift(before, i, line.to)
			}
			before = i
		}
	}
}

// markShift gives the last character of the shifted text that begins at from, or from if none does.
func (p *pdfPage) markShift(before, from, limit int) (last int) {
	base, first := p.glyph(before), p.glyph(from)
	rise, sign := (first.baseline-base.baseline)/base.height, "^"
	if rise < 0 {
		sign = "_"
	}
	if first.height >= 0.9*base.height || rise > -0.05 && rise < 0.15 || !first.isLevelWith(base) ||
		math.Abs(first.left-base.right) > base.height/6 {
		return from
	}
	to := from + 1
	for to < limit && !isBlank(p.chars[to]) && math.Abs(p.glyph(to).baseline-first.baseline) < 0.1 {
		to++
	}
	p.replace(before+1, to, shifted(p.textOf(from, to), sign))
	return to - 1
}

// readRule reads a level stroke that lies within a line of text. A table's border reaches past the text.
func (p *pdfPage) readRule(left, right, y float64) {
	for _, line := range p.lines {
		height := line.first.height
		switch {
		case left < line.first.left-height/2 || right > line.last.right+height/2:
		case line.first.isCrossedAt(y):
			p.strike(line, left, right, y)
		case math.Abs(y-line.first.baseline) < height/10 && right-left < height/2:
			p.underscore(line, left, right)
		}
	}
}

// isCrossedAt is false for an underline and for the bar of a fraction, which are below the baseline.
func (g glyph) isCrossedAt(y float64) bool {
	return y > g.baseline+0.1*g.height && y < g.baseline+0.45*g.height
}

// strike drops the characters that a rule runs through, if it begins and ends with them.
func (p *pdfPage) strike(line pdfLine, left, right, y float64) {
	from, to := p.firstPast(line, left), p.firstPast(line, right)
	if from == to {
		return
	}
	if first := p.glyph(from); first.isCrossedAt(y) && max(first.left-left, right-p.glyph(to-1).right) < first.height/2 {
		p.replace(from, to, "")
	}
}

// underscore reads a short rule that fills the gap between two words. By default, TeX draws the character that way.
func (p *pdfPage) underscore(line pdfLine, left, right float64) {
	next := p.firstPast(line, right)
	if next < line.to && p.chars[next] == ' ' {
		next++
	}
	if next >= line.from+2 && next < line.to && p.chars[next-1] == ' ' &&
		max(left-p.glyph(next-2).right, p.glyph(next).left-right) < line.first.height/8 {
		p.replace(next-1, next, "_")
	}
}

// firstPast is the first character of a line whose middle is right of x, or the line's end.
func (p *pdfPage) firstPast(line pdfLine, x float64) int {
	return line.from + sort.Search(line.to-line.from, func(i int) bool { return p.glyph(line.from+i).middle() > x })
}
