package tools

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
)

// FindPgBouncer takes pgbouncer from PATH, else from apt, which needs root.
func FindPgBouncer(ctx context.Context) (string, error) {
	if found := cmp.Or(find("", "pgbouncer"), find("/usr/sbin", "pgbouncer")); found != "" {
		return found, nil
	}
	if _, err := install(ctx, "pgbouncer-apt", func(string) error { return fromApt(ctx, "pgbouncer") }); err != nil {
		return "", fmt.Errorf("put pgbouncer on PATH: %w", err)
	}
	return exec.LookPath("/usr/sbin/pgbouncer")
}
