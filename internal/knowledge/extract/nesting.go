package extract

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	deepestNesting = 32
	// After this many blocks inside other lists or quotes, one parse reads the rest of them as text.
	mostNested = 10_000
)

// BlockParsers are goldmark's own, except that lists and quotes nested far more than anyone writes are read as text.
// Goldmark's time grows with the square of their depth, and each level of each line costs it memory.
// The parsers are good for one parse.
func BlockParsers() []util.PrioritizedValue {
	parsers, nested := parser.DefaultBlockParsers(), new(int)
	for i := range parsers {
		if inner, ok := parsers[i].Value.(parser.BlockParser); ok {
			parsers[i].Value = shallow{inner, nested}
		}
	}
	return parsers
}

type shallow struct {
	parser.BlockParser
	nested *int
}

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// A list must always get its item, and the paragraph parser, which has no trigger, takes what is left.
	optional := parent.Kind() != ast.KindDocument && parent.Kind() != ast.KindList && s.Trigger() != nil
	if optional && (len(pc.OpenedBlocks()) >= deepestNesting || *s.nested >= mostNested) {
		return nil, parser.NoChildren
	}
	node, state := s.BlockParser.Open(parent, reader, pc)
	if optional && node != nil {
		*s.nested++
	}
	return node, state
}
