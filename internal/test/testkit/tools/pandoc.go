package tools

import (
	"context"
	"fmt"
)

// FindPandoc takes pandoc from PATH, else micromamba.
func FindPandoc(ctx context.Context) (string, error) {
	if pandoc := find("", "pandoc"); pandoc != "" {
		return pandoc, nil
	}
	dir, err := fromConda(ctx, "pandoc", "pandoc")
	if err != nil {
		return "", fmt.Errorf("put pandoc on PATH: %w", err)
	}
	return find(dir, "pandoc"), nil
}
