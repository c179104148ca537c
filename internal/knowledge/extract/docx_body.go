package extract

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
)

// docxBody reads the text of one part of a Word document, an element at a time.
type docxBody struct {
	*docxReader
	decoder *xml.Decoder
	open    wordParagraph
	run     runProperties
	span    int // columns of the open cell
	field   wordField

	shifted   string // the sign of the raised or lowered text that is being written, if it is
	shiftedAt int
	afterCode bool // the last paragraph was a line of code
}

type wordParagraph struct {
	paragraphProperties
	style             wordStyle
	hasCode, hasProse bool
}

// wordField is a link that is written as an instruction followed by its words.
type wordField struct {
	instruction string
	start       int
}

var linkInstruction = regexp.MustCompile(`^\s*HYPERLINK\s+"([^"]*)"`)

// children reads up to the end of the open element. At the top, that is io.EOF.
func (b *docxBody) children() error {
	for {
		token, err := b.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = b.element(token)
			if err == nil {
				err = b.overflow()
			}
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (b *docxBody) element(e xml.StartElement) error {
	switch e.Name.Local {
	case "Fallback", "moveFrom", "del", "tcPrChange", "sdtPr": // second copies, tracked changes and settings
		return b.decoder.Skip()
	case "p":
		return b.paragraph()
	case "pPr":
		return b.beginParagraph(e)
	case "r":
		b.run = b.open.style.Run
	case "rPr":
		var own runProperties
		err := b.decoder.DecodeElement(&own, &e)
		b.run = own.over(b.styles.resolve(own.Style.text()).Run).over(b.open.style.Run)
		return err
	case "t":
		var text string
		err := b.decoder.DecodeElement(&text, &e)
		b.say(text)
		return err
	case "tr":
		b.beginRow()
		defer b.endRow()
	case "tc":
		outer := b.span
		b.span = 1
		defer func() { b.endCell(b.span); b.span = outer }()
	case "gridSpan":
		b.span, _ = strconv.Atoi(attributeOf(e, "val"))
	case "altChunk":
		if err := b.chunk(b.partAt(attributeOf(e, "id"))); err != nil {
			return err
		}
	case "hyperlink", "fldSimple", "fldChar", "instrText":
		return b.linkPart(e)
	case "num", "den", "sup", "sub", "rad", "d":
		return b.formulaPart(e.Name.Local)
	default:
		b.sign(e)
	}
	return b.children()
}

// sign reads the elements that stand for a character, a mark or something that has no text.
func (b *docxBody) sign(e xml.StartElement) {
	note := func() string { return "[^" + strings.TrimPrefix(e.Name.Local[:1], "f") + attributeOf(e, "id") + "]" }
	switch e.Name.Local {
	case "tab", "ptab":
		b.say("\t")
	case "br", "cr":
		b.say("\n")
	case "noBreakHyphen":
		b.say("-")
	case "sym":
		// The character means something only in its own font, so a reader is shown that there was one.
		b.say("\uFFFD")
		b.unread.Pictures++
	case "footnoteReference", "endnoteReference":
		b.run.Align = nil
		b.say(note())
	case "footnote", "endnote":
		b.marker = note() + ":"
	case "docPr":
		if description := attributeOf(e, "descr"); description != "" {
			b.say(" " + description + " ")
		}
	case "blip", "imagedata":
		b.unread.Pictures++
	case "chart", "relIds", "OLEObject", "subDoc":
		b.unread.Objects++
	case "commentReference":
		b.unread.Comments++
	}
}

// say writes text unless it is struck out or hidden.
func (b *docxBody) say(text string) {
	if b.run.Strike.on() || b.run.DoubleStrike.on() || b.run.Hidden.on() {
		return
	}
	switch b.run.Align.text() {
	case "superscript":
		b.shiftTo("^")
	case "subscript":
		b.shiftTo("_")
	default:
		b.shiftTo("")
	}
	if strings.TrimSpace(text) != "" {
		isCode := b.run.Fonts.Name != "" && fixedWidthFont.MatchString(b.run.Fonts.Name)
		b.open.hasCode, b.open.hasProse = b.open.hasCode || isCode, b.open.hasProse || !isCode
	}
	b.write(text)
}

// shiftTo marks raised or lowered text once it ends, since Word may cut one exponent into several runs.
func (b *docxBody) shiftTo(sign string) {
	if sign == b.shifted {
		return
	}
	if b.shifted != "" {
		b.shift(b.shiftedAt, b.shifted)
	}
	b.shifted, b.shiftedAt = sign, len(b.pending)
}

// paragraph may be inside another, in a text box.
func (b *docxBody) paragraph() error {
	outer, level := b.open, b.level
	if outer.style.ID != "" || outer.hasCode || outer.hasProse {
		b.shiftTo("")
		b.endParagraph()
	}
	b.open, b.level = wordParagraph{}, 0
	err := b.children()
	b.shiftTo("")
	// A paragraph whose mark was deleted runs on into the next.
	if b.open.Mark.Deleted == nil {
		// Lines of code are paragraphs to Word, and a blank line between them would change a command.
		isCode := b.open.hasCode && !b.open.hasProse && b.level == 0
		b.sameBlock = isCode && b.afterCode
		b.endParagraph()
		b.marker, b.afterCode, b.sameBlock = "", isCode, false
	}
	b.open, b.level = outer, level
	return err
}

func (b *docxBody) beginParagraph(e xml.StartElement) error {
	var own paragraphProperties
	if err := b.decoder.DecodeElement(&own, &e); err != nil {
		return err
	}
	b.open.style = b.styles.resolve(own.Style.text())
	b.open.paragraphProperties = own.over(b.open.style.Paragraph)
	if len(b.rows) == 0 {
		b.level = headingLevel(b.open.style, b.open.Outline)
	}
	if list := b.lists[b.open.List.text()]; list != nil && own.Mark.Deleted == nil {
		depth := levelIndex(b.open.ListLevel.number(0))
		b.marker = list.next(depth)
		if b.marker != "" && b.level == 0 {
			b.marker = indent(depth) + b.marker
		}
	}
	return nil
}

func (b *docxBody) linkPart(e xml.StartElement) error {
	addressIn := func(instruction string) string {
		if found := linkInstruction.FindStringSubmatch(instruction); found != nil {
			return found[1]
		}
		return ""
	}
	start, address := len(b.pending), addressIn(attributeOf(e, "instr"))
	switch cmp.Or(attributeOf(e, "fldCharType"), e.Name.Local) {
	case "instrText":
		var text string
		err := b.decoder.DecodeElement(&text, &e)
		b.field.instruction = clip(b.field.instruction+text, longestAddress)
		return err
	case "begin":
		b.field = wordField{start: start}
	case "end":
		start, address, b.field = b.field.start, addressIn(b.field.instruction), wordField{}
	case "hyperlink":
		address = b.targets[attributeOf(e, "id")]
		if address != "" && attributeOf(e, "anchor") != "" {
			address += "#" + attributeOf(e, "anchor")
		}
	}
	err := b.children()
	if address != "" {
		b.shiftTo("")
		b.link(start, address)
	}
	return err
}

// formulaPart writes an equation on one line.
func (b *docxBody) formulaPart(name string) error {
	start := len(b.pending)
	if name == "d" {
		b.write("(")
		defer b.write(")")
		return b.children()
	}
	err := b.children()
	b.operand(start, map[string]string{"den": "/", "sup": "^", "sub": "_", "rad": "√"}[name])
	return err
}

func attributeOf(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
