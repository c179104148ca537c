package extract

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

const longestOpening = 2000 // bytes

// enclosure is the inside of a code block or a table. Text that begins there reads rightly only after its opening.
type enclosure struct {
	start, end int
	opening    string
	isCode     bool
}

var tableRule = regexp.MustCompile(`^[ \t>]*\|?[ \t]*:?-+:?[ \t]*(\|[ \t]*:?-+:?[ \t]*)*\|?\s*$`)

// enclosuresIn finds them in the order of the source.
func enclosuresIn(source []byte, root ast.Node) (found []enclosure) {
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := node.Lines()
		end := lines.At(lines.Len() - 1).Stop
		switch node.Kind() {
		case ast.KindFencedCodeBlock:
			inside := lineStartAt(source, lines.At(0).Start)
			fence := lineStartAt(source, inside-1)
			// It reaches one byte into the closing fence, which by itself would open another block.
			found = append(found, enclosure{inside, end + 1, openingOf(source, node, fence, inside), true})
		case ast.KindParagraph, ast.KindTextBlock:
			if bytes.Equal(bytes.TrimLeft(source[end:], " \t"), []byte("\n")) {
				end = len(source) + 1 // a table may go on in the next stretch
			}
			for i := 1; i < lines.Len()-1; i++ {
				if rule := lines.At(i); bytes.ContainsRune(rule.Value(source), '|') && tableRule.Match(rule.Value(source)) {
					header := lineStartAt(source, lines.At(i-1).Start)
					found = append(found, enclosure{rule.Stop, end, openingOf(source, node, header, rule.Stop), false})
					break
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return found
}

// openingOf puts the first line of each list item around a block in front of the block's own opening lines, since
// the items give the block's indentation its meaning.
func openingOf(source []byte, node ast.Node, from, to int) string {
	lines := []string{string(source[from:to])}
	for outer := node.Parent(); outer != nil; outer = outer.Parent() {
		if start := LineStart(source, outer); outer.Kind() == ast.KindListItem && start < from {
			line, _, _ := bytes.Cut(source[start:min(from, start+longestOpening)], []byte("\n"))
			lines, from = append(lines, clip(string(line), longestLine)+"\n\n"), start
		}
	}
	slices.Reverse(lines)
	if opening := strings.Join(lines, ""); len(opening) <= longestOpening {
		return opening
	}
	return ""
}

func lineStartAt(source []byte, offset int) int {
	return bytes.LastIndexByte(source[:min(max(offset, 0), len(source))], '\n') + 1
}

// enclosureAt is the zero enclosure for an offset that is in none.
func (o outline) enclosureAt(offset int) enclosure {
	i, _ := slices.BinarySearchFunc(o.enclosures, offset+1, func(e enclosure, at int) int { return e.end - at })
	if i < len(o.enclosures) && o.enclosures[i].start <= offset {
		return o.enclosures[i]
	}
	return enclosure{}
}
