package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// setting is an element such as <w:strike w:val="0"/>. It is nil where the file does not have it.
type setting struct {
	Value string `xml:"val,attr"`
}

func (s *setting) text() string {
	if s == nil {
		return ""
	}
	return s.Value
}

func (s *setting) on() bool {
	return s != nil && s.Value != "0" && s.Value != "false" && s.Value != "off"
}

func (s *setting) number(otherwise int) int {
	if n, err := strconv.Atoi(s.text()); err == nil {
		return n
	}
	return otherwise
}

type runProperties struct {
	Style        *setting `xml:"rStyle"`
	Strike       *setting `xml:"strike"`
	DoubleStrike *setting `xml:"dstrike"`
	Hidden       *setting `xml:"vanish"`
	Align        *setting `xml:"vertAlign"`
	Deleted      *setting `xml:"del"` // only for a paragraph's mark
	Fonts        struct {
		Name string `xml:"ascii,attr"`
	} `xml:"rFonts"`
}

func (p runProperties) over(base runProperties) runProperties {
	p.Strike, p.DoubleStrike = cmp.Or(p.Strike, base.Strike), cmp.Or(p.DoubleStrike, base.DoubleStrike)
	p.Hidden, p.Align = cmp.Or(p.Hidden, base.Hidden), cmp.Or(p.Align, base.Align)
	p.Fonts = cmp.Or(p.Fonts, base.Fonts)
	return p
}

var fixedWidthFont = regexp.MustCompile(`(?i)courier|consolas|menlo|monaco|\bmono\b|\bcode\b`)

type paragraphProperties struct {
	Style     *setting      `xml:"pStyle"`
	Outline   *setting      `xml:"outlineLvl"`
	List      *setting      `xml:"numPr>numId"`
	ListLevel *setting      `xml:"numPr>ilvl"`
	Mark      runProperties `xml:"rPr"`
}

func (p paragraphProperties) over(base paragraphProperties) paragraphProperties {
	p.Outline, p.List = cmp.Or(p.Outline, base.Outline), cmp.Or(p.List, base.List)
	p.ListLevel = cmp.Or(p.ListLevel, base.ListLevel)
	return p
}

type wordStyle struct {
	ID        string              `xml:"styleId,attr"`
	Name      *setting            `xml:"name"`
	BasedOn   *setting            `xml:"basedOn"`
	Paragraph paragraphProperties `xml:"pPr"`
	Run       runProperties       `xml:"rPr"`
}

type wordStyles map[string]wordStyle

// resolve gives a style with what it inherits. A damaged file may base styles on each other in a circle.
func (all wordStyles) resolve(id string) wordStyle {
	const deepest = 16
	style := all[id]
	style.ID = id
	for base, depth := style, 0; base.BasedOn != nil && depth < deepest; depth++ {
		base = all[base.BasedOn.Value]
		style.Paragraph, style.Run = style.Paragraph.over(base.Paragraph), style.Run.over(base.Run)
	}
	return style
}

// headingLevel goes by the style's name, because its id is translated ("Ttulo1"). The title stands above all headings.
func headingLevel(style wordStyle, outline *setting) int {
	const bodyText = 9
	name := strings.ToLower(cmp.Or(style.Name.text(), style.ID))
	number, isHeading := strings.CutPrefix(name, "heading")
	if level, err := strconv.Atoi(strings.TrimSpace(number)); isHeading && err == nil && level >= 1 && level <= 9 {
		return level + 1
	}
	if name == "title" {
		return 1
	}
	if level := outline.number(bodyText); level >= 0 && level < bodyText {
		return level + 2
	}
	return 0
}
