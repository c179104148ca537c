package report

import (
	"context"
	"io"

	"github.com/curfew/curfew/internal/audit/recording"
)

// Cast is a recording as an asciicast file. Raw leaves in what could drive the player's terminal.
func Cast(ctx context.Context, tape *recording.Reader, raw bool) File {
	return File{tape.ID.String() + ".cast", "application/x-asciicast", func(w io.Writer) error {
		return tape.WriteCast(ctx, w, raw)
	}}
}
