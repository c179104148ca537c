package index

import (
	"slices"

	"github.com/google/uuid"
)

// Retain removes every document but these.
func (x *Index) Retain(ids []uuid.UUID) {
	keep := make(map[uuid.UUID]bool, len(ids))
	for _, id := range ids {
		keep[id] = true
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for id := range x.documents {
		if !keep[id] {
			x.remove(id)
		}
	}
}

// remove only marks the slots. Their postings are swept out once they are a quarter of the index.
func (x *Index) remove(id uuid.UUID) {
	e := x.documents[id]
	if e == nil {
		return
	}
	delete(x.documents, id)
	clear(x.slots[e.first : e.first+e.count])
	x.words -= e.words
	for _, text := range e.texts {
		for _, word := range text.words {
			x.vocabulary.words[word].uses--
		}
	}
	x.vectors -= len(e.vectors)
	x.dead += e.count
	if x.dead > len(x.slots)/4 {
		x.sweep()
	}
}

func (x *Index) sweep() {
	moved := make([]posting, len(x.slots))
	var slots []*entry
	var lengths []float32
	for slot, e := range x.slots {
		if e == nil {
			continue
		}
		if len(slots) == 0 || slots[len(slots)-1] != e {
			e.first = len(slots)
		}
		moved[slot] = posting(len(slots)) << 8
		slots, lengths = append(slots, e), append(lengths, x.lengths[slot])
	}
	terms, postings := map[string]termID{}, make([][]posting, 1)
	renumbered := make([]termID, len(x.postings))
	for term, id := range x.terms {
		list := slices.DeleteFunc(x.postings[id], func(p posting) bool { return x.slots[p.slot()] == nil })
		for i, p := range list {
			list[i] = moved[p.slot()] | posting(p.count())
		}
		if len(list) > 0 {
			renumbered[id] = termID(len(postings))
			terms[term] = renumbered[id]
			postings = append(postings, slices.Clone(list))
		}
		x.postings[id] = nil
	}
	x.slots, x.lengths, x.terms, x.postings, x.dead = slots, lengths, terms, postings, 0
	x.sweepWords(renumbered)
}

// sweepWords forgets the words that no passage has any more, and gives the others their terms' new numbers.
func (x *Index) sweepWords(terms []termID) {
	kept, renumbered := newVocabulary(), make([]wordID, len(x.vocabulary.words))
	for id, word := range x.vocabulary.words {
		if word.uses > 0 {
			word.terms = [2]termID{terms[word.terms[0]], terms[word.terms[1]]}
			renumbered[id] = kept.add(word)
		}
	}
	for _, e := range x.documents {
		for _, text := range e.texts {
			for i, word := range text.words {
				text.words[i] = renumbered[word]
			}
		}
	}
	x.vocabulary = kept
}
