package prose

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// drawnTag is the HTML that is drawn, without its attributes. Any other is shown as it was typed, since in a runbook
// <pod-name> is more often a placeholder than a tag.
var drawnTag = regexp.MustCompile(`(?i)<(/?)(details|summary|br|kbd|sub|sup|b|strong|code|del|s)(?: ` +
	`open(?:="\w*")?)? ?/?>` +
	`|<a (?:name|id)="([^"<>]+)" ?/?>(?:</a>)?`)

func (d *drawing) html(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.RawHTML:
		// The end of an anchor is a node of its own.
		if d.inAnchor && string(node.Segments.Value(d.source)) == "</a>" {
			d.inAnchor = false
			break
		}
		d.tags(w, node.Segments.Sliced(0, node.Segments.Len()))
	case *ast.HTMLBlock:
		lines := slices.Clone(node.Lines().Sliced(0, node.Lines().Len()))
		if node.HasClosure() {
			lines = append(lines, node.ClosureLine)
		}
		if first := drawnTag.FindIndex(bytes.TrimSpace(lines[0].Value(d.source))); first != nil && first[0] == 0 {
			d.tags(w, lines)
			break
		}
		put(w, `<p class="whitespace-pre-wrap">`)
		d.tags(w, lines)
		put(w, "</p>")
	}
	return ast.WalkSkipChildren, nil
}

func (d *drawing) tags(w util.BufWriter, lines []text.Segment) {
	for _, line := range lines {
		done := line.Start
		for _, at := range drawnTag.FindAllSubmatchIndex(d.source[line.Start:line.Stop], -1) {
			start, stop := line.Start+at[0], line.Start+at[1]
			if drawn := d.tag(d.source[start:stop]); drawn != "" {
				d.write(w, text.NewSegment(done, start), true)
				put(w, drawn)
				done = stop
			}
		}
		d.write(w, text.NewSegment(done, line.Stop), true)
	}
}

// tag is the safe form of a tag, or empty if it should be shown as typed after all.
func (d *drawing) tag(typed []byte) string {
	parts := drawnTag.FindStringSubmatch(string(typed))
	slash, name, anchor := parts[1], strings.ToLower(parts[2]), parts[3]
	switch {
	case anchor != "":
		d.inAnchor = true
		return `<span id="` + sectionID(anchor) + `"></span>`
	case name == "details" && slash == "":
		d.details++
		return "<details open>" // so that what was searched for is in view
	case name == "details":
		d.details = max(d.details-1, 0)
	case name != "br" && !d.closes(name):
		return ""
	}
	return "<" + slash + name + ">"
}

// closes tells a tag from a placeholder such as <code>, which nothing closes.
func (d *drawing) closes(name string) bool {
	if _, looked := d.closed[name]; !looked {
		d.closed[name] = bytes.Contains(d.source, []byte("</"+name+">"))
	}
	return d.closed[name]
}
