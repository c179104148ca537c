// Package termtext reads what programs write to terminals.
package termtext

// Position follows output as a terminal reads it (ECMA-48, in UTF-8), just far enough to know where one
// character or escape sequence ends.
type Position struct {
	state   textState
	owed    int // bytes that the present character still lacks
	MidLine bool
}

type textState int

const (
	ground       textState = iota
	escape                 // after ESC
	intermediate           // as in ESC ( B
	controlSequence
	command       // OSC, which BEL ends as well as ESC \
	controlString // DCS, SOS, PM, APC
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
)

// AtRest reports that no character or sequence is under way.
func (t *Position) AtRest() bool { return t.state == ground && t.owed == 0 }

// Pass moves on over p.
func (t *Position) Pass(p []byte) {
	for _, b := range p {
		switch {
		case b == esc:
			t.state, t.owed, t.MidLine = escape, 0, true // the sequence may move the cursor
		case b == can || b == sub:
			t.state, t.owed = ground, 0
		case t.state == ground:
			t.print(b)
		default:
			t.state = t.state.after(b)
		}
	}
}

func (t *Position) print(b byte) {
	t.MidLine = b != '\n'
	switch {
	case b&0xc0 == 0x80:
		t.owed = max(t.owed-1, 0)
	case b&0xe0 == 0xc0:
		t.owed = 1
	case b&0xf0 == 0xe0:
		t.owed = 2
	case b&0xf8 == 0xf0:
		t.owed = 3
	default:
		t.owed = 0
	}
}

func (s textState) after(b byte) textState {
	switch {
	case s == command && b == bel:
		return ground
	case s == command || s == controlString || b < 0x20 || b > 0x7e:
		return s
	case s == controlSequence && b < 0x40:
		return s
	case b < 0x30:
		return intermediate
	case s == escape && b == '[':
		return controlSequence
	case s == escape && b == ']':
		return command
	case s == escape && (b == 'P' || b == 'X' || b == '^' || b == '_'):
		return controlString
	}
	return ground
}
