package embedded

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// download fetches a checksummed build of a major version, 0 for the default, or finds it in the cache.
func download(ctx context.Context, major int) (string, error) {
	version, offered := map[int]embeddedpostgres.PostgresVersion{
		0: embeddedpostgres.V17, 15: embeddedpostgres.V15, 16: embeddedpostgres.V16,
		17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
	}[major]
	if !offered {
		return "", errors.New("no build of that version is offered")
	}
	cache, err := downloadCache()
	if err != nil {
		return "", err
	}
	slog.Info("PostgreSQL is not installed; using a downloaded build", "version", version, "cache", cache)
	build, err := embeddedpostgres.DownloadProvider{CacheDir: cache}.Acquire(ctx,
		embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	// The lease only guards against pruning the cache, which Curfew never does.
	if err := build.Release(); err != nil {
		return "", err
	}
	if os.Geteuid() == 0 {
		err = openToOthers(cache)
	}
	return filepath.Join(build.Dir, "bin"), err
}

// downloadCache is outside root's home for root, because another user runs the programs.
func downloadCache() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/curfew-postgresql", nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "curfew", "postgresql"), err
}

// openToOthers lets everyone read and run what the owner can.
func openToOthers(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		readRun := info.Mode() & 0o500
		return os.Chmod(path, info.Mode().Perm()|readRun>>3|readRun>>6)
	})
}
