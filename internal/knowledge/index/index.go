// Package index ranks one workspace's passages: BM25 over their words, fused with their vectors where they
// have them. It holds each passage as a list of word numbers, not as text, and changes one document at a time.
package index

import (
	"slices"
	"sync"

	"github.com/google/uuid"
)

// Passage is what the index is told of one passage.
type Passage struct {
	Context, Text string
	Vector        Vector
}

// Document names a document. Its path settles ties, so that every replica gives the same order.
type Document struct {
	ID   uuid.UUID
	Path string
}

// Index is safe for concurrent use.
type Index struct {
	mu         sync.RWMutex // guards everything below
	documents  map[uuid.UUID]*entry
	slots      []*entry  // each passage's document, or nil once that is removed
	lengths    []float32 // each passage's length in words, kept apart because scoring reads nothing else
	vectors    int       // how many live slots have one
	dead       int       // slots of removed documents, which postings still name
	words      int       // in live slots
	terms      map[string]termID
	postings   [][]posting
	vocabulary vocabulary
}

type entry struct {
	Document
	first, count int // its slots
	words        int
	vectors      []Vector
	texts        []wording
}

// wording is a passage's words in order, without those that say nothing. An identifier is followed by its parts.
type wording struct {
	words   []wordID
	context int // how many of them are the file's name, its title and the headings
}

// termID indexes postings. Zero is no term.
type termID uint32

// posting is a slot in its upper 24 bits, and how often the term is there in the lower 8.
type posting uint32

func (p posting) slot() int { return int(p >> 8) }

func (p posting) count() int { return int(p & 0xFF) }

// MaxPassages keeps slots, dead ones included, well within a posting's 24 bits.
const MaxPassages = 1_000_000

// New returns an empty index.
func New() *Index {
	return &Index{
		documents: map[uuid.UUID]*entry{}, terms: map[string]termID{},
		postings: make([][]posting, 1), vocabulary: newVocabulary(),
	}
}

// Put adds a document, in place of any with its id.
func (x *Index) Put(document Document, passages []Passage) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(document.ID)
	e := &entry{Document: document, first: len(x.slots), count: len(passages), texts: make([]wording, len(passages))}
	x.documents[document.ID] = e
	var words []wordID
	for i, passage := range passages {
		words = words[:0]
		length := x.addText(passage.Context, &words)
		e.texts[i].context = len(words)
		length += x.addText(passage.Text, &words)
		e.texts[i].words = slices.Clone(words)
		x.slots, x.lengths = append(x.slots, e), append(x.lengths, float32(length))
		x.words, e.words = x.words+length, e.words+length
		if !passage.Vector.empty() {
			if e.vectors == nil {
				e.vectors = make([]Vector, len(passages))
				x.vectors += len(passages)
			}
			e.vectors[i] = passage.Vector
		}
	}
}

// addText posts a text's words under the next slot, and counts them. An identifier counts as its parts.
func (x *Index) addText(text string, words *[]wordID) (length int) {
	var add func(word)
	add = func(w word) {
		if id := x.wordOf(text[w.start:w.end]); id != 0 {
			*words = append(*words, id)
			x.post(&x.vocabulary.words[id])
			if w.parts == nil {
				length++
			}
		}
		for _, part := range w.parts {
			add(part)
		}
	}
	eachWord(text, add)
	return length
}

func (x *Index) post(word *knownWord) {
	here := posting(len(x.slots)) << 8
	word.uses++
	for _, term := range word.terms {
		list := x.postings[term]
		switch last := len(list) - 1; {
		case term == 0:
		case last < 0 || list[last].slot() != here.slot():
			x.postings[term] = append(list, here|1)
		case list[last].count() < 0xFF:
			list[last]++
		}
	}
}

// Documents counts the documents held.
func (x *Index) Documents() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.documents)
}

// HasVectors tells whether a query's vector would be of any use.
func (x *Index) HasVectors() bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.vectors > 0
}
