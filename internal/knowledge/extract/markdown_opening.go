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
			found = append(found, enclosure{inside, end + 1, openingOf(source, node, fence, inside)})
		case ast.KindParagraph, ast.KindTextBlock:
			for i := 1; i < lines.Len()-1; i++ {
				if rule := lines.At(i); bytes.ContainsRune(rule.Value(source), '|') && tableRule.Match(rule.Value(source)) {
					header := lineStartAt(source, lines.At(i-1).Start)
					found = append(found, enclosure{rule.Stop, end, openingOf(source, node, header, rule.Stop)})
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
			lines, from = append(lines, oneLineOf(line)+"\n\n"), start
		}
	}
	slices.Reverse(lines)
	if opening := strings.Join(lines, ""); len(opening) <= longestOpening {
		return opening
	}
	return ""
}

// oneLineOf shortens a line and keeps its indentation.
func oneLineOf(line []byte) string {
	if end := runeOffset(string(line), longestLine); end < len(line) {
		return string(line[:end]) + "…"
	}
	return string(line)
}

func lineStartAt(source []byte, offset int) int {
	return bytes.LastIndexByte(source[:min(max(offset, 0), len(source))], '\n') + 1
}

// openingAt is the Markdown to put in front of a text that begins at offset.
func (o outline) openingAt(offset int) string {
	i, _ := slices.BinarySearchFunc(o.enclosures, offset+1, func(e enclosure, at int) int { return e.end - at })
	if i < len(o.enclosures) && o.enclosures[i].start <= offset {
		return o.enclosures[i].opening
	}
	return ""
}
