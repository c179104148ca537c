package prose

import (
	"bufio"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/curfew/curfew/internal/knowledge/index"
)

// FoundID is the id of the place that a search result leads to.
const FoundID = "found"

const foundAnchor = `<span id="` + FoundID + `"></span>`

// drawing takes over from goldmark the nodes that hold text, to mark the words that were searched for.
type drawing struct {
	source   []byte
	marks    []text.Segment // those not yet drawn, in order
	found    int            // where the anchor goes; -1 once it is drawn
	details  int            // how many are open
	inAnchor bool
	closed   map[string]bool
}

func newDrawing(source []byte, found Found) *drawing {
	d := &drawing{source: source, found: -1, closed: map[string]bool{}}
	if found.From >= found.To {
		return d
	}
	passage, at := string(source[found.From:found.To]), found.From
	d.found = found.From + index.BestMatch(passage, found.Query)
	for _, fragment := range index.Highlight(passage, found.Query) {
		if fragment.Match {
			d.marks = append(d.marks, text.NewSegment(at, at+len(fragment.Text)))
		}
		at += len(fragment.Text)
	}
	return d
}

// Passage is plain text as HTML, with the query's words marked and the anchor at the best of them.
func Passage(passage, query string) string {
	var drawn strings.Builder
	w := bufio.NewWriter(&drawn)
	newDrawing([]byte(passage), Found{To: len(passage), Query: query}).write(w, text.NewSegment(0, len(passage)), true)
	_ = w.Flush() // a Builder takes everything
	return drawn.String()
}

func (d *drawing) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	// An image becomes its description.
	r.Register(ast.KindImage, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, nil
	})
	r.Register(ast.KindRawHTML, d.html)
	r.Register(ast.KindHTMLBlock, d.html)
	r.Register(ast.KindText, d.words)
	r.Register(ast.KindCodeSpan, d.codeSpan)
	r.Register(ast.KindCodeBlock, d.codeBlock)
	r.Register(ast.KindFencedCodeBlock, d.codeBlock)
}

func (d *drawing) words(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if words, ok := node.(*ast.Text); ok && entering {
		d.write(w, words.Segment, words.IsRaw())
		if words.HardLineBreak() {
			put(w, "<br>\n")
		} else if words.SoftLineBreak() {
			put(w, "\n")
		}
	}
	return ast.WalkContinue, nil
}

func (d *drawing) codeSpan(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		put(w, "<code>")
	} else {
		put(w, "</code>")
	}
	return ast.WalkContinue, nil
}

func (d *drawing) codeBlock(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		put(w, "<pre><code>")
		for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
			put(w, strings.Repeat(" ", line.Padding))
			d.write(w, line, true)
		}
		put(w, "</code></pre>\n")
	}
	return ast.WalkSkipChildren, nil
}

// write draws a range of the source. Unless it is raw, Markdown's escapes and entities are resolved.
func (d *drawing) write(w util.BufWriter, segment text.Segment, raw bool) {
	escape := html.DefaultWriter.Write
	if raw {
		escape = html.DefaultWriter.RawWrite
	}
	for at := segment.Start; at < segment.Stop; {
		for len(d.marks) > 0 && d.marks[0].Stop <= at {
			d.marks = d.marks[1:]
		}
		if d.found >= 0 && d.found <= at {
			put(w, foundAnchor)
			d.found = -1
		}
		stop := segment.Stop
		if len(d.marks) > 0 && d.marks[0].Start <= at {
			stop = min(stop, d.marks[0].Stop)
			put(w, "<mark>")
			escape(w, d.source[at:stop])
			put(w, "</mark>")
		} else {
			if len(d.marks) > 0 {
				stop = min(stop, d.marks[0].Start)
			}
			escape(w, d.source[at:stop])
		}
		at = stop
	}
}

// put has no error to return, because the writer keeps its first one for Flush.
func put(w util.BufWriter, markup string) { _, _ = w.WriteString(markup) }
