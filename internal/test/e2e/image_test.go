//go:build image

package e2e

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// pullImage builds and pushes the image, and unpacks what a node of this machine's kind would pull.
func pullImage(t *testing.T) (root string, config v1.Config) {
	store := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer store.Close()
	target, err := name.ParseReference(strings.TrimPrefix(store.URL, "http://") + "/curfew:test")
	must(t, err)
	if o := finish(exec.Command("make", "-C", "../../..", "image",
		"VERSION=test", "PUSH="+target.String())); o.err != nil {
		t.Fatal(o.err, o.stderr)
	}
	index, err := remote.Index(target)
	must(t, err)
	must(t, validate.Index(index))
	image, err := remote.Image(target, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(t, err)
	file, err := image.ConfigFile()
	must(t, err)
	root = t.TempDir()
	unpack := exec.Command("tar", "-x", "-C", root)
	unpack.Stdin = mutate.Extract(image)
	must(t, unpack.Run())
	for _, mountPoint := range []string{"proc", "dev", "var/run/secrets/kubernetes.io/serviceaccount", "etc/curfew"} {
		must(t, os.MkdirAll(filepath.Join(root, mountPoint), 0o755))
	}
	return root, file.Config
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
