package tools

import (
	"context"
	"fmt"
	"os/exec"
)

// FindOathtool takes oathtool from PATH, else from apt, which needs root.
func FindOathtool(ctx context.Context) (string, error) {
	if find("", "oathtool") == "" {
		if _, err := install(ctx, "oathtool-apt", func(string) error { return fromApt(ctx, "oathtool") }); err != nil {
			return "", fmt.Errorf("put oathtool on PATH: %w", err)
		}
	}
	return exec.LookPath("oathtool")
}
