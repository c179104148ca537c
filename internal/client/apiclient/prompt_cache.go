package apiclient

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/curfew/curfew/internal/grants/notice"
)

// PromptCache is the file in which the grants of a session are kept for a shell's prompt. Their times are by this
// machine's clock. Nothing depends on it, so its failures are not reported.
type PromptCache struct{ path string }

// PromptCache is the session's own.
func (s *Session) PromptCache() PromptCache {
	key := s.URL + " " + s.Tenant + " " + s.given
	if s.pipeline != nil {
		key += " " + s.pipeline.bot
	}
	path, _ := cachePath("prompt", key)
	return PromptCache{path}
}

// Read gives what was last saved.
func (g PromptCache) Read() (grants []notice.Grant) {
	text, _ := os.ReadFile(g.path)
	_ = json.Unmarshal(text, &grants)
	return grants
}

// Save replaces the file in one step, since a prompt may be reading it.
func (g PromptCache) Save(grants []notice.Grant) {
	if g.path == "" {
		return
	}
	dropStale(filepath.Dir(g.path))
	if file, err := os.CreateTemp(filepath.Dir(g.path), "writing-"); err == nil {
		if errors.Join(json.NewEncoder(file).Encode(grants), file.Close()) != nil || os.Rename(file.Name(), g.path) != nil {
			_ = os.Remove(file.Name())
		}
	}
}

// Claim reports whether the file is older than age and the caller is the one to refresh it. The file counts as fresh
// from then on, so that a server that is down is not asked at every prompt.
func (g PromptCache) Claim(age time.Duration) bool {
	info, err := os.Stat(g.path)
	if err != nil {
		return os.WriteFile(g.path, nil, 0o600) == nil
	}
	return time.Since(info.ModTime()).Abs() > age && os.Chtimes(g.path, time.Now(), time.Now()) == nil
}
