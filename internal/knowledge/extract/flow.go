package extract

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	mostColumns    = 100  // that a span may fill a row up to
	longestAddress = 2000 // bytes
	// Each level copies the text inside it, so these keep the time in proportion to the file.
	deepestTable   = 8
	longestOperand = 1000 // bytes
)

// flow puts together the paragraphs, lists and tables of HTML and Word. A table's row becomes one paragraph.
type flow struct {
	writer
	stopped func() error // its context's Err
	pending []byte       // the paragraph so far
	marker  string       // a list item's number or bullet, until the item has some text
	level   int
	rows    []*row // those that are open, outermost first
	held    int    // bytes in those rows
	cells   int    // in those rows
}

type row struct {
	cells []string
	lines []string // of the open cell
}

func (f *flow) write(text string) { f.pending = append(f.pending, text...) }

// rewrite changes what has been written to the paragraph from an earlier length of it, unless that is a long text.
func (f *flow) rewrite(start int, change func(written string) string) {
	if start <= len(f.pending) && len(f.pending)-start <= longestOperand {
		f.pending = append(f.pending[:start], change(string(f.pending[start:]))...)
	}
}

func (f *flow) endParagraph() {
	text := string(f.pending)
	f.pending = f.pending[:0]
	if strings.TrimSpace(text) != "" {
		f.emit(f.marker + trimLines(text))
		f.marker = ""
	}
}

func (f *flow) emit(text string) {
	if len(f.rows) == 0 {
		f.paragraph(text, f.level)
		return
	}
	open := f.rows[len(f.rows)-1]
	open.lines, f.held = append(open.lines, text), f.held+len(text)
}

// beginRow lets the cells of a table that is nested too deep go to the row around it.
func (f *flow) beginRow() {
	f.endParagraph()
	if len(f.rows) < deepestTable {
		f.rows = append(f.rows, &row{})
	} else {
		f.rows = append(f.rows, f.rows[len(f.rows)-1])
	}
}

// endCell keeps an empty cell, and one for each further column that it spans, so that values stay in their columns.
func (f *flow) endCell(span int) {
	f.endParagraph()
	if len(f.rows) > 0 {
		open := f.rows[len(f.rows)-1]
		open.cells, open.lines = append(open.cells, strings.Join(open.lines, "\n")), nil
		f.cells++
		for ; span > 1 && len(open.cells) < mostColumns; span-- {
			open.cells = append(open.cells, "")
		}
	}
}

func (f *flow) endRow() {
	f.endParagraph()
	open := f.rows[len(f.rows)-1]
	f.rows = slices.Delete(f.rows, len(f.rows)-1, len(f.rows))
	if len(f.rows) == 0 {
		f.held, f.cells = 0, 0
	} else if len(f.rows) >= deepestTable {
		return
	}
	cells := slices.Concat(open.cells, open.lines)
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if text := strings.Join(cells, " | "); len(cells) > 1 {
		f.emit(strings.TrimLeft(text, " "))
	} else if text != "" {
		f.emit(text)
	}
}

// overflow is the error for a text that has grown past the limits or whose reader was stopped, or nil.
func (f *flow) overflow() error {
	switch {
	case f.text.Len()+f.held+len(f.pending) > MaxFileBytes:
		return ErrUnpacked
	case len(f.blocks)+f.cells > MaxParts:
		return ErrTooManyParts
	}
	return f.stopped()
}

// shift marks what has been written since start as raised (^) or lowered (_).
func (f *flow) shift(start int, sign string) {
	f.rewrite(start, func(written string) string { return shifted(written, sign) })
}

// shifted puts a sign before raised or lowered text, so that 10^6 does not read as 106.
func shifted(written, sign string) string {
	text := strings.TrimSpace(written)
	switch text {
	case "", "st", "nd", "rd", "th", "º", "ª", "®", "™":
		return written
	}
	if text[0] == '[' { // a footnote's mark
		return written
	}
	if _, size := utf8.DecodeRuneInString(text); strings.ContainsAny(text[size:], " +-−*/") {
		text = "(" + text + ")"
	}
	return sign + strings.Replace(written, strings.TrimSpace(written), text, 1)
}

// link puts an address after the words that have been written since start, unless they are the address.
func (f *flow) link(start int, address string) {
	if f.level > 0 {
		return
	}
	f.rewrite(max(start, len(f.pending)-longestOperand), func(written string) string {
		words := strings.TrimRightFunc(written, unicode.IsSpace)
		return words + addressAfter(words, address) + written[len(words):]
	})
}

// addressAfter is what to write after a link's words. It is nothing for a link within the page.
func addressAfter(words, address string) string {
	address, words = strings.TrimSpace(address), strings.TrimSpace(words)
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	if address == "" || words == "" || address[0] == '#' || scheme == "javascript" || scheme == "data" ||
		len(address) > longestAddress {
		return ""
	}
	// Google Docs sends each link through a page of its own.
	if parsed, err := url.Parse(address); err == nil && parsed.Host == "www.google.com" && parsed.Path == "/url" {
		address = cmp.Or(parsed.Query().Get("q"), address)
	}
	if strings.TrimSuffix(strings.TrimPrefix(address, "mailto:"), "/") == strings.TrimSuffix(words, "/") {
		return ""
	}
	return " (" + oneWord(address) + ")"
}

// oneWord makes an address storable, whatever bytes the file gave for it.
func oneWord(address string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(address, ""), func(r rune) bool { return r <= ' ' }), "%20")
}

// numeral writes a list item's number in a style that is named as HTML names it: 1, 01, a, A, i, I or none.
func numeral(n int, style string) string {
	const highestRoman = 3999
	switch {
	case style == "none":
		return ""
	case style == "01":
		return fmt.Sprintf("%02d", n)
	case n < 1 || n > highestRoman:
	case style == "A" || style == "I":
		return strings.ToUpper(numeral(n, strings.ToLower(style)))
	case style == "a" && n > 26:
		return numeral((n-1)/26, style) + numeral((n-1)%26+1, style)
	case style == "a":
		return string(rune('a' + n - 1))
	case style == "i":
		var roman strings.Builder
		values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
		for i, letters := range strings.Fields("m cm d cd c xc l xl x ix v iv i") {
			roman.WriteString(strings.Repeat(letters, n/values[i]))
			n %= values[i]
		}
		return roman.String()
	}
	return strconv.Itoa(n)
}

func indent(depth int) string { return strings.Repeat("  ", min(max(depth, 0), 8)) }

// operand puts a sign before a part of a formula, and brackets around it if it is more than a number or a name.
func (f *flow) operand(start int, sign string) {
	f.rewrite(start, func(written string) string {
		switch text := strings.TrimSpace(written); {
		case text == "":
			return ""
		case strings.ContainsAny(text, " +-−*/×"):
			return sign + "(" + text + ")"
		default:
			return sign + text
		}
	})
}
