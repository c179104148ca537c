package recording

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/curfew/curfew/internal/platform/termtext"
)

const (
	maxLine  = 4096 // columns, after which a line goes on in the next
	keptRows = 150  // that the cursor can go back up to
	tabStop  = 8
)

// lineTerminal emulates as much of a terminal as a shell's line editor uses, and gives each line as it stood when it
// ended. The emulator that draws screens cannot: it does not know which rows are one line, and forgets what is erased.
// Here a line that is changed after it has ended is given a second time, so no program can take back what was shown.
type lineTerminal struct {
	add     func(Line)
	typed   bool
	cleaner termtext.Cleaner
	at      time.Duration

	width     int
	rows      []terminalRow
	x, y      int // x is the width while a wrap is pending
	inserting bool
	returns   int // carriage returns in a row
}

type terminalRow struct {
	cells   []string // "" for the second half of a wide character
	wrapsAt int      // the width at which its text ran on into the next row, or 0
	changed bool     // since its line was last given
}

func (r *terminalRow) continues() bool { return r.wrapsAt > 0 && len(r.cells) >= r.wrapsAt }

func (r *terminalRow) pad(length int) {
	for len(r.cells) < length {
		r.cells = append(r.cells, " ")
	}
}

func (t *lineTerminal) row() *terminalRow {
	for len(t.rows) <= t.y {
		t.rows = append(t.rows, terminalRow{})
	}
	return &t.rows[t.y]
}

func (t *lineTerminal) resize(columns int) {
	t.width = min(columns, maxLine)
	t.x = min(t.x, t.width)
}

func (t *lineTerminal) write(at time.Duration, data []byte) {
	t.at = at
	t.cleaner.Clean(data, func(unit []byte) {
		returns := t.returns
		t.returns = 0
		switch unit[0] {
		case '\x1b':
			t.sequence(unit[1:])
		case '\n':
			t.lineFeed(returns)
		case '\r':
			t.x, t.returns = 0, returns+1
		case '\b':
			t.moveTo(min(t.x, t.width-1) - 1)
		case '\t':
			t.moveTo((t.x/tabStop + 1) * tabStop)
		default:
			t.print(string(unit))
		}
	})
}

func (t *lineTerminal) moveTo(column int) { t.x = min(max(column, 0), t.width-1) }

func (t *lineTerminal) print(character string) {
	columns := 1
	if len(character) > 1 {
		columns = ansi.StringWidth(character)
	}
	if columns == 0 {
		const longestCluster = 32 // bytes
		if cells := t.row().cells; t.x > 0 && t.x <= len(cells) && len(cells[t.x-1]) < longestCluster {
			cells[t.x-1] += character
		}
		return
	}
	if t.x+columns > t.width {
		t.wrap(t.x)
	}
	if t.inserting {
		t.insertBlanks(columns)
	}
	row := t.row()
	row.pad(t.x + columns)
	clear(row.cells[t.x : t.x+columns])
	row.cells[t.x], row.changed = character, true
	t.x += columns
}

// wrap goes on in the next row, as part of the same line unless that has grown too long.
func (t *lineTerminal) wrap(column int) {
	row := t.row()
	row.pad(column)
	row.cells, row.wrapsAt = row.cells[:column], column
	if rows := t.y + 1 - t.lineStart(); rows*t.width >= maxLine || rows >= keptRows {
		t.restart()
		return
	}
	t.x = 0
	t.down(1)
}

func (t *lineTerminal) lineStart() int {
	start := t.y
	for start > 0 && t.rows[start-1].continues() {
		start--
	}
	return start
}

// lineFeed ends a line, unless an editor is only moving down within one that has, or just had, several rows.
func (t *lineTerminal) lineFeed(returns int) {
	row := t.row()
	switch {
	// BusyBox wraps by itself, with a second return
	case returns == 2 && len(row.cells) == t.width && t.y == len(t.rows)-1:
		t.wrap(t.width)
		return
	case row.continues():
	case t.y+1 < len(t.rows) && t.rows[t.y+1].changed && len(t.rows[t.y+1].cells) > 0:
	default:
		t.give(t.y + 1)
	}
	t.x = 0
	t.down(1)
}

