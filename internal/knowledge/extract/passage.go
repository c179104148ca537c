package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// passageChars is the size to which paragraphs are packed: enough to answer a question, and little enough
// for five of them to be cheap to a model.
const passageChars = 1200

// Passage is the unit of search.
type Passage struct {
	Text     string
	Start    int    // of Text in the document's text, in bytes
	Context  string // what it is about but may not say: the file's name, its title and the headings above
	Opening  string // the Markdown that opens the code block or table which Text begins in the middle of
	Location Location
}

// cutter packs blocks into passages. A heading or a new page always starts one.
type cutter struct {
	outline
	names    []string
	headings []block
	open     []block
	chars    int // in open, headings aside
	line, at int // the line number at a byte offset, which only moves forward
	done     []Passage
}

func (o outline) passages(fileName string) []Passage {
	c := cutter{outline: o, names: []string{fileName, o.bestTitle()}, line: 1}
	for _, b := range o.blocks {
		if len(c.done) > MaxPassages {
			break
		}
		if c.chars > 0 && (b.level > 0 || o.unit == Page) {
			c.close()
		}
		if b.level > 0 {
			c.enter(b)
		}
		for _, piece := range split(o.text, b) {
			c.add(piece)
		}
	}
	c.close()
	return c.done
}

// enter begins a section. A heading with no text of its own stays in one passage with its first subsection, but
// never with the next section of its own level.
func (c *cutter) enter(heading block) {
	outer := len(c.headings)
	for outer > 0 && c.headings[outer-1].level >= heading.level {
		outer--
	}
	if outer < len(c.headings) {
		c.close()
	}
	c.headings = append(c.headings[:outer], heading)
}

func (c *cutter) add(piece block) {
	chars := utf8.RuneCountInString(c.text[piece.start:piece.end])
	farApart := len(c.open) > 0 && piece.start-c.open[len(c.open)-1].end > passageChars
	if farApart || c.chars > 0 && c.chars+chars > passageChars {
		c.close()
	}
	c.open = append(c.open, piece)
	if piece.level == 0 || chars > passageChars/4 {
		c.chars += chars
	}
}

func (c *cutter) close() {
	if len(c.open) == 0 {
		return
	}
	first, last := c.open[0], c.open[len(c.open)-1]
	var headings []string
	for _, h := range c.headings {
		if h.heading != "" {
			headings = append(headings, h.heading)
		}
	}
	location := Location{Heading: strings.Join(headings, " > "), Unit: c.unit, First: first.number, Last: last.number}
	if c.unit == Line {
		location.First, location.Last = c.lineAt(first.start), c.lineAt(last.end)
	}
	context := slices.Concat(c.names, headings)
	if len(c.done) == 0 {
		context = append(context, c.keywords)
	}
	c.done = append(c.done, Passage{
		Text: c.text[first.start:last.end], Start: first.start, Context: joinDistinct(context), Location: location,
		Opening: c.enclosureAt(first.start).opening,
	})
	c.open, c.chars = c.open[:0], 0
}

func (c *cutter) lineAt(offset int) int {
	c.line += strings.Count(c.text[c.at:offset], "\n")
	c.at = offset
	return c.line
}

func joinDistinct(names []string) string {
	var distinct []string
	for _, name := range names {
		if name != "" && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return strings.Join(distinct, "\n")
}

// split trims a block and cuts it into pieces of at most passageChars.
func split(text string, b block) []block {
	var pieces []block
	for b.start < b.end {
		rest := text[b.start:b.end]
		cut := cutPoint(rest)
		piece := strings.TrimRightFunc(rest[:cut], unicode.IsSpace)
		if piece != "" {
			// The first line keeps its indentation, which has a meaning in code and in Markdown.
			blank := len(piece) - len(strings.TrimLeftFunc(piece, unicode.IsSpace))
			p := b
			p.start, p.end = b.start+strings.LastIndexByte(piece[:blank], '\n')+1, b.start+len(piece)
			pieces = append(pieces, p)
		}
		b.start += cut
	}
	return pieces
}

// cutPoint prefers the end of a paragraph, then of a line, a sentence and a word. It cuts early when little
// more than a passage is left, so that no scrap is left over.
func cutPoint(text string) int {
	limit := runeOffset(text, passageChars)
	if limit == len(text) {
		return limit
	}
	if runeOffset(text, passageChars*3/2) == len(text) {
		limit = runeOffset(text, passageChars*3/4)
	}
	for _, end := range []string{"\n\n", ".\n", "\n", ". ", " "} {
		if i := strings.LastIndex(text[:limit], end); i >= limit/2 {
			return i + len(end)
		}
	}
	return limit
}

func runeOffset(text string, runes int) int {
	for i := range text {
		if runes == 0 {
			return i
		}
		runes--
	}
	return len(text)
}
