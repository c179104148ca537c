package knowledge

import (
	"crypto/x509"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/knowledge/embedding"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Service must not be copied once it is used.
type Service struct {
	DB         *postgres.DB
	Keys       *secret.Keyring
	Jobs       *river.Client[pgx.Tx]
	Log        *slog.Logger
	Network    netguard.Policy   // where sources may be
	Roots      *x509.CertPool    // whom they are signed by; nil for the system's authorities
	Embeddings *embedding.Client // nil to search by words alone

	mu         sync.Mutex // guards workspaces
	workspaces map[uuid.UUID]*workspace
	semaphores semaphores

	embeddingsFailed atomic.Pointer[time.Time]
}
