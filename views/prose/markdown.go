// Package prose draws a document's Markdown. Whatever HTML it holds is shown as text, and it loads nothing.
package prose

import (
	"bytes"
	"net/url"
	"path"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// Page is Markdown as HTML, in three parts: before a marked range, the blocks that the range touches, and after.
type Page struct{ Before, Marked, After string }

// Markdown draws source, which is all or part of the document at name. link gives another document's address.
func Markdown(source []byte, from, to int, name string, link func(path string) string) (Page, error) {
	markdown := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(extract.BlockParsers()...),
			parser.WithInlineParsers(inlineParsers()...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		// By default a cell is aligned with a style attribute, which the content policy refuses.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(asText{}, 0))),
	)
	root := markdown.Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+1, 6) // the page has the h1
		}
		if anchor, ok := node.(*ast.Link); ok && entering {
			anchor.Destination = resolve(anchor.Destination, name, link)
		}
		return ast.WalkContinue, nil
	})
	var before, marked, after bytes.Buffer
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		part := &marked
		if next := node.NextSibling(); next != nil && extract.LineStart(source, next) <= from {
			part = &before
		} else if extract.LineStart(source, node) >= to {
			part = &after
		}
		if err := markdown.Renderer().Render(part, source, node); err != nil {
			return Page{}, err
		}
	}
	return Page{before.String(), marked.String(), after.String()}, nil
}

// resolve keeps links to the web, points relative ones at their documents, and disarms the rest.
func resolve(destination []byte, name string, link func(string) string) []byte {
	target, err := url.Parse(string(destination))
	switch {
	case err == nil && (target.Scheme == "https" || target.Scheme == "http" || target.Scheme == "mailto"):
		return destination
	case err != nil || target.Scheme != "" || target.Host != "" || target.Path == "":
		return []byte("#")
	}
	return []byte(link(path.Join(path.Dir(name), target.Path)))
}
