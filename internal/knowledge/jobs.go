package knowledge

import (
	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Queue keeps slow syncs and embeddings from holding up the jobs that must be on time.
const Queue = "knowledge"

// SyncJob runs Sync for one source.
type SyncJob struct {
	TenantID uuid.UUID `json:"tenant_id"`
	SourceID uuid.UUID `json:"source_id"`
}

// Kind names the job to River.
func (SyncJob) Kind() string { return "sync_source" }

// InsertOpts gives one attempt, as the source is due again before long.
func (SyncJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 1} }

// EmbedJob runs EmbedPending.
type EmbedJob struct{}

// Kind names the job to River.
func (EmbedJob) Kind() string { return "embed_passages" }

// InsertOpts allows one such job at a time. It is not retried, because another is queued every minute.
func (EmbedJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}
