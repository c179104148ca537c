package server

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"
)

// Config is the server's settings. Each is a flag and a variable.
type Config struct {
	Storage storage.Config `embed:""`

	Listen          string   `env:"CURFEW_LISTEN" default:"127.0.0.1:8080" group:"Pages" help:"Address for pages, the API and MCP."`
	PublicURL       string   `env:"CURFEW_PUBLIC_URL" group:"Pages" placeholder:"URL" help:"Where people reach that address. Links are built from it. Default: http:// and the address."`
	TLSCert         string   `name:"tls-cert" env:"CURFEW_TLS_CERT" group:"Pages" placeholder:"FILE" help:"PEM certificate, to serve them over TLS."`
	TLSKey          string   `name:"tls-key" env:"CURFEW_TLS_KEY" group:"Pages" placeholder:"FILE" help:"Its PEM key."`
	ClientDocuments bool     `env:"CURFEW_CLIENT_DOCUMENTS" group:"Pages" help:"Tell agents' clients to identify themselves by a metadata document, which Curfew must then fetch from the internet."`
	TrustedProxies  []string `env:"CURFEW_TRUSTED_PROXIES" group:"Pages" placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed, on both listeners."`

	KubeListen     string `env:"CURFEW_KUBE_LISTEN" default:"127.0.0.1:8443" group:"Gateway" help:"Address for Kubernetes traffic, always TLS."`
	KubePublicURL  string `env:"CURFEW_KUBE_PUBLIC_URL" group:"Gateway" placeholder:"URL" help:"Where kubectl reaches that address. Default: https:// and the address."`
	KubeTLSCert    string `name:"kube-tls-cert" env:"CURFEW_KUBE_TLS_CERT" group:"Gateway" placeholder:"FILE" help:"PEM certificate to use instead of one from Curfew's own CA."`
	KubeTLSKey     string `name:"kube-tls-key" env:"CURFEW_KUBE_TLS_KEY" group:"Gateway" placeholder:"FILE" help:"Its PEM key."`
	KubeCA         string `name:"kube-ca" env:"CURFEW_KUBE_CA" group:"Gateway" placeholder:"FILE" help:"PEM authority for kubeconfigs to embed, or \"system\" for none. Default: Curfew's own CA; none with --kube-tls-cert."`
	PeerAddress    string `env:"CURFEW_PEER_ADDRESS" group:"Gateway" placeholder:"ADDRESS" help:"Where other replicas reach this one's gateway, for connectors and during an outage of the database. Default: its listen address, if that names one IP."`
	ConnectorImage string `env:"CURFEW_CONNECTOR_IMAGE" group:"Gateway" placeholder:"IMAGE" help:"The image that is suggested for new connectors."`
	AccountCalls   int    `env:"CURFEW_ACCOUNT_CALLS" default:"32" group:"Gateway" help:"Calls in flight for one account on each replica. Three times as many may wait. 0 is no limit."`
	AccountStreams int    `env:"CURFEW_ACCOUNT_STREAMS" default:"2000" group:"Gateway" help:"Open watches, logs, shells and port-forwards for one account on each replica. 0 is no limit."`
	NoticePrefix   string `env:"CURFEW_NOTICE_PREFIX" default:"curfew" group:"Gateway" help:"The word in front of notices in kubectl and agents."`

	MetricsListen string        `env:"CURFEW_METRICS_LISTEN" group:"Operation" placeholder:"ADDRESS" help:"Address for Prometheus metrics and profiles, which asks for no credential. Default: off."`
	DrainDelay    time.Duration `env:"CURFEW_DRAIN_DELAY" default:"0s" group:"Operation" help:"How long to go on serving after SIGTERM, with /readyz failing."`
	DrainTimeout  time.Duration `env:"CURFEW_DRAIN_TIMEOUT" default:"0s" group:"Operation" help:"How long shells, followed logs and port-forwards go on after SIGTERM."`
	OutageGrace   time.Duration `env:"CURFEW_OUTAGE_GRACE" default:"5m" group:"Operation" help:"How long the gateway serves on while no replica has the database. 0 turns that off."`

	MailConfig      `embed:""`
	OutsideConfig   `embed:""`
	KnowledgeConfig `embed:""`
}

var noticePrefix = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 ._-]{0,39}$`)

// tidy trims the settings and reports every bad one that can be told without the network.
func (c *Config) tidy() error {
	var errs []error
	for _, setting := range []*string{
		&c.Listen, &c.KubeListen, &c.MetricsListen, &c.NoticePrefix, &c.PeerAddress, &c.ConnectorImage,
	} {
		*setting = strings.TrimSpace(*setting)
	}
	if !noticePrefix.MatchString(c.NoticePrefix) {
		errs = append(errs, storage.BadSetting("CURFEW_NOTICE_PREFIX",
			errors.New("use 1 to 40 ASCII letters, digits, spaces, dots, hyphens and underscores")))
	}
	for variable, limit := range map[string]int{
		"CURFEW_ACCOUNT_CALLS": c.AccountCalls, "CURFEW_ACCOUNT_STREAMS": c.AccountStreams,
	} {
		if limit < 0 {
			errs = append(errs, storage.BadSetting(variable, errors.New("give a whole number, or 0 for no limit")))
		}
	}
	for variable, span := range map[string]time.Duration{
		"CURFEW_DRAIN_TIMEOUT": c.DrainTimeout, "CURFEW_OUTAGE_GRACE": c.OutageGrace,
	} {
		if span < 0 {
			errs = append(errs, storage.BadSetting(variable, errors.New("give a time such as 5m, or 0")))
		}
	}
	_, proxyErr := c.trustedProxies()
	_, mailErr := c.sender(nil)
	return errors.Join(append(errs, proxyErr, mailErr, c.KnowledgeConfig.tidy(), c.OutsideConfig.tidy(),
		tidyOrigin("CURFEW_PUBLIC_URL", &c.PublicURL, "https", "http"),
		tidyOrigin("CURFEW_KUBE_PUBLIC_URL", &c.KubePublicURL, "https"))...)
}

func tidyOrigin(variable string, value *string, schemes ...string) error {
	*value = strings.ToLower(strings.TrimRight(strings.TrimSpace(*value), "/"))
	if *value == "" {
		return nil
	}
	if u, err := url.Parse(*value); err == nil && u.Hostname() != "" {
		for _, scheme := range schemes {
			if *value == scheme+"://"+u.Host {
				return nil
			}
		}
	}
	return storage.BadSetting(variable, fmt.Errorf("give %s:// and a host, with no path",
		strings.Join(schemes, ":// or ")))
}

func (c *Config) trustedProxies() ([]*net.IPNet, error) {
	var networks []*net.IPNet
	for _, entry := range c.TrustedProxies {
		entry = strings.TrimSpace(entry)
		if ip, err := netip.ParseAddr(entry); err == nil {
			entry = netip.PrefixFrom(ip, ip.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(entry)
		if err != nil {
			return nil, storage.BadSetting("CURFEW_TRUSTED_PROXIES", err)
		}
		networks = append(networks, network)
	}
	return networks, nil
}
