package recording

import (
	"context"
	"iter"
	"strings"
	"time"
)

// TranscriptPage is how many lines are given at a time.
const TranscriptPage = 1000

// Line is one of a transcript.
type Line struct {
	Number int           // from 0
	At     time.Duration // when it was finished
	Text   string
	Typed  bool
	// FullScreen stands for a program such as vim or top, which has to be watched on the screen.
	FullScreen bool
}

// Transcript gives the lines from a number on, and reports whether more follow.
func (t *Reader) Transcript(ctx context.Context, from int) (lines []Line, more bool, err error) {
	return t.linesWhere(ctx, TranscriptPage, func(line Line) bool { return line.Number >= from })
}

func (t *Reader) linesWhere(ctx context.Context, most int, wanted func(Line) bool) (lines []Line, more bool, _ error) {
	for line, err := range t.lines(ctx) {
		switch {
		case err != nil:
			return nil, false, err
		case !wanted(line):
		case len(lines) == most:
			return lines, true, nil
		default:
			lines = append(lines, line)
		}
	}
	return lines, false, nil
}

// typedKeys shows the keys that a terminal acts on.
var typedKeys = strings.NewReplacer("\r", "\n", "\x7f", "⌫", "\x03", "^C\n", "\x04", "^D\n", "\x1b", "^[")

// lines gives the whole transcript.
func (t *Reader) lines(ctx context.Context) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		number, wanted := 0, true
		add := func(line Line) {
			line.Number = number
			number++
			wanted = wanted && yield(line, nil)
		}
		shown, typed := &lineTerminal{add: add, width: maxLine}, &lineTerminal{add: add, width: maxLine, typed: true}
		if t.Terminal {
			shown.width = defaultSize.columns
		}
		for s, err := range t.steps(ctx) {
			switch {
			case !wanted:
				return
			case err != nil:
				yield(Line{}, err)
				return
			case s.shows():
				shown.write(s.at, s.data)
			case s.kind == Typed:
				typed.write(s.at, []byte(typedKeys.Replace(string(s.data))))
			case s.kind == Sized && t.Terminal:
				shown.resize(askedSize(s.data).columns)
			}
		}
		typed.restart()
		shown.restart()
	}
}
