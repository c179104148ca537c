package recording

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestRun is how many words of something like 10.0.3.7 or payments-db-0 are indexed together. Each of them alone
// may be in every recording.
const longestRun = 3

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// standsAlone holds for scripts that are written without spaces, in which each character counts as a word.
func standsAlone(r rune) bool {
	return r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// joined reports that two characters in a row are part of one word.
func joined(before, after rune) bool {
	return isWordPart(before) && isWordPart(after) && !standsAlone(before) && !standsAlone(after)
}

// wordRuns gives each word of a text, and each short run of words with no space between them.
func wordRuns(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var starts []int // of the latest words since a space
		previous := ' '
		for at, r := range text + " " {
			if isWordPart(previous) && !joined(previous, r) {
				for _, start := range starts {
					if !yield(text[start:at]) {
						return
					}
				}
			}
			if unicode.IsSpace(r) {
				starts = starts[:0]
			} else if isWordPart(r) && !joined(previous, r) {
				starts = append(starts[max(len(starts)+1-longestRun, 0):], at)
			}
			previous = r
		}
	}
}

// hasTerm reports that a text holds a term, and not only as part of a longer word.
func hasTerm(text, term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(term)
	for from := 0; ; from++ {
		at := strings.Index(text[from:], term)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(term):])
		if !joined(before, first) && !joined(last, after) {
			return true
		}
	}
}
