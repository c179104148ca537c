package pages

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/prose"
)

func documentTitle(d knowledge.Document) string { return cmp.Or(d.Title, path.Base(d.Path)) }

func resultTitle(r knowledge.Result) string {
	return cmp.Or(strings.ReplaceAll(r.Place.Heading, " > ", " › "), path.Base(r.SourceFile))
}

func isHeading(at extract.Location, line string) bool {
	return at.Heading != "" && slices.Contains(strings.Split(at.Heading, " > "), strings.Trim(line, "# "))
}

// excerpt is a few lines of a passage around its best match, without the headings in the result's title.
func excerpt(r knowledge.Result) string {
	const most = 6
	for r.Opening == "" && r.Text != "" {
		line, rest, _ := strings.Cut(r.Text, "\n")
		if line != "" && !isHeading(r.Place, line) {
			break
		}
		r.Text = rest
	}
	if format, _ := extract.FormatOf(r.SourceFile); format == extract.Markdown {
		r.Text = strings.TrimLeft(prose.Plain(r.Opening, r.Text), "\n")
	} else if format != extract.Text {
		r.Text = strings.ReplaceAll(r.Text, "\n\n", "\n")
	}
	lines := strings.Split(r.Text, "\n")
	best := strings.Count(r.Text[:index.BestMatch(r.Text, r.Query)], "\n")
	from := max(0, min(best-1, len(lines)-most))
	to := min(from+most, len(lines))
	// An ellipsis has a line of its own, so that it is never copied as part of a command.
	text := strings.Join(lines[from:to], "\n")
	if from > 0 {
		text = "…\n" + text
	}
	if to < len(lines) {
		text += "\n…"
	}
	return text
}

// unreadParts words what could not be read of a document.
func unreadParts(ctx context.Context, u extract.Unread) string {
	var parts []string
	say := func(message string, args kit.Args) {
		if args.Count > 0 {
			parts = append(parts, kit.T(ctx, message, args))
		}
	}
	numbers := input.Excerpt(strings.Join(paging.Map(u.Pages, strconv.Itoa), ", "))
	say("knowledge.unit.page", kit.Args{Count: len(u.Pages), Value: numbers})
	say("knowledge.unread.pictures", kit.Args{Count: u.Pictures})
	say("knowledge.unread.objects", kit.Args{Count: u.Objects})
	say("knowledge.unread.comments", kit.Args{Count: u.Comments})
	return strings.Join(parts, "; ")
}
