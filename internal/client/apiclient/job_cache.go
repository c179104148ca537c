package apiclient

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/curfew/curfew/internal/platform/secret"
)

const jobTokensLabel = "a job's tokens"

// jobFile says where this job's processes share their tokens, and under which key. The key comes from the job's own
// proof, so the next job on the same runner cannot read them.
func (s *Session) jobFile() (string, *secret.Keyring, error) {
	fromFile, _ := os.ReadFile(os.Getenv("CURFEW_ID_TOKEN_FILE")) // the exchange reports one that cannot be read
	proof := os.Getenv("CURFEW_ID_TOKEN") + string(fromFile) + os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	if proof == "" {
		return "", nil, errors.New("the job has no secret to make a key of")
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", s.URL, s.Tenant, s.pipeline.bot, s.audience(), proof))
	keys, err := secret.ParseKey(base64.StdEncoding.EncodeToString(key[:]))
	if err != nil {
		return "", nil, fmt.Errorf("make the job's key: %w", err)
	}
	path, err := cachePath("jobs", string(keys.Derive("file name")))
	return path, keys, err
}

// withJobTokens runs do on the job's tokens, in one process at a time, and keeps what it leaves. A job that has
// nowhere to write keeps them in memory, so each of its processes makes an exchange.
func (s *Session) withJobTokens(ctx context.Context, do func(*jobTokens) error) error {
	p := s.pipeline
	p.mu.Lock()
	defer p.mu.Unlock()
	path, keys, err := s.jobFile()
	if err != nil {
		return do(&p.kept)
	}
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(waiting, 10*time.Millisecond); err != nil {
		return do(&p.kept)
	}
	defer lock.Close()

	sealed, _ := os.ReadFile(path) // one that is missing or damaged is made again
	before, err := keys.Decrypt(jobTokensLabel, sealed)
	if shared := (jobTokens{}); err == nil && json.Unmarshal(before, &shared) == nil {
		p.kept = shared
	} else {
		dropStale(filepath.Dir(path))
	}
	err = do(&p.kept)
	if after, _ := json.Marshal(p.kept); !bytes.Equal(after, before) {
		_ = os.WriteFile(path, keys.Encrypt(jobTokensLabel, after), 0o600) // at worst, the next process asks again
	}
	return err
}
