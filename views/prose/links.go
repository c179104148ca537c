package prose

import (
	"net/url"
	"path"
	"strconv"

	"github.com/yuin/goldmark/ast"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// sectionID has a prefix, so that no heading can take the id of a part of the page around it.
func sectionID(anchor string) string { return "section-" + extract.Anchor(anchor) }

// connect gives each heading the anchor that GitHub would, and points each link at its place in Curfew.
func connect(root ast.Node, source []byte, name string, link func(string) string) {
	headings := map[string]int{}
	var links []*ast.Link
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+1, 6) // the page has the h1
			id := sectionID(extract.PlainHeading(heading.Lines().Value(source)))
			headings[id]++
			if headings[id] > 1 {
				id += "-" + strconv.Itoa(headings[id]-1)
				headings[id]++
			}
			heading.SetAttributeString("id", []byte(id))
		}
		if anchor, ok := node.(*ast.Link); ok && entering {
			links = append(links, anchor)
		}
		return ast.WalkContinue, nil
	})
	for _, anchor := range links {
		anchor.Destination = []byte(resolve(string(anchor.Destination), name, link, headings))
	}
}

// resolve keeps links to the web, points relative ones at their documents, and disarms the rest.
func resolve(destination, name string, link func(string) string, headings map[string]int) string {
	target, err := url.Parse(destination)
	switch {
	case err == nil && (target.Scheme == "https" || target.Scheme == "http" || target.Scheme == "mailto"):
		return destination
	case err != nil || target.Scheme != "" || target.Host != "" || target.Path+target.Fragment == "":
		return "#"
	case target.Path == "" && headings[sectionID(target.Fragment)] > 0:
		return "#" + sectionID(target.Fragment)
	case target.Path != "":
		name = path.Join(path.Dir(name), target.Path)
	}
	if target.Fragment == "" {
		return link(name)
	}
	// The section may be on any page of a long document, so the server is told of it too.
	return link(name) + "&section=" + url.QueryEscape(target.Fragment) + "#" + sectionID(target.Fragment)
}
