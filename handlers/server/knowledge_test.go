package server

import (
	"net/netip"
	"strings"
	"testing"
)

func TestABadKnowledgeSettingIsNamedAndNotQuoted(t *testing.T) {
	for variable, config := range map[string]KnowledgeConfig{
		"CURFEW_MCP_RATE_LIMIT":   {MCPRateLimit: -1},
		"CURFEW_ALLOWED_NETWORKS": {AllowedNetworks: []string{"hunter2"}},
		"CURFEW_EMBEDDINGS_URL":   {EmbeddingsURL: "me:hunter2@example.com/v1"},
	} {
		if err := config.tidy(); err == nil || !strings.Contains(err.Error(), variable) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", variable, err)
		}
	}
}

func TestAllowedNetworksTakeAddressesAndRanges(t *testing.T) {
	policy, err := (&KnowledgeConfig{AllowedNetworks: []string{"10.20.0.0/16", " 192.168.4.7"}}).network()
	for address, want := range map[string]bool{
		"10.20.9.9": true, "10.21.0.1": false, "192.168.4.7": true, "192.168.4.8": false,
	} {
		if err != nil || policy.Permits(netip.MustParseAddr(address)) != want {
			t.Errorf("%s: want %v; error %v", address, want, err)
		}
	}
}
