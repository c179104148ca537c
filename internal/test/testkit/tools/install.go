// Package tools finds the programs that tests and the sandbox run, and installs the missing ones into
// the user's cache directory.
package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// install returns the cache's directory of that name, after fill has once succeeded on it. Test
// binaries run side by side, so they take turns.
func install(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "curfew", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	complete := filepath.Join(dir, ".complete")
	if _, err := os.Stat(complete); err == nil {
		return dir, nil
	}
	fmt.Fprintf(os.Stderr, "Installing %s into %s (once)\n", name, dir)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, os.WriteFile(complete, nil, 0o644)
}

func run(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func fromConda(ctx context.Context, name string, packages ...string) (bin string, err error) {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", err
	}
	dir, err := install(ctx, name, func(dir string) error {
		args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		return run(ctx, nil, "micromamba", append(args, packages...)...)
	})
	return filepath.Join(dir, "bin"), err
}

func fromApt(ctx context.Context, name string) error {
	return run(ctx, []string{"DEBIAN_FRONTEND=noninteractive"}, "sh", "-c",
		"apt-get update -qq && apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-remove --no-install-recommends "+name)
}

// find looks for a program in dir, or on PATH when dir is empty. It returns "" for none.
func find(dir, name string) string {
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	return path
}
