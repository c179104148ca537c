package tools

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
)

// FindOathtool takes oathtool from PATH, else from apt.
func FindOathtool(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "oathtool", "oathtool")
}

// FindPgBouncer does the same for pgbouncer.
func FindPgBouncer(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "pgbouncer", "pgbouncer")
}

// FindShell does the same for bash, zsh or busybox.
func FindShell(ctx context.Context, name string) (string, error) {
	return fromPathOrApt(ctx, name, name)
}

// fromPathOrApt needs root to install. It also looks where Debian puts servers, which may not be on PATH.
func fromPathOrApt(ctx context.Context, program, debianPackage string) (string, error) {
	look := func() string { return cmp.Or(find("", program), find("/usr/sbin", program)) }
	if look() == "" {
		if _, err := install(ctx, program+"-apt", func(string) error { return fromApt(ctx, debianPackage) }); err != nil {
			return "", fmt.Errorf("put %s on PATH: %w", program, err)
		}
	}
	return exec.LookPath(cmp.Or(look(), program))
}
