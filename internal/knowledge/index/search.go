package index

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Hit is a passage that matches.
type Hit struct {
	Document
	Ordinal int // of the passage in its document, from 0
	// Similarity is about 0.8 for a passage that has the query as a phrase. It
	// nears 1 as the words recur, and falls with the weight of those that are missing.
	Similarity float64
}

// scratch spares a search the allocation of one score per passage.
var scratch = sync.Pool{New: func() any { return new([]float32) }}

func borrow(size int) (zeroes []float32, release func()) {
	buffer, _ := scratch.Get().(*[]float32)
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	clear(*buffer)
	return *buffer, func() { scratch.Put(buffer) }
}

// Search gives the best passages, best first. The vector may be empty.
func (x *Index) Search(query string, vector Vector, limit int) []Hit {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if len(x.slots) == x.dead || limit < 1 {
		return nil
	}
	scores, release := borrow(len(x.slots))
	defer release()
	q := x.parse(query)
	x.scoreWords(q, scores)
	x.rerank(q, scores)
	if !vector.empty() {
		x.fuse(vector, scores)
	}
	hits := x.best(scores, limit)
	for i, hit := range hits {
		missing := 1 - hit.Similarity
		hits[i].Similarity = max(math.Round((1-missing*missing)*1e4)/1e4, 1e-4)
	}
	return hits
}

func (x *Index) best(scores []float32, limit int) []Hit {
	hits := make([]Hit, 0, limit+1)
	floor := float32(math.SmallestNonzeroFloat32)
	for slot, score := range scores {
		if score < floor || x.slots[slot] == nil {
			continue
		}
		e := x.slots[slot]
		hit := Hit{Document: e.Document, Ordinal: slot - e.first, Similarity: float64(score)}
		at, _ := slices.BinarySearchFunc(hits, hit, compareHits)
		if hits = slices.Insert(hits, at, hit); len(hits) >= limit {
			hits = hits[:limit]
			floor = float32(hits[limit-1].Similarity)
		}
	}
	return hits
}

func compareHits(a, b Hit) int {
	if order := cmp.Compare(b.Similarity, a.Similarity); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Ordinal, b.Ordinal))
}
