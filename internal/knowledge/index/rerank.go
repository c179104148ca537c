package index

// candidates is how many of the best passages by BM25 are looked at closely. It does not depend on the number of
// results wanted, so a short list is always the beginning of a longer one.
const candidates = 100

// What each measure adds to a passage's own BM25 score, which has a weight of one.
// They were chosen from a coarse grid, on the even-numbered queries of the two benchmark sets.
const (
	documentWeight = 1
	nearWeight     = 0.25 // for the query's words within nearSpan of each other
	presentWeight  = 0.25 // for its words anywhere in the passage
	phraseWeight   = 0.25 // for its words in the same order
	headingWeight  = 0.125

	nearSpan  = 8
	allWeight = 1 + documentWeight + nearWeight + presentWeight + phraseWeight + headingWeight
)

// rerank replaces the candidates' BM25 scores with finer ones.
func (x *Index) rerank(q query, found []scored) {
	m, documents := x.matcher(q), map[*entry]float32{}
	for i, c := range found {
		e := x.slots[c.slot]
		if _, known := documents[e]; !known {
			documents[e] = x.scoreDocument(q, e)
		}
		text := e.texts[c.slot-e.first]
		matches := m.find(text.words)
		inContext := 0
		for inContext < len(matches) && matches[inContext].at < text.context {
			inContext++
		}
		score := c.score + documentWeight*documents[e] +
			nearWeight*m.within(matches, nearSpan) + presentWeight*m.within(matches, len(text.words)) +
			phraseWeight*m.phrases(matches) + headingWeight*m.within(matches[:inContext], len(text.words))
		found[i].score = score / allWeight
	}
}
