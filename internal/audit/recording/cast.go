package recording

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/curfew/curfew/internal/platform/termtext"
)

// size is a terminal's.
type size struct{ columns, rows int }

var defaultSize = size{80, 24}

// askedSize is the default for a client that knows no size, as it is to a shell.
func askedSize(data []byte) (s size) {
	_, _ = fmt.Sscanf(string(data), "%dx%d", &s.columns, &s.rows) // the gateway wrote it
	if s.columns < 2 || s.rows < 2 {
		return defaultSize
	}
	return s
}

// readSize keeps within what is drawn.
func readSize(data []byte) size {
	asked := askedSize(data)
	return size{min(asked.columns, 400), min(asked.rows, 150)}
}

// firstSize is the size that the client gave as the shell opened.
func (t *Reader) firstSize(ctx context.Context) (size, error) {
	for s, err := range t.steps(ctx) {
		if err != nil || s.at > 2*time.Second {
			return defaultSize, err
		} else if s.kind == Sized {
			return readSize(s.data), nil
		}
	}
	return defaultSize, nil
}

// WriteCast writes the recording as asciicast v2. Unless raw is set, it leaves out of the output all that does
// more than draw, so that playing it cannot drive the player's terminal.
func (t *Reader) WriteCast(ctx context.Context, w io.Writer, raw bool) error {
	first, err := t.firstSize(ctx)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"version": 2, "width": %d, "height": %d, "timestamp": %d}`+"\n",
		first.columns, first.rows, t.StartedAt.Unix())
	var cleaners [2]termtext.Cleaner
	unfinished := map[Kind][]byte{} // a character may be split between two steps
	for s, err := range t.steps(ctx) {
		if err != nil {
			return err
		}
		switch {
		case s.kind == Errors && !raw:
			s.data = cleaners[1].Append(nil, s.data)
		case s.kind == Shown && !raw:
			s.data = cleaners[0].Append(nil, s.data)
		default:
			s.data, unfinished[s.kind] = wholeCharacters(append(unfinished[s.kind], s.data...))
		}
		if s.shows() && !t.Terminal && !raw { // a player's terminal is in raw mode, and adds no carriage return
			s.data = bytes.ReplaceAll(s.data, []byte("\n"), []byte("\r\n"))
		}
		if s.kind == Errors {
			s.kind = Shown
		}
		text, _ := json.Marshal(string(s.data)) // a string always encodes, with what is not UTF-8 replaced
		if len(s.data) > 0 {
			if _, err := fmt.Fprintf(out, "[%.3f, \"%c\", %s]\n", s.at.Seconds(), s.kind, text); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func wholeCharacters(p []byte) (whole, rest []byte) {
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax+1); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return p[:i], bytes.Clone(p[i:])
		}
	}
	return p, nil
}
