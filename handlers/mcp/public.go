package mcp

import (
	"context"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// health is public. It answers 503 while the database is out of reach, since no call could be served.
func (k *Knowledge) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := k.site.DB.Ping(ctx); err != nil {
		k.site.refuse(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, "application/json", struct {
		Status string `json:"status"`
	}{"ok"})
}

// manifest is the MCP registry's server.json.
type manifest struct {
	Schema      string   `json:"$schema"`
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Version     string   `json:"version"`
	Remotes     []remote `json:"remotes"`
	Meta        struct {
		Publisher struct {
			Tools []*sdk.Tool `json:"tools"`
		} `json:"io.modelcontextprotocol.registry/publisher-provided"`
	} `json:"_meta"`
}

type remote struct {
	Type      string `json:"type"`
	URL       string `json:"url"`
	Variables struct {
		Slug remoteInput `json:"tenant_slug"`
	} `json:"variables"`
	Headers []remoteInput `json:"headers"`
}

type remoteInput struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description"`
	Required    bool   `json:"isRequired"`
	Secret      bool   `json:"isSecret,omitempty"`
}

// manifest is public, and names no workspace.
func (k *Knowledge) manifest(w http.ResponseWriter, _ *http.Request) {
	server := remote{
		Type: "streamable-http", URL: k.site.PublicURL + "/mcp/{tenant_slug}",
		Headers: []remoteInput{
			{Name: "Authorization", Description: "Bearer, a space, and an endpoint's API key", Required: true, Secret: true},
		},
	}
	server.Variables.Slug = remoteInput{Description: "The workspace's slug", Required: true}
	m := manifest{
		Schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		Name:   "io.github.curfew/curfew", Title: "Curfew knowledge",
		Version: k.site.Version, Remotes: []remote{server},
		Description: "Search a team's runbooks and documents, with the source of every result.",
	}
	m.Meta.Publisher.Tools = []*sdk.Tool{searchTool()}
	writeJSON(w, http.StatusOK, "application/json", m)
}
