//go:build image

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// imageConfig is the part of an image's configuration that a container runtime needs.
type imageConfig struct {
	User                 string
	Entrypoint, Cmd, Env []string
}

// pullImage has the image tool's own test build, push, pull and unpack the image, since only its module has the
// libraries for that.
func pullImage(t *testing.T) (root string, config imageConfig) {
	dir := t.TempDir()
	pull := exec.Command("go", "test", "-C", "../../../deploy/image", "-tags=image", "-timeout=25m", ".", "-into", dir)
	if o := finish(pull); o.err != nil {
		t.Fatal(o.err, o.stdout, o.stderr)
	}
	must(t, json.Unmarshal(world.Must(os.ReadFile(filepath.Join(dir, "config.json"))), &config))
	root = filepath.Join(dir, "root")
	for _, mountPoint := range []string{"proc", "dev", "var/run/secrets/kubernetes.io/serviceaccount", "etc/curfew"} {
		must(t, os.MkdirAll(filepath.Join(root, mountPoint), 0o755))
	}
	return root, config
}

func TestTheImageServesAndConnectsAsItsOwnUserOnAReadOnlyRoot(t *testing.T) {
	root, image := pullImage(t)
	bwrap, err := tools.FindBubblewrap(t.Context())
	must(t, err)
	user, group, _ := strings.Cut(image.User, ":")
	container := func(mounts, env []string, args ...string) *exec.Cmd {
		command := exec.Command(bwrap, slices.Concat([]string{
			"--unshare-user", "--uid", user, "--gid", group, "--cap-drop", "ALL", "--die-with-parent",
			"--ro-bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		}, mounts, image.Entrypoint, args)...)
		command.Env = slices.Concat(image.Env, env)
		return command
	}
	wantText(t, "its version", finish(container(nil, nil, "version")).stdout, "curfew test\n")

	store := storage.Config{DatabaseURL: pgtest.New(t), SecretKey: secret.NewKey()}
	curfew, _ := harness.SpawnWith(t, store, func(env []string) *exec.Cmd {
		return container(nil, append(env, "CURFEW_DATABASE_URL="+pgtest.NewRelay(t, store.DatabaseURL).URL), image.Cmd...)
	})
	s, config := newConnectorScene(t, curfew)

	// The connector finds its cluster as it does in a pod.
	account := t.TempDir()
	must(t, os.WriteFile(filepath.Join(account, "token"), []byte(gatewayCredential(t)), 0o644))
	must(t, os.WriteFile(filepath.Join(account, "ca.crt"), sharedCluster(t).CA, 0o644))
	mounts := []string{
		"--ro-bind", account, "/var/run/secrets/kubernetes.io/serviceaccount",
		"--ro-bind", filepath.Dir(config.CA), "/etc/curfew",
	}
	config.CA = "/etc/curfew/ca.pem"
	harness.RunUntil(t, container(mounts, append(harness.ConnectorEnv(config), "KUBERNETES_SERVICE_HOST=127.0.0.1",
		"KUBERNETES_SERVICE_PORT="+portOf(strings.TrimPrefix(sharedCluster(t).URL, "https://"))), "connector"),
		"msg=connected")

	g := s.grant("developer", "1h")
	s.ana.Page("/", "developer")
	wantText(t, "exec", s.kubectl("exec", "web", "--", "echo", "in").stdout, "in\n")
	s.revoke(g)
	wantWithin(t, "after the revoke", s.refused("get", "pods"), "was revoked")
}
