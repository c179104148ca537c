package index

import "strings"

// wordID indexes a vocabulary's words. Zero is no word.
type wordID uint32

// knownWord is a word as passages have it, before it is stemmed.
type knownWord struct {
	folded  string
	terms   [2]termID
	uses    int32  // in live passages
	letters uint32 // see lettersOf
}

type vocabulary struct {
	words     []knownWord
	byFolded  map[string]wordID
	spellings map[string]wordID // a cache, since folding is much of the cost of indexing
}

func newVocabulary() vocabulary {
	return vocabulary{words: make([]knownWord, 1), byFolded: map[string]wordID{}, spellings: map[string]wordID{}}
}

func (v *vocabulary) add(word knownWord) wordID {
	v.byFolded[word.folded] = wordID(len(v.words))
	v.words = append(v.words, word)
	return v.byFolded[word.folded]
}

// wordOf adds a word to the vocabulary if it is new. It gives zero for one that says nothing.
func (x *Index) wordOf(spelling string) wordID {
	const mostSpellings = 100_000
	v := &x.vocabulary
	id, known := v.spellings[spelling]
	if known {
		return id
	}
	folded := fold(spelling)
	id, known = v.byFolded[folded]
	if !known {
		word := knownWord{folded: strings.Clone(folded), letters: lettersOf(folded)}
		for i, stem := range stems(spelling) {
			word.terms[i] = x.termOf(stem)
		}
		if word.terms[0] != 0 {
			id = v.add(word)
		}
	}
	if len(v.spellings) >= mostSpellings {
		clear(v.spellings)
	}
	if len(spelling) <= longestWord {
		v.spellings[strings.Clone(spelling)] = id
	}
	return id
}

func (x *Index) termOf(stem string) termID {
	if x.terms[stem] == 0 {
		x.terms[strings.Clone(stem)] = termID(len(x.postings))
		x.postings = append(x.postings, nil)
	}
	return x.terms[stem]
}
