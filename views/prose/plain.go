package prose

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// noise is the Markdown that only distracts in an excerpt: fences, bold, all of a link but its words, and blank lines.
var (
	noise = regexp.MustCompile("(?m)^[ >]*(?:```|~~~).*$" +
		`|(^|\s)\*\*(\pL[^*\n]*)\*\*|!?\[([^\]\n]*)\]\([^)\s]*\)`)
	folding    = regexp.MustCompile(`(?i)</?(?:details|summary)(?: open)?>`)
	blankLines = regexp.MustCompile(`\n\s*\n`)
)

// Plain is a passage of Markdown without its noise. Code is left exactly as it is. opening is as in extract.Passage.
func Plain(opening, passage string) string {
	source := opening + passage + "\n"
	var plain strings.Builder
	done := len(opening)
	keep := func(start, stop, ticks int) {
		if stop > done {
			start = max(start, done)
			prose := source[done:max(start-ticks, done)]
			plain.WriteString(blankLines.ReplaceAllString(noise.ReplaceAllString(prose, "$1$2$3"), "\n") + source[start:stop])
			done = stop + ticks
		}
	}
	_ = ast.Walk(newParser().Parse(text.NewReader([]byte(source))), func(n ast.Node, in bool) (ast.WalkStatus, error) {
		first, _ := n.FirstChild().(*ast.Text)
		last, _ := n.LastChild().(*ast.Text)
		switch {
		case !in:
		case n.Kind() == ast.KindCodeSpan && first != nil && last != nil:
			start, stop := first.Segment.Start, last.Segment.Stop
			// A span that needs more than one backtick keeps them.
			if source[start-1] == '`' && source[stop] == '`' && source[stop+1] != '`' {
				keep(start, stop, 1)
			} else {
				keep(start, stop, 0)
			}
		case n.Kind() == ast.KindHTMLBlock:
			for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
				start := line.Start
				for _, tag := range folding.FindAllStringIndex(source[line.Start:line.Stop], -1) {
					keep(start, line.Start+tag[0], 0)
					start = line.Start + tag[1]
					done = max(done, start)
				}
				keep(start, line.Stop, 0)
			}
		case n.Type() == ast.TypeBlock && n.IsRaw() && n.Lines().Len() > 0:
			keep(n.Lines().At(0).Start, n.Lines().At(n.Lines().Len()-1).Stop, 0)
		}
		return ast.WalkContinue, nil
	})
	keep(len(source), len(source), 0)
	return strings.TrimRight(plain.String(), "\n")
}
