package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const gatewayAPIModule = "sigs.k8s.io/gateway-api@v1.5.1"

// FindTraefik takes traefik from PATH, else micromamba.
func FindTraefik(ctx context.Context) (string, error) {
	return fromPathOrConda(ctx, "traefik", "traefik")
}

// FindBubblewrap takes bwrap from PATH, else micromamba.
func FindBubblewrap(ctx context.Context) (string, error) {
	return fromPathOrConda(ctx, "bwrap", "bubblewrap")
}

func fromPathOrConda(ctx context.Context, program, condaPackage string) (string, error) {
	if path := find("", program); path != "" {
		return path, nil
	}
	dir, err := fromConda(ctx, condaPackage, condaPackage)
	if err != nil {
		return "", fmt.Errorf("put %s on PATH: %w", program, err)
	}
	return find(dir, program), nil
}

// FindPandoc takes pandoc from PATH, else micromamba.
func FindPandoc(ctx context.Context) (string, error) { return fromPathOrConda(ctx, "pandoc", "pandoc") }

// FindTinyproxy takes tinyproxy from PATH, else from apt, which needs root.
func FindTinyproxy(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "tinyproxy", "tinyproxy-bin")
}

// FindAsciinema takes asciinema from PATH, else from apt, which needs root.
func FindAsciinema(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "asciinema", "asciinema")
}

// FindGatewayAPI gives the directory of the Gateway API's standard definitions, from its own module.
func FindGatewayAPI(ctx context.Context) (string, error) {
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", gatewayAPIModule)
	download.Dir = os.TempDir() // outside this module, which does not depend on it
	out, err := download.Output()
	var module struct{ Dir string }
	if err != nil || json.Unmarshal(out, &module) != nil {
		return "", fmt.Errorf("download %s: %w\n%s", gatewayAPIModule, err, out)
	}
	return filepath.Join(module.Dir, "config", "crd", "standard"), nil
}
