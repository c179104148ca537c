package audit

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// maxOwnGrants is how many live grants an event lists by itself. A longer list would be most of each row.
const maxOwnGrants = 8

// grantLists are the ids of the shared lists that one call of Store has seen to.
type grantLists map[uuid.UUID]bool

// takeFrom moves a long list of grants from an event to a row that the day's events share, and gives that row's id.
// For a short list it gives uuid.Nil.
func (stored grantLists) takeFrom(ctx context.Context, db postgres.Querier, e *Event) (uuid.UUID, error) {
	if len(e.Grants) <= maxOwnGrants {
		return uuid.Nil, nil
	}
	grants, until := e.Grants, e.At.Truncate(input.Day).Add(input.Day)
	content := binary.BigEndian.AppendUint64(make([]byte, 0, 8+16*len(grants)), uint64(until.Unix()))
	for _, id := range grants {
		content = append(content, id[:]...)
	}
	id := uuid.NewHash(sha256.New(), e.TenantID, content, 8)
	e.Grants = nil
	if stored[id] {
		return id, nil
	}
	stored[id] = true
	return id, auditsql.New(db).StoreGrantList(ctx, id, e.TenantID, until, grants)
}
