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
	levels   [listLevels]listLevel
	restarts [listLevels]bool // the list's first item at that level begins again, whatever came before
	counters *[listLevels]counter
}

type counter struct{ start, items int }

// lists gives each list by its id. Those of one definition count together: LibreOffice, for one, puts the first
// item in a list that restarts and the others in a list that does not.
func (part numberingPart) lists() map[string]*wordList {
	definitions, lists := map[string]wordList{}, map[string]*wordList{}
	for _, definition := range part.Definitions {
		list := wordList{counters: new([listLevels]counter)}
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
				level.Start, list.restarts[levelIndex(override.Index)] = override.Start, true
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
	"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "none": "none",
}

// next counts an item and gives its marker, which is empty for a level that shows none.
func (l *wordList) next(index int) string {
	if l.restarts[index] {
		l.counters[index], l.restarts[index] = counter{}, false
	}
	for i, level := range l.levels[:index+1] {
		if l.counters[i].items == 0 {
			l.counters[i] = counter{start: level.Start.number(1), items: 1}
		} else if i == index {
			l.counters[i].items++
		}
	}
	clear(l.counters[index+1:])
	marker := oneLine(l.levels[index].Text.text())
	if marker == "" {
		return ""
	}
	if l.levels[index].Format.text() == "bullet" {
		return "- "
	}
	for i, level := range l.levels[:index+1] {
		n := l.counters[i].start + l.counters[i].items - 1
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), numeral(n, numeralStyles[level.Format.text()]))
	}
	return strings.TrimLeft(marker+" ", " ")
}
