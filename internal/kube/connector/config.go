package connector

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/locales"
)

// Config is the connector's settings. Each is a flag and, but for the kubeconfig's, a variable.
type Config struct {
	URL        string `env:"CURFEW_CONNECTOR_URL" placeholder:"URL" help:"The address of Curfew's gateway."`
	Token      string `env:"CURFEW_CONNECTOR_TOKEN" help:"The cluster's connector token. Prefer the variable, since other users can see flags."`
	CA         string `name:"ca" env:"CURFEW_CONNECTOR_CA" placeholder:"FILE" help:"PEM authority of the gateway's certificate. Default, or if the file is empty: the system's."`
	Kubeconfig string `placeholder:"FILE" predictor:"file" help:"How to reach the cluster. Default: the pod's ServiceAccount, or else what kubectl uses."`
	Context    string `placeholder:"NAME" help:"The kubeconfig's context. Default: its current one."`
	Listen     string `env:"CURFEW_CONNECTOR_LISTEN" placeholder:"ADDRESS" help:"Address for /healthz, /readyz and /metrics. Default: off."`

	DrainTimeout time.Duration `env:"CURFEW_CONNECTOR_DRAIN_TIMEOUT" default:"0s" help:"How long shells, followed logs and port-forwards go on after SIGTERM."`

	ceiling.Settings `embed:""`
}

func badSetting(name string, why error) error {
	return fmt.Errorf("CURFEW_CONNECTOR_%s (--%s): %w", strings.ToUpper(name), strings.ReplaceAll(name, "_", "-"), why)
}

// policy trims the settings and reports every bad one that can be told without reading a file.
func (c *Config) policy() (binding.Policy, error) {
	var errs []error
	c.URL, c.Token = strings.TrimRight(strings.TrimSpace(c.URL), "/"), strings.TrimSpace(c.Token)
	if u, err := url.Parse(c.URL); err != nil || u.Hostname() == "" || c.URL != "https://"+u.Host {
		errs = append(errs, badSetting("url", errors.New("give https:// and the gateway's host, with no path")))
	}
	if c.DrainTimeout < 0 {
		errs = append(errs, badSetting("drain_timeout", errors.New("give a time such as 1h, or 0")))
	}
	owner, err := tunnel.OwnerOf(c.Token)
	if err != nil {
		errs = append(errs, badSetting("token", err))
	}
	limit, err := c.Parse(podNamespace()...)
	if err != nil {
		for _, f := range fault.All(err) {
			errs = append(errs, badSetting(f.Field, errors.New(f.In(locales.English))))
		}
	}
	return binding.Policy{Workspace: owner.Workspace, ClusterID: owner.ClusterID, Ceiling: limit}, errors.Join(errs...)
}

// client reaches Curfew, through HTTPS_PROXY if that is set.
func (c *Config) client() (*http.Client, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CA != "" {
		text, err := os.ReadFile(c.CA)
		if err != nil {
			return nil, badSetting("ca", err)
		}
		if strings.TrimSpace(string(text)) != "" {
			secure.RootCAs = x509.NewCertPool()
			if !secure.RootCAs.AppendCertsFromPEM(text) {
				return nil, badSetting("ca", errors.New("the file holds no whole PEM certificate"))
			}
		}
	}
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

func (c *Config) cluster() (*upstream.Conn, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.Kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no cluster to connect: run in a pod with a ServiceAccount, or give --kubeconfig")
	} else if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return upstream.DialAs(config)
}

// podNamespace gives the namespace of the pod that this runs in, if it runs in one.
func podNamespace() []string {
	name, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	return strings.Fields(string(name))
}
