package termtext

import (
	"regexp"
	"unicode/utf8"
)

// maxSequence is far above the length of any sequence that draws.
const maxSequence = 128

// drawing matches the sequences that only draw: they move the cursor, erase, scroll, colour or switch screens. None
// makes a terminal answer, and no number in them is large enough to keep an emulator busy.
var drawing = regexp.MustCompile(`^\x1b([78DEMc]|[()][0AB]|\[(\d{0,3}[;:])*\d{0,3}[@A-MPSTXZ` + "`" +
	`abdefmrsu]|\[4[hl]|\[\?((1|6|7|12|25|47|1047|1048|1049);?)+[hl])$`)

// Cleaner cuts a stream into whole characters and sequences, and leaves out all that does more than draw: titles,
// clipboard writes, links and questions to the terminal. What it gives is valid UTF-8.
type Cleaner struct {
	position Position
	unit     []byte // the character or sequence under way
}

// Clean calls each for every unit that p completes. The unit is only lent.
func (c *Cleaner) Clean(p []byte, each func(unit []byte)) {
	for i, b := range p {
		if c.position.owed > 0 && b&0xc0 != 0x80 {
			each([]byte(string(utf8.RuneError)))
			c.unit = c.unit[:0]
		} else if b == esc {
			c.unit = c.unit[:0]
		}
		if len(c.unit) < maxSequence {
			c.unit = append(c.unit, b)
		}
		c.position.Pass(p[i : i+1])
		if !c.position.AtRest() {
			continue
		}
		switch r, size := utf8.DecodeRune(c.unit); {
		case r == esc:
			if drawing.Match(c.unit) {
				each(c.unit)
			}
		case size != len(c.unit) || r == utf8.RuneError:
			each([]byte(string(utf8.RuneError)))
		case r >= ' ' && (r < 0x7f || r > 0x9f), r == '\b', r == '\t', r == '\n', r == '\r':
			each(c.unit)
		}
		c.unit = c.unit[:0]
	}
}

// Append is Clean for a caller that wants the units together.
func (c *Cleaner) Append(to, p []byte) []byte {
	c.Clean(p, func(unit []byte) { to = append(to, unit...) })
	return to
}
