package recording

import (
	"context"
	"errors"
	"hash/fnv"
	"iter"
	"strings"

	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// These are a stored format, as are wordRuns and hashOf. A change needs a new label, and each recording indexed again.
const (
	wordsLabel  = "words 1"
	bitsPerRun  = 12
	probes      = 8       // with those bits, about 3 in 1,000 recordings are read for a word that they lack
	maxDistinct = 700_000 // runs, which is a filter of 1 MiB. A recording with more is read by every search
)

// maxIndexedText is the most bytes of a transcript that are indexed, so that no recording holds the others up for long.
// A program that keeps changing a long line makes a transcript hundreds of times the size of its output.
const maxIndexedText = 2 * MaxTerminal

// wordFilter is a Bloom filter. It is stored sealed, so the database cannot even tell that two recordings share a word.
type wordFilter []byte

var passesAll = wordFilter{0xff}

func hashOf(run string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(run))
	sum := hash.Sum64()
	return (sum ^ sum>>32) * 0x9e3779b97f4a7c15 // FNV alone mixes a short word's last bytes poorly
}

// places gives the byte and the bit of each of a run's probes.
func (f wordFilter) places(hash uint64) iter.Seq2[uint64, byte] {
	return func(yield func(uint64, byte) bool) {
		for probe := range uint64(probes) {
			bit := (hash>>32 + probe*uint64(uint32(hash)|1)) % uint64(8*len(f))
			if !yield(bit/8, 1<<(bit%8)) {
				return
			}
		}
	}
}

func (f wordFilter) mayHoldAll(hashes []uint64) bool {
	for _, hash := range hashes {
		for at, bit := range f.places(hash) {
			if f[at]&bit == 0 {
				return false
			}
		}
	}
	return true
}

func newWordFilter(lines iter.Seq2[Line, error], maxText int) (wordFilter, error) {
	hashes, text := map[uint64]bool{}, 0
	for line, err := range lines {
		text += len(line.Text)
		if errors.Is(err, errDamaged) || len(hashes) > maxDistinct || text > maxText {
			return passesAll, nil
		}
		if err != nil {
			return nil, err
		}
		for run := range wordRuns(strings.ToLower(line.Text)) {
			hashes[hashOf(run)] = true
		}
	}
	filter := make(wordFilter, 8+len(hashes)*bitsPerRun/8)
	for hash := range hashes {
		for at, bit := range filter.places(hash) {
			filter[at] |= bit
		}
	}
	return filter, nil
}

// Index notes the words of each recording that has ended, newest first. It takes no lock, because reading a recording
// can outlast the time that a transaction may be silent. Two replicas that index the same one store the same words.
func (s *Service) Index(ctx context.Context) error {
	for {
		err := s.indexNext(ctx)
		if postgres.IsMissing(err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (s *Service) indexNext(ctx context.Context) error {
	q := recordingsql.New(s.DB)
	row, err := q.NextToIndex(ctx)
	if err != nil {
		return err
	}
	key, err := openKey(s.Keys, row)
	if err != nil {
		return q.StoreWords(ctx, []byte{}, row.ID) // so that it holds up no other
	}
	filter, err := newWordFilter((&Reader{fromRow(row), q, key}).lines(ctx), maxIndexedText)
	if err != nil {
		return err
	}
	return q.StoreWords(ctx, key.Encrypt(wordsLabel, filter), row.ID)
}
