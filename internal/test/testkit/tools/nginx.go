package tools

import (
	"cmp"
	"context"
	"fmt"
)

// FindNginx takes nginx from PATH, else micromamba.
func FindNginx(ctx context.Context) (string, error) {
	if nginx := cmp.Or(find("", "nginx"), find("/usr/sbin", "nginx")); nginx != "" {
		return nginx, nil
	}
	dir, err := fromConda(ctx, "nginx", "nginx")
	if err != nil {
		return "", fmt.Errorf("put nginx on PATH: %w", err)
	}
	return cmp.Or(find(dir+"/../sbin", "nginx"), find(dir, "nginx")), nil
}
