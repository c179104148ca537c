package server

import (
	"net/http"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/handlers/mcp"
	oauthhttp "github.com/curfew/curfew/handlers/oauth"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/workflow/request"
)

// oauth builds the authorisation server, and serves all of it but the consent page.
func (s *Server) oauth(agents *agent.Service, guarded *http.Client) *oauth.Service {
	service := &oauth.Service{DB: s.DB, Agents: agents, Web: guarded}
	oauthhttp.Endpoints{Service: service, Log: s.log, Now: s.now, Documents: s.config.ClientDocuments}.Mount(s.echo)
	return service
}

// agentTools serves the agent URL, on the path and in the words that kubectl gets. It needs s.Gateway.
func (s *Server) agentTools(agents *agent.Service, requests *request.Service, documents *knowledge.Service) {
	front := kube.Handler{
		Gateway: s.Gateway, Voice: notice.Voice{Prefix: s.config.NoticePrefix}, Home: s.config.PublicURL + "/", Now: s.now,
	}
	tools := &mcp.Agent{
		Site: s.mcpSite(), Sessions: agents, Requests: requests, Documents: documents,
		Gateway: s.Gateway, Voice: front.Voice, Word: front.WordFor,
	}
	tools.Mount(s.echo)
}
