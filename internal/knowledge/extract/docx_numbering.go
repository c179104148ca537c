package extract

import (
	"strconv"
	"strings"
)

const listLevels = 9

type listLevel struct {
	Index  int      `xml:"ilvl,attr"`
	Start  *setting `xml:"start"`
	Format *setting `xml:"numFmt"`
	Text   *setting `xml:"lvlText"` // such as "%1.%2)"
}

// numberingPart is word/numbering.xml. Word stores no item's number, only the rules by which to count.
type numberingPart struct {
	Definitions []struct {
		ID     string      `xml:"abstractNumId,attr"`
		Levels []listLevel `xml:"lvl"`
	} `xml:"abstractNum"`
	Lists []struct {
		ID         string   `xml:"numId,attr"`
		Definition *setting `xml:"abstractNumId"`
		Overrides  []struct {
			Index int        `xml:"ilvl,attr"`
			Start *setting   `xml:"startOverride"`
			Level *listLevel `xml:"lvl"`
		} `xml:"lvlOverride"`
	} `xml:"num"`
}

type wordList struct {
	levels [listLevels]listLevel
	counts *[listLevels]int // the items so far at each level
}

// lists gives each list by its id. Those of one definition count together, unless one says where it starts.
func (part numberingPart) lists() map[string]*wordList {
	definitions, lists := map[string]wordList{}, map[string]*wordList{}
	for _, definition := range part.Definitions {
		list := wordList{counts: new([listLevels]int)}
		for _, level := range definition.Levels {
			list.levels[levelIndex(level.Index)] = level
		}
		definitions[definition.ID] = list
	}
	for _, stored := range part.Lists {
		list, defined := definitions[stored.Definition.text()]
		for _, override := range stored.Overrides {
			level := &list.levels[levelIndex(override.Index)]
			if override.Level != nil {
				*level = *override.Level
			}
			if override.Start != nil {
				level.Start, list.counts = override.Start, new([listLevels]int)
			}
		}
		if defined {
			lists[stored.ID] = &list
		}
	}
	return lists
}

func levelIndex(index int) int { return min(max(index, 0), listLevels-1) }

var numeralStyles = map[string]string{
	"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
}

// next counts an item and gives its marker, which is empty for a level that shows none.
func (l *wordList) next(index int) string {
	l.counts[index]++
	clear(l.counts[index+1:])
	marker := oneLine(l.levels[index].Text.text())
	if marker == "" {
		return ""
	}
	if l.levels[index].Format.text() == "bullet" {
		return "- "
	}
	for i, level := range l.levels[:index+1] {
		n := level.Start.number(1) + max(l.counts[i], 1) - 1
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), numeral(n, numeralStyles[level.Format.text()]))
	}
	return marker + " "
}
