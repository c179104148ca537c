package pages

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/index"
)

func documentTitle(d knowledge.Document) string { return cmp.Or(d.Title, path.Base(d.Path)) }

func resultTitle(r knowledge.Result) string {
	return cmp.Or(strings.ReplaceAll(r.Place.Heading, " > ", " › "), path.Base(r.SourceFile))
}

func isHeading(at extract.Location, line string) bool {
	return at.Heading != "" && slices.Contains(strings.Split(at.Heading, " > "), strings.Trim(line, "# "))
}

// markup is the Markdown that is noise in an excerpt: fences, backticks, bold, and all of a link but its words.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("```\\w*|`|\\*\\*|!?\\[([^\\]]*)\\]\\([^)\\s]*\\)")
})

// excerpt is a few lines of a passage, from just before its first match, without the headings in the result's title.
func excerpt(r knowledge.Result, query string) string {
	const most = 6
	if format, _ := extract.FormatOf(r.SourceFile); format == extract.Markdown {
		r.Text = markup().ReplaceAllString(r.Text, "$1")
	}
	lines := slices.DeleteFunc(strings.Split(r.Text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || isHeading(r.Place, line)
	})
	first := slices.IndexFunc(lines, func(line string) bool {
		return slices.ContainsFunc(index.Highlight(line, query), func(f index.Fragment) bool { return f.Match })
	})
	from := max(0, min(first-1, len(lines)-most))
	to := min(from+most, len(lines))
	text := strings.Join(lines[from:to], "\n")
	if from > 0 {
		text = "… " + text
	}
	if to < len(lines) {
		text += " …"
	}
	return text
}
