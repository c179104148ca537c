package apiclient

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
)

// cachePath names a file of one kind in the user's cache directory, without giving its key away.
func cachePath(kind, key string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache directory: %w", err)
	}
	dir, name := filepath.Join(dir, "curfew", kind), sha256.Sum256([]byte(key))
	return filepath.Join(dir, hex.EncodeToString(name[:16])), os.MkdirAll(dir, 0o700)
}

// dropStale deletes, as far as it can, the files in a cache that nothing has written for a day.
func dropStale(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > input.Day {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
