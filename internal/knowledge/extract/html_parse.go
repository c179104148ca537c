package extract

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Confluence stores pages as XML, two forms of which mean something else to an HTML parser.
var (
	cdata      = regexp.MustCompile(`(?s)<!\[CDATA\[(.*?)\]\]>`)
	selfClosed = regexp.MustCompile(`<((?:ac|ri):[\w-]+|time)(\s[^<>]*)?/>`)
)

// The parser copies each formatting element that was left open into every later paragraph, by which a file of under
// a megabyte can take ten gigabytes. So they are parsed under other names, and end with the element around them.
const (
	disguise  = "\uFDD0"
	endOfLink = "</a" + disguise + ">"
)

var (
	formatting = regexp.MustCompile(`(?i)(</?(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u))([\s/>])`)
	// A link still ends where the next one begins.
	endLinks   = strings.NewReplacer("<a"+disguise, endOfLink+"<a"+disguise, "<A"+disguise, endOfLink+"<A"+disguise)
	undisguise = strings.NewReplacer(endOfLink+"<a", "<a", endOfLink+"<A", "<A", disguise, "")
)

func parseHTML(source string, stopped func() error) (*html.Node, error) {
	if len(source) > MaxHTMLBytes {
		source = withoutEmbeddedFiles(source)
	}
	if len(source) > MaxHTMLBytes || strings.Count(source, "<") > MaxTags {
		return nil, ErrLargeHTML
	}
	if strings.Contains(source, "<![CDATA[") || strings.Contains(source, "<ac:") {
		source = cdata.ReplaceAllStringFunc(source, func(section string) string {
			return html.EscapeString(section[len("<![CDATA[") : len(section)-len("]]>")])
		})
		source = selfClosed.ReplaceAllString(source, "<$1$2></$1>")
	}
	source = endLinks.Replace(formatting.ReplaceAllString(source, "${1}"+disguise+"${2}"))
	root, err := html.Parse(stoppable{strings.NewReader(source), stopped})
	if err != nil {
		return nil, ErrBroken
	}
	for node := range root.Descendants() {
		node.Data = undisguised(node.Data)
		for i := range node.Attr {
			node.Attr[i].Val = undisguised(node.Attr[i].Val)
		}
	}
	return root, nil
}

// embeddedFile begins the address of a picture or a font that is the file itself.
var embeddedFile = regexp.MustCompile(`data:(?:image|font)/[\w.+-]+;base64,`)

// withoutEmbeddedFiles cuts out the bytes of pictures and fonts, which are most of any ordinary page that is large.
func withoutEmbeddedFiles(source string) string {
	const base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	pieces := embeddedFile.Split(source, MaxTags)
	for i := 1; i < len(pieces); i++ {
		pieces[i] = strings.TrimLeft(pieces[i], base64)
	}
	return strings.Join(pieces, "data:")
}

// undisguised spares the copy that a Replacer makes of any text.
func undisguised(text string) string {
	if strings.Contains(text, disguise) {
		return undisguise.Replace(text)
	}
	return text
}
