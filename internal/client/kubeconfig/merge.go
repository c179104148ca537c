package kubeconfig

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/wire"
)

// ExecVersion is the version of the credential protocol that kubectl and `curfew token` speak.
const ExecVersion = "client.authentication.k8s.io/v1"

// Merged is one cluster's context after a merge.
type Merged struct {
	Name, Cluster, Namespace string
	// Bypassed is set when another context has the cluster's own name and does not go through a Curfew.
	Bypassed bool
}

// Merge gives a sign-in one context for each cluster, whose credentials come from program, and drops those
// of clusters that are gone. It sets the current context only when there is none. The flags go to `curfew token`.
func (f *File) Merge(owner apiclient.Address, program string, contexts []wire.KubeContext, flags ...string) []Merged {
	f.remove(func(m Mark) bool {
		return m.Owner() == owner &&
			!slices.ContainsFunc(contexts, func(c wire.KubeContext) bool { return c.Cluster == m.Cluster })
	})
	merged := make([]Merged, len(contexts))
	for i, c := range contexts {
		merged[i] = f.merge(Mark{owner.URL, owner.Tenant, c.Cluster}, program, c, flags)
	}
	if f.config.CurrentContext == "" && len(contexts) > 0 {
		f.config.CurrentContext = merged[wire.FirstUsable(contexts)].Name
	}
	return merged
}

func (f *File) merge(mark Mark, program string, c wire.KubeContext, flags []string) Merged {
	host := mark.URL
	if u, err := url.Parse(mark.URL); err == nil {
		host = u.Hostname()
	}
	long := mark.Cluster + "@" + mark.Tenant + "." + host

	clusterName, cluster := entry(f.config.Clusters, mark, func(c *clientcmdapi.Cluster) Mark {
		return markOf(c.Extensions)
	}, "curfew-"+long)
	cluster.Server = c.Server
	setAuthority(cluster, []byte(c.CA))
	mark.addTo(&cluster.Extensions)

	userName, user := entry(f.config.AuthInfos, mark, func(u *clientcmdapi.AuthInfo) Mark {
		return markOf(u.Extensions)
	}, "curfew-"+long)
	mark.addTo(&user.Extensions)
	user.Exec = &clientcmdapi.ExecConfig{
		Env:        pluginEnvironment(user.Exec),
		APIVersion: ExecVersion, Command: program, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Args: append([]string{
			"token", "--url", mark.URL, "--tenant", mark.Tenant, "--cluster", mark.Cluster,
		}, flags...),
		InstallHint: "The curfew command has moved. Run `curfew kubeconfig` to point this context at it again.",
	}

	name, context := entry(f.config.Contexts, mark, f.contextMark, mark.Cluster, long)
	context.Cluster, context.AuthInfo = clusterName, userName
	mark.addTo(&context.Extensions)
	if context.Namespace == "" || context.Namespace == "default" { // any other may be the person's own choice
		context.Namespace = c.Namespace
	}
	return Merged{
		Name: name, Cluster: mark.Cluster, Namespace: context.Namespace, Bypassed: f.bypasses(mark.Cluster, c.Server),
	}
}

// authorityExtension holds the digest of the authority that Curfew last gave, to tell it from a person's own.
const authorityExtension = "curfew-authority"

// setAuthority leaves alone a person's own choice of what to trust. kubectl refuses an entry that has two.
func setAuthority(cluster *clientcmdapi.Cluster, authority []byte) {
	digest := func(data []byte) []byte { return fmt.Appendf(nil, `{"sha256":"%x"}`, sha256.Sum256(data)) }
	given, known := cluster.Extensions[authorityExtension].(*runtime.Unknown)
	embedded := cluster.CertificateAuthorityData
	switch {
	case cluster.CertificateAuthority != "" || cluster.InsecureSkipTLSVerify:
		cluster.CertificateAuthorityData = nil
	case !known || len(embedded) == 0 || bytes.Equal(given.Raw, digest(embedded)):
		cluster.CertificateAuthorityData = authority
	}
	setExtension(&cluster.Extensions, authorityExtension, digest(authority))
}

// pluginEnvironment keeps a person's own variables, and adds where the sign-in is stored. A desktop client starts
// kubectl without the shell's variables.
func pluginEnvironment(earlier *clientcmdapi.ExecConfig) (variables []clientcmdapi.ExecEnvVar) {
	if earlier != nil {
		variables = earlier.Env
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		variables = slices.DeleteFunc(variables, func(v clientcmdapi.ExecEnvVar) bool { return v.Name == name })
		if value := os.Getenv(name); value != "" {
			variables = append(variables, clientcmdapi.ExecEnvVar{Name: name, Value: value})
		}
	}
	return variables
}

// entry finds the one with this mark, however it was renamed. Otherwise it adds one under the first free name.
func entry[T any](entries map[string]*T, mark Mark, markIn func(*T) Mark, names ...string) (string, *T) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if markIn(entries[name]) == mark {
			return name, entries[name]
		}
	}
	last := names[len(names)-1]
	for i := 0; ; i++ {
		if i == len(names) {
			names = append(names, last+"-"+strconv.Itoa(i+1))
		}
		if entries[names[i]] == nil {
			entries[names[i]] = new(T)
			return names[i], entries[names[i]]
		}
	}
}

func (f *File) bypasses(name, server string) bool {
	context := f.config.Contexts[name]
	if context == nil || f.contextMark(context) != (Mark{}) {
		return false
	}
	gateway, _, _ := strings.Cut(server, "/k8s/")
	cluster := f.config.Clusters[context.Cluster]
	return cluster == nil || !strings.HasPrefix(cluster.Server, gateway+"/k8s/")
}
