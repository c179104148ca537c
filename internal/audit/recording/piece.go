package recording

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/s2"

	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Kind says what a step holds. The letters are asciicast's, which has no standard error.
type Kind byte

// The kinds.
const (
	Shown  Kind = 'o'
	Errors Kind = 'e'
	Typed  Kind = 'i'
	Sized  Kind = 'r' // columns, an x and rows
)

// step is some bytes at a moment of a recording.
type step struct {
	at   time.Duration
	kind Kind
	data []byte
}

func (s step) shows() bool { return s.kind == Shown || s.kind == Errors }

// appendStep writes a step's kind, its time in milliseconds, its length and its bytes. A piece is a run of steps,
// compressed with S2 and sealed under the recording's own key. This is a stored format.
func appendStep(to []byte, s step) []byte {
	to = binary.AppendUvarint(append(to, byte(s.kind)), uint64(s.at.Milliseconds()))
	return append(binary.AppendUvarint(to, uint64(len(s.data))), s.data...)
}

// errDamaged is for a recording that was changed in the database, which verifying the audit reports.
var errDamaged = errors.New("it does not decrypt")

func keyLabel(id uuid.UUID) string   { return "recording " + id.String() }
func pieceLabel(number int32) string { return fmt.Sprint("piece ", number) }

func openKey(keys *secret.Keyring, row recordingsql.Recording) (*secret.Keyring, error) {
	plain, err := keys.Decrypt(keyLabel(row.ID), row.Key)
	if err != nil {
		return nil, fmt.Errorf("open the key of the recording %s: %w: %w", row.ID, errDamaged, err)
	}
	return secret.ParseKey(string(plain))
}

// Reader is a recording that someone may read.
type Reader struct {
	Recording
	q   *recordingsql.Queries
	key *secret.Keyring
}

// steps gives the recording in order, with a few pieces in memory at a time.
func (t *Reader) steps(ctx context.Context) iter.Seq2[step, error] {
	return func(yield func(step, error) bool) {
		for number := int32(0); ; {
			pieces, err := t.q.Pieces(ctx, t.ID, number)
			more := len(pieces) > 0
			for ; len(pieces) > 0 && err == nil; pieces, number = pieces[1:], number+1 {
				var plain []byte
				plain, err = t.key.Decrypt(pieceLabel(number), pieces[0].Data)
				if err == nil {
					plain, err = s2.Decode(nil, plain)
				}
				if err != nil {
					err = fmt.Errorf("%w: %w", errDamaged, err)
				}
				for len(plain) > 0 { // what opens is what appendStep wrote
					if ctx.Err() != nil { // drawing the steps of one piece can take many seconds
						yield(step{}, ctx.Err())
						return
					}
					at, n := binary.Uvarint(plain[1:])
					length, m := binary.Uvarint(plain[1+n:])
					if !yield(step{time.Duration(at) * time.Millisecond, Kind(plain[0]), plain[1+n+m:][:length]}, nil) {
						return
					}
					plain = plain[1+n+m+int(length):]
				}
			}
			if err != nil {
				yield(step{}, fmt.Errorf("read the recording %s: %w", t.ID, err))
			}
			if err != nil || !more {
				return
			}
		}
	}
}
