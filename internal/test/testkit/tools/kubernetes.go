package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	kubernetesVersion = "1.34"
	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
	helmModule        = "helm.sh/helm/v3/cmd/helm@v3.19.0"
)

// Kubernetes holds the paths of programs that work together.
type Kubernetes struct {
	Etcd, APIServer, Kubectl string
	ControllerManager        string // empty when the source has none, as setup-envtest does
}

// FindKubernetes takes a whole set from PATH or KUBEBUILDER_ASSETS, else micromamba, else setup-envtest.
func FindKubernetes(ctx context.Context) (Kubernetes, error) {
	for _, dir := range []string{os.Getenv("KUBEBUILDER_ASSETS"), ""} {
		if set := setIn(dir); set.complete() && set.matched(ctx) {
			return set, nil
		}
	}
	bin, condaErr := fromConda(ctx, "kubernetes-"+kubernetesVersion,
		"kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion, "etcd")
	if condaErr == nil {
		return setIn(bin), nil
	}
	dir, err := install(ctx, "envtest-"+kubernetesVersion, func(dir string) error {
		return run(ctx, nil, "go", "run", setupEnvtest, "use", kubernetesVersion+".x", "--bin-dir", dir)
	})
	if err == nil {
		releases, _ := filepath.Glob(filepath.Join(dir, "k8s", "*"))
		if len(releases) > 0 {
			return setIn(releases[0]), nil
		}
	}
	return Kubernetes{}, fmt.Errorf(
		"put etcd, kube-apiserver and a matching kubectl on PATH or in KUBEBUILDER_ASSETS: %w", errors.Join(condaErr, err),
	)
}

func setIn(dir string) Kubernetes {
	return Kubernetes{
		Etcd: find(dir, "etcd"), APIServer: find(dir, "kube-apiserver"), Kubectl: find(dir, "kubectl"),
		ControllerManager: find(dir, "kube-controller-manager"),
	}
}

func (k Kubernetes) complete() bool { return k.Etcd != "" && k.APIServer != "" && k.Kubectl != "" }

// matched holds when kubectl is within the one minor version of the server that Kubernetes supports.
func (k Kubernetes) matched(ctx context.Context) bool {
	server, client := minorVersion(ctx, k.APIServer, "--version"), minorVersion(ctx, k.Kubectl, "version", "--client")
	return client > 0 && max(server-client, client-server) <= 1
}

// minorVersion is 0 for anything but a plain release: a vendor's wrapper, whose version has a suffix,
// makes requests of its own.
func minorVersion(ctx context.Context, program string, args ...string) int {
	out, _ := exec.CommandContext(ctx, program, args...).Output()
	match := regexp.MustCompile(`v1\.(\d+)\.\d+\s`).FindSubmatch(out)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(string(match[1]))
	return minor
}

// FindHelm takes helm from PATH, else micromamba, else builds it.
func FindHelm(ctx context.Context) (string, error) {
	if helm := find("", "helm"); helm != "" {
		return helm, nil
	}
	dir, err := fromConda(ctx, "helm", "kubernetes-helm")
	if err != nil {
		dir, err = install(ctx, "helm-built", func(dir string) error {
			return run(ctx, []string{"GOBIN=" + dir}, "go", "install", helmModule)
		})
	}
	return find(dir, "helm"), err
}
