package index

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// A short word is too often one slip away from an unrelated one, so it is never corrected.
const (
	shortestWithOneSlip  = 5
	shortestWithTwoSlips = 10
	mostCorrections      = 8 // tried for one query, since each reads the whole vocabulary
)

// Correct replaces each word of a query that no passage has with the nearest word that some passage has, if one is
// near enough. A word with a digit is left alone, because node-12 is no misspelling of node-13.
func (x *Index) Correct(query string) string {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var corrected strings.Builder
	done, tried := 0, 0
	var correct func(word)
	correct = func(w word) {
		if x.knows(query, w) || tried == mostCorrections {
			return
		}
		tried++
		if nearest := x.vocabulary.nearest(fold(query[w.start:w.end])); nearest != "" {
			corrected.WriteString(query[done:w.start] + nearest)
			done = w.end
			return
		}
		for _, part := range w.parts {
			correct(part)
		}
	}
	eachWord(query, correct)
	return corrected.String() + query[done:]
}

// knows reports that some passage has the word, or each of its parts, or that the word says nothing.
func (x *Index) knows(query string, w word) bool {
	stems := stems(query[w.start:w.end])
	return stems == nil || x.hasAny(stems) ||
		w.parts != nil && !slices.ContainsFunc(w.parts, func(part word) bool { return !x.knows(query, part) })
}

// nearest prefers fewer slips, and then the commoner word. A wrong first letter is rare, so it counts twice.
func (v *vocabulary) nearest(typed string) string {
	if len(typed) < shortestWithOneSlip || strings.ContainsFunc(typed, unicode.IsDigit) {
		return ""
	}
	allowed, letters := 1, lettersOf(typed)
	if len(typed) >= shortestWithTwoSlips {
		allowed = 2
	}
	var best knownWord
	for i := range v.words {
		word := &v.words[i]
		// One slip changes the length by one at most, and the set of letters by two.
		if bits.OnesCount32(word.letters^letters) > 2*allowed || word.uses == 0 ||
			max(len(word.folded)-len(typed), len(typed)-len(word.folded)) > allowed {
			continue
		}
		found := editDistance(typed, word.folded)
		if word.folded[0] != typed[0] {
			found++
		}
		isBetter := word.uses > best.uses || word.uses == best.uses && word.folded < best.folded
		if found < allowed || found == allowed && isBetter {
			best, allowed = *word, found
		}
	}
	return best.folded
}

// lettersOf has a bit for each letter in a word, so that most words can be ruled out without being compared.
func lettersOf(folded string) (letters uint32) {
	for i := range len(folded) {
		letters |= 1 << (folded[i] % 32)
	}
	return letters
}

// editDistance counts the letters that must be added, dropped, changed or swapped with a neighbour to turn a into b.
func editDistance(a, b string) int {
	var rows [3][]int
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
	}
	for i := 0; i <= len(a); i++ {
		row, above, twoAbove := rows[i%3], rows[(i+2)%3], rows[(i+1)%3]
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			default:
				row[j] = 1 + min(above[j-1], above[j], row[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+twoAbove[j-2])
				}
			}
		}
	}
	return rows[len(a)%3][len(b)]
}
