package mcp

import (
	"cmp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/platform/input"
)

const (
	// maxText is in bytes. It keeps an answer under the size at which clients cut it without a word.
	maxText = 48_000
	maxLine = 32_000
	maxCell = 1000
)

func plain(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// table lines up rows as kubectl does, and gives its lines.
func table(columns []string, rows [][]string) []string {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{columns}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(input.Clip(cell, maxCell), "-")
		}
		_, _ = aligned.Write([]byte(strings.Join(cells, "\t") + "\n")) // to memory
	}
	_ = aligned.Flush()
	return splitLines(text.String())
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// fit gives as many of the first lines as an answer has room for, each cut to maxLine with a note.
func fit(lines []string) (kept []string) {
	room := maxText
	for _, line := range lines {
		if len(line) > maxLine {
			line = strings.ToValidUTF8(line[:maxLine], "") + " [the rest of this line is cut]\n"
		}
		room -= len(line)
		if room < 0 {
			break
		}
		kept = append(kept, line)
	}
	return kept
}

// bounded is the lines that fit, and advice if some did not.
func bounded(lines []string, advice string) string {
	kept := fit(lines)
	if len(kept) < len(lines) {
		kept = append(kept, "[Cut: the answer is too long. "+advice+"]\n")
	}
	return strings.Join(kept, "")
}
