package knowledge

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/curfew/curfew/internal/knowledge/index"
)

// What one replica takes on at a time. Work waits for its turn here, in memory, because waiting for a lock in
// PostgreSQL would hold a connection that other workspaces need.
const (
	readingBytes      = 48 << 20 // of uploads that are being read and stored, which takes several times their size
	mostReadings      = 4
	syncsPerWorkspace = 2
	mostUnpackings    = 2
)

// workspace is what this replica keeps in memory for one workspace.
type workspace struct {
	index     indexCopy
	uploads   *semaphore.Weighted
	syncs     *semaphore.Weighted
	unpacking *semaphore.Weighted
}

// semaphores are shared by all workspaces.
type semaphores struct {
	once               sync.Once
	reading, unpacking *semaphore.Weighted
}

func (s *Service) workspace(tenantID uuid.UUID) *workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspaces == nil {
		s.workspaces = map[uuid.UUID]*workspace{}
	}
	if s.workspaces[tenantID] == nil {
		s.workspaces[tenantID] = &workspace{
			index:   indexCopy{Index: index.New(), turn: make(chan struct{}, 1)},
			uploads: semaphore.NewWeighted(1), syncs: semaphore.NewWeighted(syncsPerWorkspace),
			unpacking: semaphore.NewWeighted(1),
		}
	}
	return s.workspaces[tenantID]
}

func (s *Service) shared() *semaphores {
	s.semaphores.once.Do(func() {
		s.semaphores.reading, s.semaphores.unpacking = semaphore.NewWeighted(readingBytes),
			semaphore.NewWeighted(mostUnpackings)
	})
	return &s.semaphores
}

// withUploadSlot runs store once the workspace's earlier uploads are done and the replica has room for a file of this
// size. Only one upload of each workspace waits for room, so a workspace with many cannot keep the others out.
func (s *Service) withUploadSlot(ctx context.Context, tenantID uuid.UUID, size int64, store func() error) error {
	return withSemaphore(ctx, s.workspace(tenantID).uploads, 1, func() error {
		return withSemaphore(ctx, s.shared().reading, min(max(size, readingBytes/mostReadings), readingBytes), store)
	})
}

func withSemaphore(ctx context.Context, turn *semaphore.Weighted, weight int64, work func() error) error {
	if err := turn.Acquire(ctx, weight); err != nil {
		return fmt.Errorf("wait for a turn: %w", err)
	}
	defer turn.Release(weight)
	return work()
}
