package extract

import (
	"cmp"

	"golang.org/x/net/html"
)

type htmlList struct {
	style      string // as numeral takes it; empty for bullets
	next, step int
}

func (r *htmlReader) list(node *html.Node) {
	list := htmlList{next: 1, step: 1}
	if node.Data == "ol" {
		list.style = cmp.Or(valueOf(node, "type"), "1")
	}
	if _, reversed := attribute(node, "reversed"); reversed {
		list.next, list.step = len(elements(node)), -1
	}
	list.next = numberOf(node, "start", list.next)
	r.lists = append(r.lists, list)
	r.children(node)
	r.lists = r.lists[:len(r.lists)-1]
}

func (r *htmlReader) item(node *html.Node) {
	if len(r.lists) > 0 && !insideCode(node) {
		list, marker := &r.lists[len(r.lists)-1], "- "
		if list.style != "" {
			list.next = numberOf(node, "value", list.next)
			marker = numeral(list.next, list.style) + ". "
			list.next += list.step
		}
		// An item that begins with another list still has its own marker waiting.
		r.marker = cmp.Or(r.marker, indent(len(r.lists)-1)) + marker
	}
	r.children(node)
	r.endBlock()
	r.marker = ""
}

// skipItem uses up the number of a step that is struck out, as the page still shows the others with theirs.
func (r *htmlReader) skipItem() {
	if len(r.lists) > 0 {
		r.lists[len(r.lists)-1].next += r.lists[len(r.lists)-1].step
	}
}

func (r *htmlReader) row(node *html.Node) {
	cells := elements(node)
	if len(cells) == 1 && len(r.spanned) == 0 && numberOf(cells[0], "rowspan", 1) == 1 || isLayout(node) {
		for _, cell := range cells {
			r.visit(cell)
			r.endBlock()
		}
		return
	}
	r.beginRow()
	column := 0
	for _, cell := range cells {
		for ; column < len(r.spanned) && r.spanned[column] > 0; column++ {
			r.endCell(1)
		}
		r.visit(cell)
		span := min(max(numberOf(cell, "colspan", 1), 1), mostColumns)
		r.endCell(span)
		for end := min(column+span, mostColumns); column < end; column++ {
			if column == len(r.spanned) {
				r.spanned = append(r.spanned, 0)
			}
			r.spanned[column] = numberOf(cell, "rowspan", 1)
		}
	}
	for i := range r.spanned {
		r.spanned[i] = max(r.spanned[i]-1, 0)
	}
	r.endRow()
}

// isLayout tells a row that only arranges a page, by a cell that has a heading and more under it.
func isLayout(row *html.Node) bool {
	for cell := range row.ChildNodes() {
		parts := elements(cell)
		for _, part := range parts {
			if len(parts) > 1 && (part.Data == "h1" || part.Data == "h2") {
				return true
			}
		}
	}
	return false
}

func elements(parent *html.Node) (children []*html.Node) {
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode {
			children = append(children, child)
		}
	}
	return children
}
