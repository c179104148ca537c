package extract

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// stretchBytes is how much Markdown is parsed at a time. The parser's tree can be a hundred times its input.
const stretchBytes = 256 << 10

// inlinePicture is the address of a picture that is the picture itself, in a link, a definition or a tag.
var inlinePicture = regexp.MustCompile(`(?:\]\(<?|\]: *<?|src=["'])(data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+)`)

// readMarkdown keeps the text as it is, except that it cuts out the bytes of pictures. No line moves.
func readMarkdown(ctx context.Context, source string) outline {
	o := parseMarkdown(ctx, source)
	if !strings.Contains(source, ";base64,") {
		return o
	}
	var kept strings.Builder
	done, pictures := 0, 0
	for _, found := range inlinePicture.FindAllStringSubmatchIndex(source, -1) {
		line := source[max(done, found[2]-longestOpening):found[2]]
		inSpan := strings.Count(line[strings.LastIndexByte(line, '\n')+1:], "`")%2 == 1
		if !inSpan && !o.enclosureAt(found[2]).isCode {
			kept.WriteString(source[done:found[2]])
			done, pictures = found[3], pictures+1
		}
	}
	o = parseMarkdown(ctx, kept.String()+source[done:])
	o.unread.Pictures = pictures
	return o
}

func parseMarkdown(ctx context.Context, source string) outline {
	matter := readFrontMatter(source)
	o := outline{text: source, unit: Line, title: matter.title, keywords: matter.keywords}
	if strings.TrimSpace(source[matter.end:]) == "" {
		o.blocks = []block{{end: len(source)}}
		return o
	}
	for at := matter.end; at < len(source) && ctx.Err() == nil; {
		at = o.readStretch(at)
	}
	return o
}

// readStretch adds the blocks that begin at or soon after start, and returns where the next stretch begins.
func (o *outline) readStretch(start int) (next int) {
	end := min(start+stretchBytes, len(o.text))
	line, _, _ := strings.Cut(o.text[end:], "\n")
	end = min(end+len(line)+1, len(o.text))
	opening := o.enclosureAt(start).opening
	source, shift := []byte(opening+o.text[start:end]), start-len(opening)

	// Only the block structure is needed, and inline parsing is where the time goes.
	root := parser.NewParser(parser.WithBlockParsers(BlockParsers()...)).Parse(text.NewReader(source))
	// The last block may go on past the stretch, so it is left for the next one unless it fills most of this one.
	if last := root.LastChild(); end < len(o.text) && last != nil && shift+LineStart(source, last) > (start+end)/2 {
		end = shift + LineStart(source, last)
		root.RemoveChild(root, last)
	}
	current := block{start: start}
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if at := shift + LineStart(source, node); at > current.start {
			current.end = at
			o.blocks = append(o.blocks, current)
			current = block{start: at}
		}
		if heading, ok := node.(*ast.Heading); ok {
			current.level, current.heading = heading.Level, PlainHeading(heading.Lines().Value(source))
		}
	}
	current.end = end
	o.blocks = append(o.blocks, current)
	for _, inside := range enclosuresIn(source, root) {
		inside.start, inside.end = inside.start+shift, inside.end+shift
		o.enclosures = append(o.enclosures, inside)
	}
	return end
}

// LineStart is the offset of the line on which a block of Markdown begins.
func LineStart(source []byte, node ast.Node) int {
	position := node.Pos()
	// An underlined heading is positioned at its underline.
	if node.Kind() == ast.KindHeading && node.Lines().Len() > 0 {
		position = node.Lines().At(0).Start
	}
	return lineStartAt(source, position)
}

var headingParser = sync.OnceValue(goldmark.DefaultParser)

// knownTag is HTML that people put in headings. Anything else in angle brackets is a placeholder, such as <pod>.
var knownTag = regexp.MustCompile(`(?i)^<(!--|/?(a|b|i|em|strong|span|code|img|br|small)[\s/>])`)

// PlainHeading drops emphasis, link targets and tags.
func PlainHeading(markup []byte) string {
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
			if tag, ok := node.(*ast.RawHTML); ok && entering && !knownTag.Match(tag.Segments.Value(source)) {
				plain.Write(tag.Segments.Value(source))
			}
			return ast.WalkContinue, nil
		})
	return oneLine(plain.String())
}

// Anchor is the name by which GitHub, and so most Markdown, links to a heading.
func Anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
