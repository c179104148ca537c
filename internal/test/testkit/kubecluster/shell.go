package kubecluster

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// Shell runs real clients with one kubeconfig and a home of their own, so their caches start cold.
type Shell struct {
	Home       string
	Kubeconfig string // the file's path
	Program    string // kubectl's path
	Env        []string
}

// NewShell stores the kubeconfig until the cluster stops.
func (c *Cluster) NewShell(kubeconfig string) (*Shell, error) {
	home, err := os.MkdirTemp(c.dir, "home-")
	if err != nil {
		return nil, err
	}
	s := &Shell{Home: home, Kubeconfig: filepath.Join(home, "kubeconfig"), Program: c.programs.Kubectl}
	s.Env = []string{"HOME=" + home, "KUBECONFIG=" + s.Kubeconfig, "PATH=" + os.Getenv("PATH")}
	return s, os.WriteFile(s.Kubeconfig, []byte(kubeconfig), 0o600)
}

// Kubectl prepares a kubectl command.
func (s *Shell) Kubectl(ctx context.Context, args ...string) *exec.Cmd {
	return s.command(ctx, s.Program, args)
}

// ScriptEnv is the environment for a script that calls kubectl by name.
func (s *Shell) ScriptEnv() []string {
	return append(slices.Clone(s.Env), "PATH="+filepath.Dir(s.Program)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Helm prepares a helm command, installing helm if need be.
func (s *Shell) Helm(ctx context.Context, args ...string) (*exec.Cmd, error) {
	helm, err := tools.FindHelm(ctx)
	return s.command(ctx, helm, args), err
}

// Apply runs kubectl apply on a manifest.
func (s *Shell) Apply(ctx context.Context, manifest string) error {
	cmd := s.Kubectl(ctx, "apply", "--validate=false", "-f", "-")
	cmd.Stdin = strings.NewReader(manifest)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl apply: %w: %s", err, out)
	}
	return nil
}

func (s *Shell) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Home, s.Env[:len(s.Env):len(s.Env)]
	return cmd
}

// Kubeconfig writes one with a single context, named "throwaway".
func Kubeconfig(server string, ca []byte, token string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: throwaway
contexts:
- name: throwaway
  context: {cluster: throwaway, user: throwaway}
clusters:
- name: throwaway
  cluster:
    server: %s
    certificate-authority-data: %s
users:
- name: throwaway
  user:
    token: %s
`, server, base64.StdEncoding.EncodeToString(ca), token)
}
