package recording

import (
	"bytes"
	"context"
	"image/color"
	"slices"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"github.com/curfew/curfew/internal/platform/termtext"
)

const (
	// replayed is how much output before a moment is emulated. Any screen is drawn afresh well within that.
	replayed = 512 << 10
	// frameGap is the least time between two screens of a playback.
	frameGap   = 80 * time.Millisecond
	replayTime = 5 * time.Second
)

// Screen is what a terminal showed at a moment.
type Screen struct {
	At   time.Duration
	Rows [][]Run
}

// Run is some text in one style.
type Run struct {
	Text string
	Style
}

// Style is as much of one as pages draw.
type Style struct {
	Colour        int // 1 to 7 for red to white, or 0
	Bold, Inverse bool
}

// Screens gives the screen at a moment and up to count more, as it changes from then on. It reports whether the
// recording goes on after the last.
func (t *Reader) Screens(ctx context.Context, at time.Duration, count int) (screens []Screen, more bool, err error) {
	first, err := t.firstSize(ctx)
	if err != nil {
		return nil, false, err
	}
	p := player{piped: !t.Terminal, size: first, deadline: time.Now().Add(replayTime)}
	for s, err := range t.steps(ctx) {
		if err != nil {
			return nil, false, err
		} else if s.kind == Typed {
			continue
		}
		if s.at > at && (len(screens) == 0 || s.at > screens[len(screens)-1].At+frameGap) {
			screens = append(screens, p.screen(at))
			if len(screens) > count || time.Now().After(p.deadline) {
				return screens, true, nil
			}
		}
		at = max(at, s.at)
		p.queue(s)
	}
	return append(screens, p.screen(at)), false, nil
}

// player emulates steps only when a screen is asked for, and then only the last of them.
type player struct {
	piped    bool // so nothing has added a carriage return to each line
	size     size
	deadline time.Time
	terminal *vt.Emulator
	cleaner  termtext.Cleaner
	waiting  []step
	bytes    int
}

func (p *player) queue(s step) {
	p.waiting, p.bytes = append(p.waiting, s), p.bytes+len(s.data)
	for ; p.bytes > replayed && len(p.waiting) > 1; p.waiting = p.waiting[1:] {
		p.bytes -= len(p.waiting[0].data)
		if p.waiting[0].kind == Sized {
			p.size = readSize(p.waiting[0].data)
		}
		p.terminal = nil
	}
}

func (p *player) screen(at time.Duration) Screen {
	if p.terminal == nil {
		// Nothing need read its answers, since the cleaner lets no question through.
		p.terminal = vt.NewEmulator(p.size.columns, p.size.rows)
		p.terminal.SetScrollbackSize(1)
	}
	for _, s := range p.waiting {
		if s.kind == Sized {
			p.size = readSize(s.data)
			p.terminal.Resize(p.size.columns, p.size.rows)
			continue
		} else if p.piped {
			s.data = bytes.ReplaceAll(s.data, []byte("\n"), []byte("\r\n"))
		}
		for part := range slices.Chunk(s.data, 1024) {
			if time.Now().Before(p.deadline) {
				_, _ = p.terminal.Write(p.cleaner.Append(nil, part)) // it fails only once closed
			}
		}
	}
	p.waiting, p.bytes = nil, 0
	screen := Screen{At: at, Rows: make([][]Run, p.size.rows)}
	for y := range screen.Rows {
		screen.Rows[y] = p.row(y)
	}
	return screen
}

func (p *player) row(y int) (runs []Run) {
	for x := range p.size.columns {
		cell := p.terminal.CellAt(x, y)
		if cell == nil || cell.Width == 0 {
			continue
		}
		style := Style{
			colourOf(cell.Style.Fg), cell.Style.Attrs&uv.AttrBold != 0,
			cell.Style.Attrs&uv.AttrReverse != 0 || cell.Style.Bg != nil,
		}
		if last := len(runs) - 1; last >= 0 && runs[last].Style == style {
			runs[last].Text += cell.Content
		} else {
			runs = append(runs, Run{cell.Content, style})
		}
	}
	if last := len(runs) - 1; last >= 0 && !runs[last].Inverse {
		runs[last].Text = strings.TrimRight(runs[last].Text, " ")
	}
	return runs
}

// colourOf never gives black or a hidden colour, so no text can be made unreadable.
func colourOf(c color.Color) int {
	if c == nil {
		return 0
	}
	return int(ansi.Convert16(c)) % 8
}
