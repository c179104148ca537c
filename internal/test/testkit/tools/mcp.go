package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	inspectorVersion   = "2.12.0"
	conformanceVersion = "0.1.16"
)

// MCP is the protocol's own Inspector and conformance suite.
type MCP struct {
	Inspector, Conformance string
	Env                    []string // puts a Node that can run them on PATH
}

// FindMCP installs both with npm. They need Node 22, which comes from PATH, else micromamba.
func FindMCP(ctx context.Context) (MCP, error) {
	node := filepath.Dir(find("", "node"))
	if exec.CommandContext(ctx, "node", "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() != nil {
		var err error
		node, err = fromConda(ctx, "node-22", "nodejs=22")
		if err != nil {
			return MCP{}, fmt.Errorf("install Node 22 or newer, or micromamba: %w", err)
		}
	}
	env := []string{"PATH=" + node + string(os.PathListSeparator) + os.Getenv("PATH")}
	dir, err := install(ctx, "mcp-"+inspectorVersion+"-"+conformanceVersion, func(dir string) error {
		return run(ctx, env, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund",
			"@modelcontextprotocol/inspector@"+inspectorVersion, "@modelcontextprotocol/conformance@"+conformanceVersion)
	})
	bin := filepath.Join(dir, "node_modules", ".bin")
	return MCP{Inspector: find(bin, "mcp-inspector"), Conformance: find(bin, "conformance"), Env: env}, err
}
