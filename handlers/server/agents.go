package server

import (
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/handlers/mcp"
	oauthhttp "github.com/curfew/curfew/handlers/oauth"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/request"
)

// oauth builds the authorisation server, and serves all of it but the consent page.
func (s *Server) oauth(agents *agent.Service, guarded *http.Client) *oauth.Service {
	service := &oauth.Service{DB: s.DB, Agents: agents, Web: guarded}
	oauthhttp.Endpoints{Service: service, Log: s.log, Now: s.now, Documents: s.config.ClientDocuments}.Mount(s.echo)
	return service
}

// agentTools serves the agent URL, on the path and in the words that kubectl gets. It needs s.Gateway.
func (s *Server) agentTools(
	agents *agent.Service, writes *undo.Service, requests *request.Service, documents *knowledge.Service,
) {
	front := s.kubectlsWords()
	tools := &mcp.Agent{
		Site: s.mcpSite(), Sessions: agents, Undo: writes, Requests: requests, Documents: documents,
		Gateway: s.Gateway, Voice: front.Voice, Word: front.RefusalMessage,
	}
	tools.Mount(s.echo)
}

func (s *Server) kubectlsWords() *kube.Handler {
	return &kube.Handler{
		Gateway: s.Gateway, Voice: notice.Formatter{Prefix: s.config.NoticePrefix}, Home: s.config.PublicURL + "/",
		Now: s.now,
	}
}

// undoTransport is the gateway's path for whoever undoes an agent's writes.
func (s *Server) undoTransport(by actor.Actor, clusterID uuid.UUID) http.RoundTripper {
	return refusalsAsFaults{
		next:  s.Gateway.Transport(gateway.Caller{AccountID: by.ID, ClusterID: clusterID, Address: by.Address}),
		words: s.kubectlsWords(), workspace: by.TenantSlug,
	}
}

// sessionTransport is the gateway's path for what Curfew checks in an agent's name.
func (s *Server) sessionTransport(session agent.Session, clusterID uuid.UUID) http.RoundTripper {
	return refusalsAsFaults{
		next: s.Gateway.Transport(gateway.Caller{
			AccountID: session.AccountID, ClusterID: clusterID, Only: session.Uses, Through: session.Through(),
		}),
		words: s.kubectlsWords(), workspace: session.Holder.TenantSlug,
	}
}

// refusalsAsFaults words the gateway's refusals for a subject that cannot import it.
type refusalsAsFaults struct {
	next      http.RoundTripper
	words     *kube.Handler
	workspace string
}

func (t refusalsAsFaults) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(r)
	refusal, refused := errors.AsType[*gateway.Refusal](err)
	if !refused {
		return response, err
	}
	if slices.Contains([]gateway.Reason{
		gateway.NoGrant, gateway.NotYet, gateway.GrantEnded, gateway.GrantRevoked,
	}, refusal.Reason) {
		return nil, fault.New(fault.Forbidden, "undo.no_grant", fault.Args{Cluster: refusal.Cluster})
	}
	return nil, fault.New(fault.Kind(refusal.Status()), "undo.not_sent", fault.Args{
		Detail: t.words.RefusalMessage(t.workspace, refusal),
	})
}
