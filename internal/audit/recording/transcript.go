package recording

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/curfew/curfew/internal/platform/termtext"
)

// TranscriptPage is how many lines are given at a time.
const TranscriptPage = 1000

const maxLine = 500 // characters, after which a line goes on in the next

// Line is one of a transcript.
type Line struct {
	At    time.Duration // when it was finished
	Text  string
	Typed bool
	// FullScreen stands for a program such as vim or top, which has to be watched on the screen.
	FullScreen bool
}

// Transcript gives the lines from a number on, and reports whether more follow.
func (t *Tape) Transcript(ctx context.Context, from int) (lines []Line, more bool, err error) {
	number := 0
	add := func(line Line) {
		if number++; number > from {
			lines = append(lines, line)
		}
	}
	shown, typed := liner{add: add}, liner{add: add, typed: true}
	for s, err := range t.steps(ctx) {
		if err != nil || len(lines) > TranscriptPage {
			return lines[:min(len(lines), TranscriptPage)], true, err
		}
		if s.shows() {
			shown.read(s)
		} else if s.kind == Typed {
			typed.read(s)
		}
	}
	typed.finish()
	shown.finish()
	return lines[:min(len(lines), TranscriptPage)], len(lines) > TranscriptPage, nil
}

// liner makes lines of one way of a shell. It follows a prompt's editing, but nothing erases a line that has ended.
type liner struct {
	add     func(Line)
	typed   bool
	cleaner termtext.Cleaner
	line    []rune
	column  int
	at      time.Duration
}

func (l *liner) read(s step) {
	if l.at = s.at; l.typed {
		s.data = []byte(typedKeys.Replace(string(s.data)))
	}
	l.cleaner.Clean(s.data, func(unit []byte) {
		switch r, _ := utf8.DecodeRune(unit); {
		case r == '\x1b':
			l.sequence(string(unit[1:]))
		case r == '\n':
			l.finish()
		case r == '\r':
			l.column = 0
		case r == '\b':
			l.column = max(l.column-1, 0)
		case l.column < len(l.line):
			l.line[l.column] = r
			l.column++
		default:
			if l.line, l.column = append(l.line, r), len(l.line)+1; l.column == maxLine {
				l.finish()
			}
		}
	})
}

// typedKeys shows the keys that a terminal acts on.
var typedKeys = strings.NewReplacer("\r", "\n", "\x7f", "⌫", "\x03", "^C\n", "\x04", "^D\n", "\x1b", "^[")

func (l *liner) sequence(sequence string) {
	switch final := sequence[len(sequence)-1]; {
	case sequence == "[K" || sequence == "[0K":
		l.line = l.line[:min(l.column, len(l.line))]
	case sequence == "[?1049h" || sequence == "[?1047h" || sequence == "[?47h":
		l.finish()
		l.add(Line{At: l.at, FullScreen: true})
	case final == 'H' || final == 'f' || final == 'd': // what is drawn elsewhere starts a line of its own
		l.finish()
	}
}

func (l *liner) finish() {
	if text := strings.TrimRight(string(l.line), " "); text != "" {
		l.add(Line{At: l.at, Text: text, Typed: l.typed})
	}
	l.line, l.column = l.line[:0], 0
}
