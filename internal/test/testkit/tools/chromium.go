package tools

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-rod/rod/lib/launcher"
)

// FindChromium takes Chromium from PATH, else from apt when root, else from rod's download.
func FindChromium(ctx context.Context) (string, error) {
	if path, found := launcher.LookPath(); found {
		return path, nil
	}
	var aptErr error
	if os.Geteuid() == 0 && find("", "apt-get") != "" {
		_, aptErr = install(ctx, "chromium-apt", func(string) error { return fromApt(ctx, "chromium") })
		if path, found := launcher.LookPath(); found {
			return path, nil
		}
	}
	download := launcher.NewBrowser()
	download.Context = ctx
	dir, err := install(ctx, "chromium", func(dir string) error {
		download.RootDir = dir
		return download.Download()
	})
	if err != nil {
		return "", fmt.Errorf("put chromium on PATH: %w", errors.Join(aptErr, err))
	}
	download.RootDir = dir
	return download.BinPath(), nil
}
