// Package prose draws a document's Markdown. It loads nothing, and shows all but a few harmless HTML tags as text.
package prose

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// Page is Markdown as HTML, in three parts: before the passage found, the blocks that it touches, and after.
type Page struct{ Before, Marked, After string }

// Found is the range of the source that a search found, and the words to mark in it. It may be zero.
type Found struct {
	From, To int
	Query    string
}

func newParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(extract.BlockParsers()...),
		parser.WithInlineParsers(inlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
}

// Markdown draws source, which is all or part of the document at name. link gives a document's address.
func Markdown(
	source []byte, around Surroundings, found Found, name string, link func(path string) string,
) (Page, error) {
	d := newDrawing(source, found)
	markdown := goldmark.New(
		goldmark.WithParser(newParser()),
		// By default a cell is aligned with a style attribute, which the content policy refuses.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(d, 0))),
	)
	root := around.parse(markdown.Parser(), source)
	connect(root, source, name, link)
	splitAround(source, root, found)

	var before, marked, after, group bytes.Buffer
	var first ast.Node // of the blocks in group, which a <details> keeps together
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if first == nil {
			first = node
		}
		if err := markdown.Renderer().Render(&group, source, node); err != nil {
			return Page{}, fmt.Errorf("draw Markdown: %w", err)
		}
		next := node.NextSibling()
		if d.details > 0 && next != nil {
			continue
		}
		part := &marked
		if extract.LineStart(source, first) >= found.To {
			part = &after
		} else if next != nil && extract.LineStart(source, next) <= found.From {
			part = &before
		}
		part.WriteString(group.String() + strings.Repeat("</details>", d.details))
		group.Reset()
		first = nil
	}
	if d.found >= 0 {
		marked.WriteString(foundAnchor)
	}
	return Page{before.String(), marked.String(), after.String()}, nil
}
