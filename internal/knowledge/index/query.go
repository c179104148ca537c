package index

import (
	"math"
	"slices"
)

// query is what is searched for. The weights of its terms add up to one, and so do those of its words.
type query struct {
	terms []queryTerm
	words []float32 // the weight of each distinct word, in the order in which they were typed
}

type queryTerm struct {
	id     termID // zero for a word that no passage has
	word   int
	weight float32
}

// parse gives each word a weight of one, shared between its stems. An identifier that some passage has
// counts once whole and once more in its parts; one that none has is just its parts.
func (x *Index) parse(text string) (q query) {
	var add func(word, float32)
	add = func(w word, weight float32) {
		if stems := stems(text[w.start:w.end]); w.parts == nil || x.hasAny(stems) {
			word := len(q.words)
			for _, stem := range stems {
				q.add(queryTerm{x.liveTerm(stem), word, weight / float32(len(stems))})
			}
			weight /= float32(max(len(w.parts), 1))
		}
		for _, part := range w.parts {
			add(part, weight)
		}
	}
	eachWord(text, func(w word) { add(w, 1) })
	x.weigh(q)
	return q
}

func (q *query) add(term queryTerm) {
	if i := slices.IndexFunc(q.terms, func(t queryTerm) bool { return t.id == term.id }); i >= 0 {
		q.terms[i].weight += term.weight
		return
	}
	q.terms = append(q.terms, term)
	if term.word == len(q.words) {
		q.words = append(q.words, 0)
	}
}

// weigh favours rare terms. A word that no passage has counts against all of them, as the rarest word would.
func (x *Index) weigh(q query) {
	live := float64(len(x.slots) - x.dead)
	var sum float32
	for i, term := range q.terms {
		n := float64(max(x.frequency(term.id), 1))
		q.terms[i].weight *= float32(math.Log(1 + (live-n+0.5)/(n+0.5)))
		sum += q.terms[i].weight
	}
	for i, term := range q.terms {
		q.terms[i].weight /= sum
		q.words[term.word] += q.terms[i].weight
	}
}

func (x *Index) hasAny(stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return x.liveTerm(stem) != 0 })
}

// liveTerm is zero for a stem that only removed passages have, as it would be in an index that never held them.
func (x *Index) liveTerm(stem string) termID {
	if id := x.terms[stem]; slices.ContainsFunc(x.postings[id], func(p posting) bool { return x.slots[p.slot()] != nil }) {
		return id
	}
	return 0
}

// frequency counts the live passages that have a term, so that a score does not depend on what was removed.
func (x *Index) frequency(term termID) int {
	n := len(x.postings[term])
	if x.dead > 0 {
		for _, p := range x.postings[term] {
			if x.slots[p.slot()] == nil {
				n--
			}
		}
	}
	return n
}
