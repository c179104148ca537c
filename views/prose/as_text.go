package prose

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// asText shows HTML as it was typed, since in a runbook <pod-name> is more often a placeholder than a tag.
// An image becomes its description.
type asText struct{}

func (asText) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindImage, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, nil
	})
	r.Register(ast.KindRawHTML, writeHTMLAsText)
	r.Register(ast.KindHTMLBlock, writeHTMLAsText)
}

func writeHTMLAsText(w util.BufWriter, source []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.RawHTML:
		_, err = w.Write(util.EscapeHTML(node.Segments.Value(source)))
	case *ast.HTMLBlock:
		typed := node.Lines().Value(source)
		if node.HasClosure() {
			typed = append(typed, node.ClosureLine.Value(source)...)
		}
		_, err = w.WriteString(`<p class="whitespace-pre-wrap">` + string(util.EscapeHTML(typed)) + "</p>")
	}
	return ast.WalkSkipChildren, err
}