func (t *lineTerminal) down(rows int) {
	t.y += min(rows, keptRows)
	t.row()
	if old := t.y - keptRows; old > keptRows {
		t.give(old)
		t.rows, t.y = slices.Delete(t.rows, 0, old), keptRows
	}
}

// give adds the lines that have changed, among the rows before end.
func (t *lineTerminal) give(end int) {
	for first := 0; first < end; first++ {
		last, changed := first, t.rows[first].changed
		for ; last+1 < len(t.rows) && t.rows[last].continues(); last++ {
			changed = changed || t.rows[last+1].changed
		}
		if changed {
			t.giveLine(t.rows[first : last+1])
		}
		first = last
	}
}

func (t *lineTerminal) giveLine(rows []terminalRow) {
	var text strings.Builder
	for i := range rows {
		rows[i].changed = false
		for _, cell := range rows[i].cells {
			text.WriteString(cell)
		}
	}
	if line := strings.TrimRight(text.String(), " "); line != "" {
		t.add(Line{At: t.at, Text: line, Typed: t.typed})
	}
}

// restart gives all that is waiting, and goes on with an empty screen.
func (t *lineTerminal) restart() {
	t.give(len(t.rows))
	t.rows, t.x, t.y = t.rows[:0], 0, 0
}

// sequence takes what follows the ESC of one that the cleaner has let through.
func (t *lineTerminal) sequence(sequence []byte) {
	final := sequence[len(sequence)-1]
	switch string(sequence) {
	case "[?1049h", "[?1047h", "[?47h":
		t.restart()
		t.add(Line{At: t.at, FullScreen: true})
	case "[?1049l", "[?1047l", "[?47l", "c":
		t.restart()
	case "[4h", "[4l":
		t.inserting = final == 'h'
	case "M":
		t.control('A', 1)
	default:
		if parameters, isControl := bytes.CutPrefix(sequence[:len(sequence)-1], []byte("[")); isControl {
			number, _ := strconv.Atoi(string(parameters)) // none is 0
			t.control(final, number)
		}
	}
}

// control acts on a control sequence (ECMA-48) with its number.
func (t *lineTerminal) control(final byte, number int) {
	count, row := max(number, 1), t.row()
	switch final {
	case 'A':
		t.y = max(t.y-count, 0)
		t.moveTo(t.x)
	case 'B':
		t.down(count)
		t.moveTo(t.x)
	case 'C':
		t.moveTo(t.x + count)
	case 'D':
		t.moveTo(min(t.x, t.width-1) - count)
	case 'G', '`':
		t.moveTo(count - 1)
	case 'H', 'f', 'd', 'E', 'F': // what is drawn elsewhere starts a line of its own
		t.restart()
	case '@':
		t.insertBlanks(count)
	case 'P':
		length := len(row.cells)
		row.cells, row.changed = slices.Delete(row.cells, min(t.x, length), min(t.x+count, length)), true
		row.pad(min(length, row.wrapsAt))
	case 'X':
		t.blank(t.x, t.x+count)
	case 'K':
		t.eraseInRow(number)
	case 'J':
		t.eraseInScreen(number)
	}
}

func (t *lineTerminal) insertBlanks(count int) {
	if row := t.row(); t.x < len(row.cells) {
		row.cells = slices.Insert(row.cells, t.x, slices.Repeat([]string{" "}, count)...)
		row.cells, row.changed = row.cells[:min(len(row.cells), t.width)], true
	}
}

func (t *lineTerminal) blank(from, to int) {
	row := t.row()
	for x := from; x < min(to, len(row.cells)); x++ {
		row.cells[x], row.changed = " ", true
	}
}

func (t *lineTerminal) eraseInRow(part int) {
	row := t.row()
	switch {
	case part == 1:
		t.blank(0, t.x+1)
	case part == 2:
		row.cells = row.cells[:0]
	case t.x < len(row.cells):
		row.cells, row.changed = row.cells[:t.x], true
	}
}

func (t *lineTerminal) eraseInScreen(part int) {
	if part != 0 {
		t.restart()
		return
	}
	t.eraseInRow(0)
	t.rows = t.rows[:t.y+1]
	if t.x == 0 && t.y > 0 { // zsh pads unfinished output until it wraps, and then begins its prompt like this
		t.rows[t.y-1].wrapsAt = 0
	}
}
