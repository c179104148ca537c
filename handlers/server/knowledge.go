package server

import (
	"crypto/x509"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/handlers/mcp"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/embedding"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/platform/buildinfo"
	"github.com/curfew/curfew/internal/platform/netguard"
)

// KnowledgeConfig is the settings of search and its MCP server.
type KnowledgeConfig struct {
	MCPRateLimit     int      `name:"mcp-rate-limit" env:"CURFEW_MCP_RATE_LIMIT" default:"100" group:"Knowledge" help:"Calls a second for each endpoint key, on each replica. 0 is no limit."`
	AllowedNetworks  []string `env:"CURFEW_ALLOWED_NETWORKS" group:"Knowledge" placeholder:"CIDR" help:"Networks that are not public, but that addresses given by users, such as a git source's, may be in."`
	EmbeddingsURL    string   `env:"CURFEW_EMBEDDINGS_URL" group:"Knowledge" placeholder:"URL" help:"An OpenAI-compatible API, such as https://api.openai.com/v1. It is sent every passage and query."`
	EmbeddingsModel  string   `env:"CURFEW_EMBEDDINGS_MODEL" group:"Knowledge" placeholder:"NAME" help:"Its model."`
	EmbeddingsAPIKey string   `name:"embeddings-api-key" env:"CURFEW_EMBEDDINGS_API_KEY" group:"Knowledge" placeholder:"KEY" help:"Its key."`

	// Roots replaces the system's certificate authorities for those addresses.
	Roots *x509.CertPool `kong:"-"`
}

func (c *KnowledgeConfig) tidy() error {
	_, err := c.network()
	if c.MCPRateLimit < 0 {
		err = errors.Join(err,
			storage.BadSetting("CURFEW_MCP_RATE_LIMIT", errors.New("give a number of calls a second, or 0 for no limit")))
	}
	for _, setting := range []*string{&c.EmbeddingsURL, &c.EmbeddingsModel, &c.EmbeddingsAPIKey} {
		*setting = strings.TrimSpace(*setting)
	}
	if u, bad := url.Parse(c.EmbeddingsURL); c.EmbeddingsURL != "" &&
		(bad != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		err = errors.Join(err, storage.BadSetting("CURFEW_EMBEDDINGS_URL", errors.New("give an http:// or https:// URL")))
	}
	return err
}

// network says where requests to addresses that users give may go.
func (c *KnowledgeConfig) network() (netguard.Policy, error) {
	policy := netguard.Policy{Proxy: http.ProxyFromEnvironment}
	for _, entry := range c.AllowedNetworks {
		entry = strings.TrimSpace(entry)
		network, err := netip.ParsePrefix(entry)
		if address, notOne := netip.ParseAddr(entry); notOne == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return netguard.Policy{}, storage.BadSetting("CURFEW_ALLOWED_NETWORKS",
				errors.New("give networks such as 10.20.0.0/16, with commas between them"))
		}
		policy.Allowed = append(policy.Allowed, network)
	}
	return policy, nil
}

// knowledge builds search and the endpoints, and serves them over MCP.
func (s *Server) knowledge() (*knowledge.Service, *endpoint.Service, error) {
	network, err := s.config.network()
	if err != nil {
		return nil, nil, err
	}
	// This client only inserts: the one that works cannot exist before its workers' services do.
	queue, err := river.NewClient(riverpgxv5.New(s.DB.Pool), &river.Config{Logger: s.log})
	if err != nil {
		return nil, nil, err
	}
	documents := &knowledge.Service{
		DB: s.DB, Keys: s.Keys, Jobs: queue, Log: s.log, Network: network, Roots: s.config.Roots,
	}
	if s.config.EmbeddingsURL != "" {
		documents.Embeddings = &embedding.Client{
			URL: s.config.EmbeddingsURL, Model: s.config.EmbeddingsModel, APIKey: s.config.EmbeddingsAPIKey,
		}
	}
	s.background(documents.Warm)
	endpoints := &endpoint.Service{DB: s.DB, PublicURL: s.config.PublicURL}

	served := mcp.NewKnowledge(s.mcpSite(), endpoint.NewGate(s.DB, s.config.MCPRateLimit), endpoints, documents)
	served.Mount(s.echo)
	return documents, endpoints, nil
}

func (s *Server) mcpSite() mcp.Site {
	return mcp.Site{DB: s.DB, PublicURL: s.config.PublicURL, Version: buildinfo.Version(), Log: s.log, Now: s.now}
}
