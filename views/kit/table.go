package kit

import (
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/a-h/templ"
)

var rowOrCell = regexp.MustCompile(`<t[rd]\b`)

// withHeadings gives each cell but the first its column's heading, which the style sheet shows on a phone, where rows
// are stacked. Text in the rows is already escaped, so only real tags match.
func withHeadings(labels []string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var rows strings.Builder
		children := templ.GetChildren(ctx)
		if err := children.Render(templ.ClearChildren(ctx), &rows); err != nil {
			return err
		}
		headings, column := make([]string, len(labels)), 0
		for i, label := range labels {
			if label != "" {
				headings[i] = ` data-heading="` + templ.EscapeString(T(ctx, label)) + `"`
			}
		}
		_, err := io.WriteString(w, rowOrCell.ReplaceAllStringFunc(rows.String(), func(tag string) string {
			column++
			if tag == "<tr" {
				column = -1
			}
			if column <= 0 || column >= len(labels) {
				return tag
			}
			return tag + headings[column]
		}))
		return err
	})
}
