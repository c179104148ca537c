package upstream

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/upstream/upstreamsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Pool keeps one Conn per cluster, and replaces it when the credential changes.
type Pool struct {
	DB   *postgres.DB
	Keys *secret.Keyring
	// Tunnel reaches a cluster that has a connector.
	Tunnel func(clusterID uuid.UUID) http.RoundTripper

	mu    sync.RWMutex // guards conns
	conns map[uuid.UUID]versioned
}

type versioned struct {
	*Conn
	version int32
}

// Conn gives the cluster's Conn. It reads the database only if it holds a credential older than version.
func (p *Pool) Conn(ctx context.Context, clusterID uuid.UUID, version int32) (*Conn, error) {
	p.mu.RLock()
	held := p.conns[clusterID]
	p.mu.RUnlock()
	if held.Conn != nil && held.version >= version {
		return held.Conn, nil
	}

	row, err := upstreamsql.New(p.DB).Credential(ctx, clusterID)
	if err != nil {
		return nil, err
	}
	conn, err := p.dial(clusterID, row.Credential)
	if err != nil {
		return nil, err
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	held = p.conns[clusterID]
	if held.Conn != nil {
		if held.version >= row.CredentialVersion {
			return held.Conn, nil
		}
		held.CloseIdle()
	}
	if p.conns == nil {
		p.conns = map[uuid.UUID]versioned{}
	}
	p.conns[clusterID] = versioned{conn, row.CredentialVersion}
	return conn, nil
}

func (p *Pool) dial(clusterID uuid.UUID, sealed []byte) (*Conn, error) {
	if len(sealed) == 0 {
		return Through(p.Tunnel(clusterID)), nil
	}
	plain, err := p.Keys.Decrypt(label(clusterID), sealed)
	if err != nil {
		return nil, fmt.Errorf("open the credential of cluster %s: %w", clusterID, err)
	}
	var credential Credential
	if err := json.Unmarshal(plain, &credential); err != nil {
		return nil, err
	}
	return Dial(credential)
}

// Encrypt gives the form in which a cluster's credential is stored.
func (p *Pool) Encrypt(clusterID uuid.UUID, credential Credential) ([]byte, error) {
	plain, err := json.Marshal(credential)
	return p.Keys.Encrypt(label(clusterID), plain), err
}

// Close drops every idle connection.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, held := range p.conns {
		held.CloseIdle()
	}
	p.conns = nil
}

func label(clusterID uuid.UUID) string { return "cluster " + clusterID.String() }
