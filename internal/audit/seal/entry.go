package seal

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
)

// entry is what a seal keeps of one event, beside its id: a byte of flags, its time and its digest. The time tells an
// event that retention removed from one that is missing.
type entry []byte

const entrySize = 1 + 8 + sha256.Size

const (
	flagAnswered = 1 << iota // the digest covers the status and the answer too
	flagEarlier
)

func appendEntry(to []byte, e audit.Unsealed) []byte {
	var flags byte
	if e.Status != nil {
		flags |= flagAnswered
	}
	if e.Earlier {
		flags |= flagEarlier
	}
	sum := digest(e.Row, e.Status != nil)
	return append(binary.BigEndian.AppendUint64(append(to, flags), uint64(e.At.UnixMicro())), sum[:]...)
}

func entryAt(digests []byte, i int) entry { return digests[i*entrySize : (i+1)*entrySize] }

func (e entry) answered() bool { return e[0]&flagAnswered != 0 }
func (e entry) earlier() bool  { return e[0]&flagEarlier != 0 }
func (e entry) at() time.Time  { return time.UnixMicro(int64(binary.BigEndian.Uint64(e[1:]))) }

func (e entry) matches(row *audit.Row) bool {
	return (row.Status != nil || !e.answered()) && [sha256.Size]byte(e[9:]) == digest(row, e.answered())
}

// digest covers every column, each with its length. This is a stored format: it must never change.
func digest(row *audit.Row, answered bool) [sha256.Size]byte {
	b := binary.BigEndian.AppendUint64(make([]byte, 0, 1024), uint64(row.At.UnixMicro()))
	for _, id := range []*uuid.UUID{&row.ID, &row.TenantID, row.ActorID, row.TokenID, row.AccountID} {
		if id == nil {
			b = append(b, 0)
		} else {
			b = append(append(b, 1), id[:]...)
		}
	}
	for _, text := range []string{row.Action, row.Actor, row.Address, row.Cluster} {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	b = append(binary.AppendUvarint(b, uint64(len(row.Details))), row.Details...)
	b = binary.AppendUvarint(b, uint64(len(row.GrantIds)))
	for _, id := range row.GrantIds {
		b = append(b, id[:]...)
	}
	if answered {
		b = append(binary.BigEndian.AppendUint32(b, uint32(*row.Status)), row.Answer...)
	}
	return sha256.Sum256(b)
}

// link is the chain's hash after a seal.
func link(previous []byte, ids []uuid.UUID, digests []byte) []byte {
	hash := sha256.New()
	hash.Write(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(previous))), uint64(len(ids))))
	hash.Write(previous)
	for _, id := range ids {
		hash.Write(id[:])
	}
	hash.Write(digests)
	return hash.Sum(nil)
}
