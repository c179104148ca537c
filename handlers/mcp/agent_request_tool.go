package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request"
)

type requestArguments struct {
	GrantID         string `json:"grant_id,omitempty" jsonschema:"For more time on a grant: its id, from whoami. Leave out cluster, role and namespace then"`
	Cluster         string `json:"cluster,omitempty" jsonschema:"For new access"`
	ClusterSelector string `json:"cluster_selector,omitempty" jsonschema:"In place of cluster: a label selector, such as env=prod"`
	Role            string `json:"role,omitempty" jsonschema:"For new access, the least that will do: viewer, operator (also scales and deletes pods), debugger (also enters pods), cluster-viewer (also reads nodes and volumes, on *), developer, admin, cluster-admin or one of the workspace's own"`
	Namespace       string `json:"namespace,omitempty" jsonschema:"For new access; * is the whole cluster, and a list looks like payments-*, shared"`
	Duration        string `json:"duration" jsonschema:"How long, or how much longer: 30m, 2h"`
	Reason          string `json:"reason" jsonschema:"Why, for the person who decides"`
}

func (a *Agent) addRequestTool() {
	addTool(a, &sdk.Tool{
		Name: "request_access", Title: "Ask for access or more time",
		Description: "Asks, on the user's behalf, for more time on one of your grants or for new access. A person must " +
			"approve it; " +
			"then this session can use it, and whoami shows the outcome. It notifies the approvers, so ask the " +
			"user first. It never makes this session longer.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
	}, a.requestAccess)
}

func (a *Agent) requestAccess(ctx context.Context, c *call, in requestArguments) (*sdk.CallToolResult, error) {
	draft := request.Draft{
		Duration: in.Duration, Reason: in.Reason,
		AgentSessionID: &c.session.ID, Agent: c.session.Name,
	}.For(grant.Typed(in.Cluster, in.ClusterSelector, in.Role, in.Namespace))
	if typed := strings.TrimSpace(in.GrantID); typed != "" {
		// More time on a grant that it was not given would hand it that grant, under another name.
		id, err := uuid.Parse(typed)
		if err != nil || !c.session.Uses(id) {
			return nil, fault.Field("grant_id", "agent.not_its_grant")
		}
		draft.GrantID = &id
	}
	by := c.session.Holder
	by.Address = c.address
	made, err := a.Requests.Ask(ctx, by, c.At, draft)
	if err != nil {
		return nil, err
	}
	c.Cluster, c.Target = made.Cluster, made.Role+" "+made.Namespace
	return plain(fmt.Sprintf("The request for %s as %s on %s of %s is %s until a person decides, or until %s.\nThe "+
		"user can follow it at %s\nwhoami shows the outcome.",
		input.FormatDuration(time.Duration(made.Duration)), made.Role, made.Namespace, made.Cluster, made.Status,
		timestamp(made.ExpiresAt), a.Requests.URL(by.TenantSlug, made.ID))), nil
}

// requestsOf is a table of those among the account's latest requests that concern the session, if any do.
func (a *Agent) requestsOf(ctx context.Context, c *call) ([]string, error) {
	latest, err := a.Requests.Mine(ctx, c.session.Holder, c.At, "", paging.Request{})
	var rows [][]string
	for _, r := range latest.Items {
		onItsGrant := r.GrantID != nil && c.session.Uses(*r.GrantID) &&
			(r.DecidedAt == nil || r.DecidedAt.After(c.session.StartsAt))
		if r.AskedThrough(c.session.ID) || onItsGrant {
			rows = append(rows, []string{timestamp(r.CreatedAt), r.Cluster, r.Role, r.Namespace, string(r.Status), r.Note})
		}
	}
	if len(rows) == 0 {
		return nil, err
	}
	return append([]string{
		"\n",
	}, table([]string{"REQUESTED", "CLUSTER", "ROLE", "NAMESPACE", "STATUS", "NOTE"}, rows)...), err
}
