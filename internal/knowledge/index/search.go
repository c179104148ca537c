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
	found := x.best(scores, candidates)
	x.rerank(q, found)
	if vector.empty() {
		slices.SortFunc(found, x.compare)
	} else {
		clear(scores)
		for _, c := range found {
			scores[c.slot] = c.score
		}
		x.fuse(vector, scores)
		found = x.best(scores, limit)
	}
	hits := make([]Hit, min(limit, len(found)))
	for i, c := range found[:len(hits)] {
		e, missing := x.slots[c.slot], 1-float64(c.score)
		hits[i] = Hit{e.Document, c.slot - e.first, max(math.Round((1-missing*missing)*1e4)/1e4, 1e-4)}
	}
	return hits
}

type scored struct {
	slot  int
	score float32
}

func (x *Index) best(scores []float32, limit int) []scored {
	found := make([]scored, 0, limit+1)
	floor := float32(math.SmallestNonzeroFloat32)
	for slot := nextAtLeast(scores, 0, floor); slot < len(scores); slot = nextAtLeast(scores, slot+1, floor) {
		if x.slots[slot] == nil {
			continue
		}
		next := scored{slot, scores[slot]}
		at, _ := slices.BinarySearchFunc(found, next, x.compare)
		found = slices.Insert(found, at, next)
		if len(found) >= limit {
			found, floor = found[:limit], found[limit-1].score
		}
	}
	return found
}

// nextAtLeast is a loop of its own so that it runs in registers. It passes over nearly every slot.
func nextAtLeast(scores []float32, slot int, floor float32) int {
	for slot < len(scores) && scores[slot] < floor {
		slot++
	}
	return slot
}

func (x *Index) compare(a, b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(x.slots[a.slot].Path, x.slots[b.slot].Path), cmp.Compare(a.slot, b.slot))
}
