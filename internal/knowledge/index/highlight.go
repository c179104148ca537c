package index

import (
	"slices"
	"strings"
)

// Fragment is a stretch of text that does or does not match a query.
type Fragment struct {
	Text  string
	Match bool
}

// Highlight cuts a text into fragments that add up to it, by the same rules that made it a hit.
func Highlight(text, query string) []Fragment {
	wanted := wantedStems(text, query)

	var fragments []Fragment
	done := 0
	var mark func(word)
	mark = func(w word) {
		if !slices.ContainsFunc(stems(text[w.start:w.end]), func(stem string) bool { return wanted[stem] }) {
			for _, part := range w.parts {
				mark(part)
			}
			return
		}
		if w.start > done {
			fragments = append(fragments, Fragment{Text: text[done:w.start]})
		}
		fragments = append(fragments, Fragment{Text: text[w.start:w.end], Match: true})
		done = w.end
	}
	eachWord(text, mark)
	if done < len(text) {
		fragments = append(fragments, Fragment{Text: text[done:]})
	}
	return fragments
}

// wantedStems leaves out the parts of an identifier that the text has whole, so 10.0.0.2 is not found in 10.0.2.0 too.
func wantedStems(text, query string) map[string]bool {
	present, wanted := map[string]bool{}, map[string]bool{}
	var note, want func(word)
	note = func(w word) {
		if w.parts != nil {
			present[fold(text[w.start:w.end])] = true
		}
		for _, part := range w.parts {
			note(part)
		}
	}
	want = func(w word) {
		for _, stem := range stems(query[w.start:w.end]) {
			wanted[stem] = true
		}
		if !present[fold(query[w.start:w.end])] {
			for _, part := range w.parts {
				want(part)
			}
		}
	}
	eachWord(text, note)
	eachWord(query, want)
	return wanted
}

// BestMatch is the offset of the first match on the line that has the most distinct matches, or zero if none has any.
func BestMatch(text, query string) (offset int) {
	at, first, most := 0, 0, 0
	onLine := map[string]bool{}
	for _, fragment := range Highlight(text, query) {
		if fragment.Match {
			if len(onLine) == 0 {
				first = at
			}
			onLine[fold(fragment.Text)] = true
			if len(onLine) > most {
				offset, most = first, len(onLine)
			}
		} else if strings.Contains(fragment.Text, "\n") {
			clear(onLine)
		}
		at += len(fragment.Text)
	}
	return offset
}
