package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/input"
)

const noGrants = "This session has no live grant. request_access asks for one.\n"

var modeMeanings = map[agent.Mode]string{
	agent.Read:  "writes are refused",
	agent.Ask:   "each write waits for the user's approval",
	agent.Write: "writes run at once",
}

func reads(name, title, description string) *sdk.Tool {
	return &sdk.Tool{
		Name: name, Title: title, Description: description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

func (a *Agent) addSessionTools() {
	addTool(a, reads("whoami", "Who am I acting for",
		"Says whom you act for, what becomes of your writes, when this session ends, and which grants you "+
			"may use until when."), a.whoami)
	addTool(a, reads("list_clusters", "List clusters",
		"Lists the clusters that you may use, with your roles and namespaces on each."), a.listClusters)
	a.add(searchTool(), func(ctx context.Context, c *call, arguments json.RawMessage) (*sdk.CallToolResult, error) {
		answer, err := runSearch(ctx, a.Documents, c.At, c.session.Holder.TenantID, arguments)
		if err != nil {
			return nil, err
		}
		return structured(answer)
	})
}

func (a *Agent) whoami(ctx context.Context, c *call, _ struct{}) (*sdk.CallToolResult, error) {
	given, err := a.Sessions.Grants(ctx, c.At, c.session)
	if err != nil {
		return nil, err
	}
	s, secrets := c.session, "refused"
	if s.Secrets {
		secrets = "allowed"
	}
	text := fmt.Sprintf("Acting for: %s\nWorkspace: %s\nAgent: %s\nMode: %s (%s)\nread_secret: %s\nNow: %s\nSession "+
		"ends: %s\n\n",
		s.Account, s.Holder.TenantSlug, s.Name, s.Mode, modeMeanings[s.Mode], secrets, timestamp(c.At), timestamp(s.EndsAt))
	requests, err := a.requestsOf(ctx, c)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for _, g := range given {
		end := "never"
		if g.Status.Over() {
			end = timestamp(g.ForNotice().StoppedAt())
		} else if g.EndsAt != nil {
			end = timestamp(*g.EndsAt)
		}
		rows = append(rows, []string{g.Cluster, g.Role, g.Namespace, string(g.Status), end, g.ID.String()})
	}
	lines := []string{noGrants}
	if len(rows) > 0 {
		lines = table([]string{"CLUSTER", "ROLE", "NAMESPACE", "STATUS", "END", "GRANT ID"}, rows)
	}
	return plain(text + bounded(append(lines, requests...), "See list_clusters.")), nil
}

func (a *Agent) listClusters(ctx context.Context, c *call, _ struct{}) (*sdk.CallToolResult, error) {
	given, err := a.Sessions.Grants(ctx, c.At, c.session)
	if err != nil {
		return nil, err
	}
	live := map[[3]string]bool{}
	for _, g := range given {
		for _, cluster := range g.Clusters {
			if namespaces, _ := g.On(cluster); g.Status == grant.Active {
				live[[3]string{cluster, g.Role, input.Clip(strings.Join(namespaces, ", "), 2000)}] = true
			}
		}
	}
	if len(live) == 0 {
		return plain(noGrants), nil
	}
	var rows [][]string
	for row := range live {
		rows = append(rows, row[:])
	}
	slices.SortFunc(rows, slices.Compare)
	return plain(bounded(table([]string{"CLUSTER", "ROLE", "NAMESPACE (* IS ALL)"}, rows),
		"Ask the user which cluster they mean.")), nil
}
