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

// strike drops the characters that a rule runs through, if it begins and ends with them. An underline or the bar of
// a fraction is below the baseline, and a table's border is above the letters or reaches past them.
func (p *pdfPage) strike(left, right, y float64) {
	crosses := func(g glyph) bool { return y > g.baseline+0.1*g.height && y < g.baseline+0.45*g.height }
	for _, line := range p.lines {
		overhang := line.first.height / 2
		if !crosses(line.first) || left < line.first.left-overhang || right > line.last.right+overhang {
			continue
		}
		from, to := p.firstPast(line, left), p.firstPast(line, right)
		if from == to {
			continue
		}
		if first := p.glyph(from); crosses(first) && first.left-left < overhang && right-p.glyph(to-1).right < overhang {
			p.replace(from, to, "")
		}
	}
}

// firstPast is the first character of a line whose middle is right of x, or the line's end.
func (p *pdfPage) firstPast(line pdfLine, x float64) int {
	return line.from + sort.Search(line.to-line.from, func(i int) bool { return p.glyph(line.from+i).middle() > x })
}
