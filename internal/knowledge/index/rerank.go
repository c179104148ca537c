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

// rerank replaces the BM25 scores with finer ones for the candidates, and with zero for the rest.
func (x *Index) rerank(q query, scores []float32) {
	best, m := x.best(scores, candidates), x.matcher(q)
	clear(scores)
	documents := map[*entry]float32{}
	for _, hit := range best {
		e := x.documents[hit.ID]
		if _, scored := documents[e]; !scored {
			documents[e] = x.scoreDocument(q, e)
		}
		text := e.texts[hit.Ordinal]
		matches := m.find(text.words)
		inContext := 0
		for inContext < len(matches) && matches[inContext].at < text.context {
			inContext++
		}
		score := float32(hit.Similarity) + documentWeight*documents[e] +
			nearWeight*m.within(matches, nearSpan) + presentWeight*m.within(matches, len(text.words)) +
			phraseWeight*m.phrases(matches) + headingWeight*m.within(matches[:inContext], len(text.words))
		scores[e.first+hit.Ordinal] = score / allWeight
	}
}
