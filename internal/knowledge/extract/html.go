package extract

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

type htmlReader struct {
	*flow
	classes map[string]look
	title   string
	inPre   bool
	lists   []htmlList
	spanned []int // for each column of the open table, how many more rows a cell above still covers
}

func readHTML(ctx context.Context, source string) (outline, error) {
	f := flow{stopped: ctx.Err}
	title, err := f.addHTML(source)
	return f.outline(title, Paragraph), err
}

func (f *flow) addHTML(source string) (title string, err error) {
	root, err := parseHTML(source, f.stopped)
	if err != nil {
		return "", err
	}
	r := htmlReader{flow: f, classes: classLooks(root)}
	r.children(root)
	r.endBlock()
	return r.title, r.overflow()
}

func (r *htmlReader) children(node *html.Node) {
	for child := range node.ChildNodes() {
		if child.Type == html.TextNode {
			r.words(child.Data)
		} else if child.Type == html.ElementNode && r.overflow() == nil {
			r.visit(child)
		}
	}
}

var htmlBlocks = strings.Fields(`p div pre ul ol li dl dt dd hr table tr caption blockquote section article main aside
	header footer details summary figure figcaption address option center fieldset legend form textarea xmp
	h1 h2 h3 h4 h5 h6 ac:plain-text-body ac:rich-text-body ac:task ac:layout-cell`)

func (r *htmlReader) visit(node *html.Node) {
	l, isBlock := r.lookOf(node), slices.Contains(htmlBlocks, node.Data)
	isCell := node.Data == "td" || node.Data == "th"
	// A hidden block is usually a closed tab or panel, which the reader can open, so it is read.
	if l&struck != 0 || l&hidden != 0 && !isBlock && !isCell {
		if node.Data == "li" {
			r.skipItem()
		}
		return
	}
	if isBlock {
		r.endBlock()
	}
	start, wasPre := len(r.pending), r.inPre
	r.inPre = wasPre || l&preformatted != 0
	r.element(node)
	r.inPre = wasPre
	switch {
	case isBlock:
		r.endBlock()
	case l&raised != 0:
		r.shift(start, "^")
	case l&lowered != 0:
		r.shift(start, "_")
	}
}

func (r *htmlReader) element(node *html.Node) {
	switch node.Data {
	case "script", "style", "template", "noscript", "nav", "annotation", "ac:task-id", "ac:task-uuid", "ac:placeholder":
	case "title":
		if node.FirstChild != nil && node.Namespace == "" { // in SVG it is a tooltip
			r.title = node.FirstChild.Data
		}
	case "br":
		r.write("\n")
	case "h1", "h2", "h3", "h4", "h5", "h6":
		r.level = int(node.Data[1] - '0')
		r.children(node)
		r.endBlock()
		r.level = 0
	case "a":
		start := len(r.pending)
		r.children(node)
		if !r.inPre || !insideCode(node) {
			r.link(start, valueOf(node, "href"))
		}
	case "ol", "ul":
		r.list(node)
	case "li":
		r.item(node)
	case "table":
		outer := r.spanned
		r.spanned = nil
		r.children(node)
		r.spanned = outer
	case "tr":
		r.row(node)
	case "mfrac", "msup", "msub", "msubsup", "msqrt":
		r.formula(node)
	default:
		r.embedded(node)
	}
}

// embedded reads the elements whose meaning is not in their text.
func (r *htmlReader) embedded(node *html.Node) {
	switch node.Data {
	case "img", "ac:image":
		r.unread.Pictures++
		r.apart(valueOf(node, "alt") + valueOf(node, "ac:alt"))
	case "svg":
		if valueOf(node, "aria-hidden") != "true" {
			r.unread.Pictures++
		}
		r.children(node)
	case "desc", "metadata": // of SVG, and not drawn
	case "iframe", "object", "embed", "video", "audio":
		r.unread.Objects++
	case "input":
		if _, checked := attribute(node, "checked"); checked {
			r.apart("[x]")
		} else if valueOf(node, "type") == "checkbox" {
			r.apart("[ ]")
		} else if !slices.Contains([]string{"hidden", "password", "radio"}, strings.ToLower(valueOf(node, "type"))) {
			r.apart(valueOf(node, "value"))
		}
	case "button", "text", "ac:task-status", "ac:plain-text-link-body", "ac:link-body":
		// The button that copies a code block is often inside it.
		if !r.inPre {
			r.words(" ")
			r.children(node)
			r.words(" ")
		}
	case "ac:parameter":
		if valueOf(node, "ac:name") == "title" || valueOf(node, "ac:name") == "key" {
			r.children(node)
		}
	case "ri:page", "ri:attachment":
		r.words(valueOf(node, "ri:content-title") + valueOf(node, "ri:filename"))
	case "time":
		r.children(node)
		if node.FirstChild == nil {
			r.words(valueOf(node, "datetime"))
		}
	default:
		r.children(node)
	}
}

// formula writes MathML on one line.
func (r *htmlReader) formula(node *html.Node) {
	signs := map[string][]string{
		"mfrac": {"", "/"}, "msup": {"", "^"}, "msub": {"", "_"}, "msubsup": {"", "_", "^"}, "msqrt": {"√"},
	}[node.Data]
	for part := range node.ChildNodes() {
		if part.Type != html.ElementNode {
			continue
		}
		start := len(r.pending)
		r.visit(part)
		if len(signs) > 0 {
			r.operand(start, signs[0])
			signs = signs[1:]
		}
	}
}

func insideCode(node *html.Node) bool {
	for outer := range node.Ancestors() {
		if outer.Data == "pre" {
			return true
		}
	}
	return false
}

func (r *htmlReader) apart(text string) {
	if text != "" && !r.inPre {
		r.words(" " + text + " ")
	}
}

// words collapses white space as a browser does, which leaves no-break spaces alone.
func (r *htmlReader) words(text string) {
	if r.inPre {
		r.write(text)
		return
	}
	for i := range len(text) {
		if !isHTMLSpace(text[i]) {
			r.pending = append(r.pending, text[i])
		} else if len(r.pending) > 0 && !isHTMLSpace(r.pending[len(r.pending)-1]) {
			r.write(" ")
		}
	}
}

func isHTMLSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\f' || b == '\r' }

// endBlock only ends a line within preformatted text, where some editors make each line a block.
func (r *htmlReader) endBlock() {
	if !r.inPre || r.level > 0 || r.marker != "" || len(r.rows) > 0 {
		r.endParagraph()
	} else if len(r.pending) > 0 && r.pending[len(r.pending)-1] != '\n' {
		r.write("\n")
	}
}
