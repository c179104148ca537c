package kubeconfig

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/wire"
)

func TestMergesNeverTouchOtherEntries(t *testing.T) {
	owners := []apiclient.Address{
		{URL: "https://h", Tenant: "acme"}, {URL: "https://h:444", Tenant: "acme"}, {URL: "https://h", Tenant: "other"},
	}
	names := rapid.SampledFrom([]string{
		"prod", "lab", "prod@acme.h", "prod@acme.h-3", "curfew-prod@acme.h", "curfew-lab@other.h",
	})
	rapid.Check(t, func(r *rapid.T) {
		f := &File{config: clientcmdapi.NewConfig()}
		for _, name := range rapid.SliceOf(names).Draw(r, "own") {
			f.config.Clusters[name], f.config.AuthInfos[name] = &clientcmdapi.Cluster{
				Server: "own",
			}, &clientcmdapi.AuthInfo{Token: "own"}
			f.config.Contexts[name], f.config.CurrentContext = &clientcmdapi.Context{Cluster: name, AuthInfo: name}, name
			if rapid.Bool().Draw(r, "once Curfew's, and pointed elsewhere since") {
				Mark{owners[0].URL, owners[0].Tenant, "prod"}.addTo(&f.config.Contexts[name].Extensions)
			}
		}
		before := f.config.DeepCopy()
		for _, owner := range rapid.SliceOfN(rapid.SampledFrom(owners), 1, 6).Draw(r, "logins") {
			var contexts []wire.KubeContext
			for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"prod", "lab"}), rapid.ID).
				Draw(r, "clusters") {
				contexts = append(contexts, wire.KubeContext{Cluster: name, Server: owner.URL + owner.Tenant + name})
			}
			for i, m := range f.Merge(owner, "/bin/curfew", contexts) {
				c := f.config.Contexts[m.Name]
				if f.config.Clusters[c.Cluster].Server != contexts[i].Server ||
					f.config.AuthInfos[c.AuthInfo].Exec.Args[2] != owner.URL {
					r.Fatalf("%s leads elsewhere", m.Name)
				}
				if m.Bypassed != (before.Contexts[m.Cluster] != nil) {
					r.Fatalf("%s: bypassed is %t", m.Name, m.Bypassed)
				}
			}
		}
		for _, owner := range owners {
			f.Remove(owner)
		}
		if !reflect.DeepEqual(f.config, before) {
			r.Fatalf("got %+v, want %+v", f.config, before)
		}
	})
}

func TestAMergeKeepsWhatAPersonSet(t *testing.T) {
	const entry = "curfew-prod@acme.h"
	t.Setenv("XDG_CONFIG_HOME", "/dotfiles")
	t.Setenv("XDG_CACHE_HOME", "")
	for want, set := range map[string]func(*clientcmdapi.Cluster){
		"new,,false": func(*clientcmdapi.Cluster) {},
		",/own.pem,false": func(c *clientcmdapi.Cluster) {
			c.CertificateAuthority, c.CertificateAuthorityData = "/own.pem", nil
		},
		"own,,false":       func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = []byte("own") },
		",,true":           func(c *clientcmdapi.Cluster) { c.InsecureSkipTLSVerify, c.CertificateAuthorityData = true, nil },
		",/both.pem,false": func(c *clientcmdapi.Cluster) { c.CertificateAuthority = "/both.pem" },
	} {
		t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "config"))
		merge := func(authority string, then func(*clientcmdapi.Config)) {
			f, err := Edit()
			if err != nil {
				t.Fatal(err)
			}
			f.Merge(apiclient.Address{URL: "https://h", Tenant: "acme"}, "/bin/curfew",
				[]wire.KubeContext{{Cluster: "prod", Server: "https://h/k8s", CA: authority}})
			then(f.config)
			if err := f.Save(); err != nil {
				t.Fatal(err)
			}
		}
		merge("old", func(config *clientcmdapi.Config) {
			set(config.Clusters[entry])
			plugin := config.AuthInfos[entry].Exec
			plugin.Env = append(plugin.Env, clientcmdapi.ExecEnvVar{Name: "HTTPS_PROXY", Value: "proxy"})
		})
		merge("new", func(config *clientcmdapi.Config) {
			c := config.Clusters[entry]
			got := fmt.Sprintf("%s,%s,%t", c.CertificateAuthorityData, c.CertificateAuthority, c.InsecureSkipTLSVerify)
			variables := fmt.Sprint(config.AuthInfos[entry].Exec.Env)
			if got != want || variables != "[{HTTPS_PROXY proxy} {XDG_CONFIG_HOME /dotfiles}]" {
				t.Errorf("got %s with %s, want %s", got, variables, want)
			}
		})
	}
}
