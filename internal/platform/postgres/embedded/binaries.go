package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const oldestMajor = 15

// BinDir finds PostgreSQL's programs for the data directory dir: the major version that wrote its data
// or, for a new one, the newest installed. If none is installed it downloads one.
func BinDir(ctx context.Context, dir string) (string, error) {
	want, err := dataMajor(dir)
	if err != nil {
		return "", err
	}
	best, bestMajor := "", oldestMajor-1
	for _, bin := range installed() {
		if major := programMajor(ctx, bin); major > bestMajor && (want == 0 || major == want) {
			best, bestMajor = bin, major
		}
	}
	if best != "" {
		return best, nil
	}
	bin, err := download(ctx, want)
	switch {
	case err == nil:
		return bin, nil
	case want != 0:
		return "", fmt.Errorf(
			"the data was written by PostgreSQL %d, which is not installed; install that version (download: %w)", want, err,
		)
	default:
		return "", fmt.Errorf("install PostgreSQL %d or newer, or set CURFEW_DATABASE_URL (download: %w)", oldestMajor, err)
	}
}

// dataMajor is 0 for a directory that has no database yet.
func dataMajor(dir string) (int, error) {
	file := filepath.Join(dir, "postgres", "data", "PG_VERSION")
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", file, err)
	}
	return major, nil
}

func installed() (bins []string) {
	var programs []string
	if program, err := exec.LookPath("postgres"); err == nil {
		programs = append(programs, program)
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin/postgres",
		"/usr/pgsql-*/bin/postgres",
		"/usr/libexec/postgresql*/postgres",
		"/opt/homebrew/opt/postgresql*/bin/postgres",
		"/usr/local/opt/postgresql*/bin/postgres",
		`C:\Program Files\PostgreSQL\*\bin\postgres.exe`,
	} {
		matches, _ := filepath.Glob(pattern) // fails only for a malformed pattern
		programs = append(programs, matches...)
	}
	for _, program := range programs {
		if target, err := filepath.EvalSymlinks(program); err == nil && usable(target) {
			bins = append(bins, filepath.Dir(target))
		}
	}
	return bins
}

// usable is false for a program in a private directory of root's, which PostgreSQL's user cannot run.
func usable(program string) bool {
	if os.Geteuid() != 0 {
		return true
	}
	for path := program; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return true
}

// programMajor is 0 for a program that does not run.
func programMajor(ctx context.Context, bin string) (major int) {
	if out, err := exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version").Output(); err == nil {
		_, _ = fmt.Sscanf(string(out), "postgres (PostgreSQL) %d", &major)
	}
	return major
}
