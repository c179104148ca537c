package index

import "slices"

// BM25's usual constants.
const (
	k1 = 1.2
	b  = 0.75
)

// scoreWords gives each slot its share, from 0 to 1, of the highest BM25 score that the query allows.
func (x *Index) scoreWords(q query, scores []float32) {
	perWord := k1 * b * float32(len(x.slots)-x.dead) / float32(max(x.words, 1))
	lengths := x.lengths
	for _, term := range q.terms {
		for _, p := range x.postings[term.id] {
			scores[p.slot()] += term.weight * saturate(float32(p.count()), perWord*lengths[p.slot()])
		}
	}
}

// scoreDocument is the same share for a whole document, taken as one text.
func (x *Index) scoreDocument(q query, e *entry) (score float32) {
	scaledLength := k1 * b * float32(len(x.documents)) / float32(max(x.words, 1)) * float32(e.words)
	for _, term := range q.terms {
		list, count := x.postings[term.id], 0
		at, _ := slices.BinarySearch(list, posting(e.first)<<8)
		for ; at < len(list) && list[at].slot() < e.first+e.count; at++ {
			count += list[at].count()
		}
		score += term.weight * saturate(float32(count), scaledLength)
	}
	return score
}

func saturate(count, scaledLength float32) float32 {
	return count / (count + k1*(1-b) + scaledLength)
}
