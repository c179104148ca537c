package prose

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// Surroundings is what one page of a document needs from its other pages.
type Surroundings struct {
	// Opening is the Markdown to put before the page, so that it begins in the right block.
	Opening string

	references []parser.Reference
	firstItem  int // the number of the list item that the page begins in, or 0
}

// Around reads a whole document, which may be empty, for the page at an offset. opening is that of its first passage.
func Around(whole string, offset int, opening string) Surroundings {
	source, definitions := []byte(whole), parser.NewContext()
	root := parser.NewParser(
		parser.WithBlockParsers(extract.BlockParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(text.NewReader(source), parser.WithContext(definitions))
	around := Surroundings{Opening: opening, references: definitions.References()}
	block, _ := childAt(source, root, offset)
	if list, isList := block.(*ast.List); isList && list.IsOrdered() {
		item, index := childAt(source, list, offset)
		around.firstItem = list.Start + index
		if start := extract.LineStart(source, item); opening == "" && start < offset {
			around.Opening = listMarker.FindString(whole[start:]) + "…\n"
		}
	}
	return around
}

var listMarker = regexp.MustCompile(`^ *\d+[.)] {0,4}`)

// childAt gives the last child that begins at or before an offset, and its index.
func childAt(source []byte, parent ast.Node, offset int) (found ast.Node, index int) {
	index = -1
	for child := parent.FirstChild(); child != nil && blockStart(source, child) <= offset; child = child.NextSibling() {
		found = child
		index++
	}
	return found, index
}

func (s Surroundings) parse(p parser.Parser, source []byte) ast.Node {
	definitions := parser.NewContext()
	for _, reference := range s.references {
		definitions.AddReference(reference)
	}
	root := p.Parse(text.NewReader(source), parser.WithContext(definitions))
	if list, isList := root.FirstChild().(*ast.List); isList && s.firstItem > 0 {
		list.Start = s.firstItem
	}
	return root
}
