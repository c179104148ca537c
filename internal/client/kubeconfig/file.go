// Package kubeconfig adds Curfew's contexts to a person's kubeconfig, and takes them out again. Each entry
// that it writes bears its owner in an extension, and it changes no entry without that mark.
package kubeconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/input"
)

const extension = "curfew"

var sections = []string{
	"apiVersion", "kind", "preferences", "clusters", "users", "contexts", "current-context", "extensions",
}

// File is the kubeconfig as kubectl sees it: the files in KUBECONFIG, or the one in the home directory.
type File struct {
	paths  *clientcmd.PathOptions
	config *clientcmdapi.Config
	loaded *clientcmdapi.Config // config before any change
}

// Load fails when one of the files cannot be parsed.
func Load() (*File, error) {
	paths := clientcmd.NewDefaultPathOptions()
	// KUBECONFIG=$KUBECONFIG:other can leave an empty name, which client-go would try to write to.
	names := slices.DeleteFunc(filepath.SplitList(os.Getenv(paths.EnvVar)), func(name string) bool { return name == "" })
	if err := os.Setenv(paths.EnvVar, strings.Join(names, string(filepath.ListSeparator))); err != nil {
		return nil, err
	}
	config, err := paths.GetStartingConfig()
	if err != nil {
		return nil, untouched(err.Error())
	}
	return &File{paths, config, config.DeepCopy()}, nil
}

// Edit is Load for a caller that will Save. client-go reads any YAML as a kubeconfig, and drops what it does
// not know when it writes, so the file that takes new entries must hold nothing else.
func Edit() (*File, error) {
	f, err := Load()
	if err != nil {
		return nil, err
	}
	name := f.paths.GetDefaultFilename()
	var found map[string]json.RawMessage
	if text, err := os.ReadFile(name); err == nil && yaml.Unmarshal(text, &found) == nil {
		for _, key := range slices.Sorted(maps.Keys(found)) {
			if !slices.Contains(sections, key) {
				return nil, untouched(fmt.Sprintf("%s has %q, which is no part of a kubeconfig", name, key))
			}
		}
	}
	return f, nil
}

func untouched(why string) error {
	return fmt.Errorf("%s; it was left untouched: mend it, or point KUBECONFIG at another file", input.Clip(why, 300))
}

// Mark says whose an entry is.
type Mark struct {
	URL     string `json:"url"`
	Tenant  string `json:"tenant"`
	Cluster string `json:"cluster"`
}

// Owner is the sign-in that wrote the entry; zero for an entry that is not Curfew's.
func (m Mark) Owner() apiclient.Address { return apiclient.Address{URL: m.URL, Tenant: m.Tenant} }

func (m Mark) addTo(extensions *map[string]runtime.Object) {
	raw, _ := json.Marshal(m) // strings always encode
	setExtension(extensions, extension, raw)
}

// setExtension keeps those of other tools.
func setExtension(extensions *map[string]runtime.Object, name string, raw []byte) {
	if *extensions == nil {
		*extensions = map[string]runtime.Object{}
	}
	(*extensions)[name] = &runtime.Unknown{Raw: raw, ContentType: runtime.ContentTypeJSON}
}

func markOf(extensions map[string]runtime.Object) (m Mark) {
	if stored, ok := extensions[extension].(*runtime.Unknown); !ok || json.Unmarshal(stored.Raw, &m) != nil {
		return Mark{}
	}
	return m
}

// Current is the mark of the current context.
func (f *File) Current() Mark { return f.MarkOf(f.config.CurrentContext) }

// MarkOf is the mark of a context, or zero.
func (f *File) MarkOf(context string) Mark { return f.contextMark(f.config.Contexts[context]) }

// contextMark is zero for one that now leads to another cluster or user: `kubectl config set-context` keeps
// the extension, but the context is then the person's own.
func (f *File) contextMark(c *clientcmdapi.Context) Mark {
	if c == nil {
		return Mark{}
	}
	mark, cluster, user := markOf(c.Extensions), f.config.Clusters[c.Cluster], f.config.AuthInfos[c.AuthInfo]
	if cluster != nil && markOf(cluster.Extensions) != mark || user != nil && markOf(user.Extensions) != mark {
		return Mark{}
	}
	return mark
}

// CurrentName is the current context, or "".
func (f *File) CurrentName() string { return f.config.CurrentContext }

// CurrentNamespace is the namespace in which kubectl acts when it is given none.
func (f *File) CurrentNamespace() string {
	if context := f.config.Contexts[f.config.CurrentContext]; context != nil && context.Namespace != "" {
		return context.Namespace
	}
	return "default"
}

// Remove takes out all of a sign-in's entries.
func (f *File) Remove(owner apiclient.Address) {
	f.remove(func(m Mark) bool { return m.Owner() == owner })
}

func (f *File) remove(doomed func(Mark) bool) {
	if doomed(f.Current()) {
		f.config.CurrentContext = ""
	}
	maps.DeleteFunc(f.config.Contexts, func(_ string, c *clientcmdapi.Context) bool { return doomed(f.contextMark(c)) })
	maps.DeleteFunc(f.config.Clusters, func(_ string, c *clientcmdapi.Cluster) bool {
		return doomed(markOf(c.Extensions))
	})
	maps.DeleteFunc(f.config.AuthInfos, func(_ string, u *clientcmdapi.AuthInfo) bool {
		return doomed(markOf(u.Extensions))
	})
}
