package kubeconfig

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/wire"
)

// WriteOverlay writes a kubeconfig whose current context is on one cluster, and returns the value of KUBECONFIG that
// puts it before the person's own files. An empty namespace keeps that of the person's context. Nothing in it is
// secret.
func (f *File) WriteOverlay(
	path string, owner apiclient.Address, program string, on wire.KubeContext, namespace string, flags ...string,
) (string, error) {
	if err := clientcmd.ResolveLocalPaths(f.config); err != nil {
		return "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	merged := f.merge(Mark{owner.URL, owner.Tenant, on.Cluster}, program, on, flags)
	context := f.config.Contexts[merged.Name]
	context.Namespace = cmp.Or(namespace, context.Namespace)
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: merged.Name,
		Contexts:       map[string]*clientcmdapi.Context{merged.Name: context},
		Clusters:       map[string]*clientcmdapi.Cluster{context.Cluster: f.config.Clusters[context.Cluster]},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{context.AuthInfo: f.config.AuthInfos[context.AuthInfo]},
	}, path)
	files := append([]string{path}, f.paths.GetLoadingPrecedence()...)
	return strings.Join(files, string(filepath.ListSeparator)), err
}
