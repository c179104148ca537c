package index

// match is a word of the query at a place in a passage.
type match struct{ word, at int }

// matcher finds a query's words in passages, and measures how they stand there.
// Each measure is a share of the query's weight, from 0 to 1.
type matcher struct {
	query
	vocabulary []knownWord
	maybe      [4096]bool // by term, modulo its length: most words are ruled out here
	matches    []match
	counts     []int // by word of the query
}

func (x *Index) matcher(q query) *matcher {
	m := &matcher{query: q, vocabulary: x.vocabulary.words, counts: make([]int, len(q.words))}
	for _, term := range q.terms {
		if term.id != 0 {
			m.maybe[int(term.id)%len(m.maybe)] = true
		}
	}
	return m
}

// find gives the matches in order. They are good until the next call.
func (m *matcher) find(words []wordID) []match {
	m.matches = m.matches[:0]
	for at, word := range words {
		stems := m.vocabulary[word].terms
		if !m.maybe[int(stems[0])%len(m.maybe)] && !m.maybe[int(stems[1])%len(m.maybe)] {
			continue
		}
		for _, term := range m.terms {
			if term.id != 0 && (term.id == stems[0] || term.id == stems[1]) {
				m.matches = append(m.matches, match{term.word, at})
				break
			}
		}
	}
	return m.matches
}

// within measures the best run of so many words, counting each word of the query once.
func (m *matcher) within(matches []match, span int) (best float32) {
	clear(m.counts)
	var weight float32
	first := 0
	for _, next := range matches {
		for ; next.at-matches[first].at >= span; first++ {
			word := matches[first].word
			m.counts[word]--
			if m.counts[word] == 0 {
				weight -= m.words[word]
			}
		}
		m.counts[next.word]++
		if m.counts[next.word] == 1 {
			weight += m.words[next.word]
		}
		best = max(best, weight)
	}
	return best
}

// phrases measures the words that follow each other as they do in the query.
func (m *matcher) phrases(matches []match) float32 {
	clear(m.counts)
	for i := 1; i < len(matches); i++ {
		if a, b := matches[i-1], matches[i]; b.word == a.word+1 && b.at == a.at+1 {
			m.counts[b.word] = 1
		}
	}
	var found, all float32
	for word := 1; word < len(m.words); word++ {
		weight := m.words[word-1] + m.words[word]
		found, all = found+weight*float32(m.counts[word]), all+weight
	}
	if all == 0 {
		return 1 // a single word is its own phrase
	}
	return found / all
}
