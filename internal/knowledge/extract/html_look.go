package extract

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// look is the styling that changes what a text says.
type look uint8

const (
	struck look = 1 << iota
	hidden
	raised
	lowered
	preformatted
)

var (
	classRule  = regexp.MustCompile(`^\s*\.([\w-]+)\s*$`)
	cssComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

// classLooks reads the plain rules for single classes, which is how Google Docs writes all its styling. No class
// hides text, since any other rule could show it again.
func classLooks(root *html.Node) map[string]look {
	// Highlighters draw line numbers beside code, and site generators put a sign after each heading.
	known := map[string]look{"lineno": struck, "linenos": struck, "headerlink": struck}
	looks := map[string]look{}
	for node := range root.Descendants() {
		if node.DataAtom != atom.Style || node.FirstChild == nil || valueOf(node, "media") != "" {
			continue
		}
		depth := 0
		for rule := range strings.SplitSeq(cssComment.ReplaceAllString(node.FirstChild.Data, ""), "}") {
			selectors, declarations, _ := strings.Cut(rule, "{")
			depth = max(depth+strings.Count(rule, "{")-1, 0)
			if depth > 0 { // inside @media or the like
				continue
			}
			l, decorates := styleLook(declarations)&^hidden, strings.Contains(declarations, "text-decoration")
			for selector := range strings.SplitSeq(selectors, ",") {
				if class := classRule.FindStringSubmatch(selector); class != nil && decorates {
					looks[class[1]] = looks[class[1]]&^struck | l
				} else if class != nil && l != 0 {
					looks[class[1]] |= l
				}
			}
		}
	}
	maps.Copy(looks, known)
	return looks
}

func styleLook(declarations string) (l look) {
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		property, value = strings.TrimSpace(property), strings.TrimSpace(value)
		switch {
		case strings.HasPrefix(property, "text-decoration") && strings.Contains(value, "line-through"):
			l |= struck
		case property == "display" && strings.HasPrefix(value, "none"):
			l |= hidden
		case property == "display":
			l &^= hidden
		case property == "vertical-align" && value == "super":
			l |= raised
		case property == "vertical-align" && value == "sub":
			l |= lowered
		case property == "white-space" && (value == "pre" || value == "pre-wrap"):
			l |= preformatted
		}
	}
	return l
}

func (r *htmlReader) lookOf(node *html.Node) (l look) {
	switch node.Data {
	case "s", "strike", "del":
		l = struck
	case "sup":
		l = raised
	case "sub":
		l = lowered
	case "pre", "textarea", "xmp", "ac:plain-text-body":
		l = preformatted
	}
	for _, attribute := range node.Attr {
		switch attribute.Key {
		case "style":
			l |= styleLook(attribute.Val)
		case "hidden":
			l |= hidden
		case "class":
			for class := range strings.FieldsSeq(attribute.Val) {
				l |= r.classes[class]
			}
		}
	}
	return l
}

func attribute(node *html.Node, name string) (value string, present bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func valueOf(node *html.Node, name string) string {
	value, _ := attribute(node, name)
	return value
}

func numberOf(node *html.Node, name string, otherwise int) int {
	if n, err := strconv.Atoi(strings.TrimSpace(valueOf(node, name))); err == nil {
		return n
	}
	return otherwise
}
