package extract

import "strings"

// outline is a file's text with the structure that its format gave it.
type outline struct {
	text     string
	title    string
	keywords string
	unit     Unit
	blocks   []block
	unread   Unread

	enclosures []enclosure
}

// block is a heading, a paragraph, a list or a page: a range of the text that is best kept whole.
type block struct {
	start, end int
	level      int // of a heading, from 1; 0 for anything else
	heading    string
	number     int // of the paragraph or page, in formats that have no lines of their own
}

func (o outline) bestTitle() string {
	if o.title != "" {
		return o.title
	}
	for i, b := range o.blocks {
		if b.level == 1 || i == 0 && b.level > 0 && o.unit == Paragraph {
			return b.heading
		}
	}
	return ""
}

// writer builds the outline of a format whose text has to be put together.
type writer struct {
	text      strings.Builder
	blocks    []block
	unread    Unread
	sameBlock bool // the next paragraph follows the last with no blank line
}

func (w *writer) paragraph(text string, level int) { w.add(text, level, len(w.blocks)+1) }

func (w *writer) add(text string, level, number int) {
	text = trimLines(normalize(text))
	if text == "" {
		return
	}
	// A blank line after a backslash would end the command that the backslash continues.
	if len(w.blocks) > 0 && (w.sameBlock || strings.HasSuffix(w.text.String(), ` \`)) {
		w.text.WriteString("\n")
	} else if len(w.blocks) > 0 {
		w.text.WriteString("\n\n")
	}
	b := block{start: w.text.Len(), level: level, number: number}
	if level > 0 {
		b.heading = oneLine(text)
	}
	w.text.WriteString(text)
	b.end = w.text.Len()
	w.blocks = append(w.blocks, b)
}

func (w *writer) outline(title string, unit Unit) outline {
	return outline{text: w.text.String(), title: oneLine(normalize(title)), unit: unit, blocks: w.blocks, unread: w.unread}
}
