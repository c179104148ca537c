package extract

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

func readMarkdown(source string) outline {
	matter := readFrontMatter(source)
	o := outline{text: source, unit: Line, title: matter.title, keywords: matter.keywords}
	body := []byte(source[matter.end:])
	if len(bytes.TrimSpace(body)) == 0 {
		o.blocks = []block{{end: len(source)}}
		return o
	}
	// Only the block structure is needed, and inline parsing is where the time goes.
	blocksOnly := parser.NewParser(parser.WithBlockParsers(BlockParsers()...))
	current := block{start: matter.end}
	for node := blocksOnly.Parse(text.NewReader(body)).FirstChild(); node != nil; node = node.NextSibling() {
		if start := matter.end + LineStart(body, node); start > current.start {
			current.end = start
			o.blocks = append(o.blocks, current)
			current = block{start: start}
		}
		if heading, ok := node.(*ast.Heading); ok {
			current.level, current.heading = heading.Level, plainHeading(heading.Lines().Value(body))
		}
	}
	current.end = len(source)
	o.blocks = append(o.blocks, current)
	return o
}

// LineStart is the offset of the line on which a block of Markdown begins.
func LineStart(source []byte, node ast.Node) int {
	position := node.Pos()
	// An underlined heading is positioned at its underline.
	if node.Kind() == ast.KindHeading && node.Lines().Len() > 0 {
		position = node.Lines().At(0).Start
	}
	return bytes.LastIndexByte(source[:min(max(position, 0), len(source))], '\n') + 1
}

var headingParser = sync.OnceValue(goldmark.DefaultParser)

// plainHeading drops emphasis, link targets and tags.
func plainHeading(markup []byte) string {
	line := oneLine(string(markup))
	if !strings.ContainsAny(line, "*_`[<") {
		return line
	}
	source := []byte("# " + line)
	var plain strings.Builder
	_ = ast.Walk(headingParser().Parse(text.NewReader(source)),
		func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if words, ok := node.(*ast.Text); ok && entering {
				plain.Write(words.Value(source))
			}
			return ast.WalkContinue, nil
		})
	return oneLine(plain.String())
}
