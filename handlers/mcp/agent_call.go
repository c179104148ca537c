package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/workflow/request"
)

// afterwards bounds what is still done for a call whose own time is up.
const afterwards = 5 * time.Second

// call is one use of a tool by a session that is usable.
type call struct {
	agent.Call
	session agent.Session
	address string

	// Set for a tool that works on a cluster.
	reach   agent.Reach
	kube    *kubetool.Client
	refused atomic.Pointer[upstream.Request] // the last call that the cluster refused
}

// refusalRecorder remembers in a call what the cluster refused.
type refusalRecorder struct {
	next http.RoundTripper
	call *call
}

func (n refusalRecorder) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusForbidden {
		n.call.refused.Store(new(upstream.ReadRequest(r)))
	}
	return response, err
}

// add registers a tool, each call of which is admitted first and recorded afterwards.
func (a *Agent) add(tool *sdk.Tool, run func(context.Context, *call, json.RawMessage) (*sdk.CallToolResult, error)) {
	a.server.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		from, _ := ctx.Value(visitorKey{}).(visitor)
		c := &call{Call: agent.Call{At: a.Site.Now(), Tool: tool.Name, Outcome: agent.Succeeded}, address: from.address}
		var err error
		c.session, err = a.Sessions.Admit(ctx, c.At, from.sessionID)
		if err != nil {
			return a.Site.toolError(ctx, err), nil
		}
		result, err := run(ctx, c, request.Params.Arguments)
		if err != nil {
			result = a.Site.toolError(ctx, err)
		}
		if result.IsError && c.Outcome != agent.Refused {
			c.Outcome = agent.Failed
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), afterwards)
		defer cancel()
		if err := a.Sessions.Record(ctx, c.session.ID, c.Call); err != nil {
			a.Site.Log.ErrorContext(ctx, "cannot record an agent's call", "session", c.session.ID, "error", err)
		}
		return result, nil
	})
}

// addTool is add for a tool whose arguments are an A.
func addTool[A any](a *Agent, tool *sdk.Tool, run func(context.Context, *call, A) (*sdk.CallToolResult, error)) {
	schema := schemaOf[A]()
	tool.InputSchema = schema.Schema()
	a.add(tool, func(ctx context.Context, c *call, raw json.RawMessage) (*sdk.CallToolResult, error) {
		arguments, err := readArguments[A](schema, raw)
		if err != nil {
			return nil, err
		}
		return run(ctx, c, arguments)
	})
}

// addClusterTool is addTool for one that works on a cluster, and so ends with the notices. It gives no
// structured content, as some clients would then show the model nothing else.
func addClusterTool[A clusterArguments](a *Agent, tool *sdk.Tool, run func(context.Context, *call, A) (string, error)) {
	addTool(a, tool, func(ctx context.Context, c *call, arguments A) (*sdk.CallToolResult, error) {
		ref := arguments.ref()
		c.Target = strings.TrimSpace(ref.Resource + " " + path.Join(ref.Namespace, ref.Name))
		given, err := a.Sessions.Grants(ctx, c.At, c.session)
		if err != nil {
			return nil, err
		}
		c.reach, err = agent.FindCluster(given, arguments.cluster())
		if err != nil {
			return nil, err
		}
		caller := gateway.Caller{
			AccountID: c.session.AccountID, ClusterID: c.reach.ClusterID, Address: c.address,
			Only: c.session.Uses, Through: c.session.Through(),
		}
		c.Cluster = c.reach.Cluster
		c.kube = &kubetool.Client{
			Transport: refusalRecorder{a.Gateway.Transport(caller), c},
			Catalogs:  &a.catalogs, ClusterID: c.reach.ClusterID, Scopes: c.reach.Scopes,
			Manager: c.session.FieldManager(), Departed: a.Sessions.IsEndedManager(ctx, c.At),
		}
		text, err := run(ctx, c, arguments)
		return a.conclude(ctx, c, caller, ref.Namespace, text, err), nil
	})
}

func (a *Agent) conclude(
	ctx context.Context, c *call, caller gateway.Caller, namespace, text string, failure error,
) *sdk.CallToolResult {
	late, cancel := context.WithTimeout(context.WithoutCancel(ctx), afterwards)
	defer cancel()
	grants, _ := a.Gateway.Grants(late, caller) // without them there is no notice, and the outcome must still be told
	now, lines := a.Site.Now(), []string{text}
	if failure != nil {
		lines = append(lines, a.explain(ctx, c, failure))
	}
	if apierrors.IsForbidden(failure) {
		namespace = input.Fold(namespace)
		if namespace == "" && len(c.reach.Scopes) == 1 {
			namespace = c.reach.Scopes[0]
		}
		for _, g := range notice.Lapsed(grants, namespace, now) {
			lines = append(lines, fmt.Sprintf("The %s stopped at %s.", notice.Access(g), notice.Clock(g.StoppedAt())))
		}
		if refused := c.refused.Load(); refused != nil && strings.Contains(failure.Error(), " cannot ") {
			// Without advice the refusal must still be told.
			if advice, _ := a.Requests.Advise(late, c.session.Holder, now, request.Refused{
				ClusterID: c.reach.ClusterID, Cluster: c.reach.Cluster, Call: *refused, ByAgent: true,
			}); advice != nil {
				lines = append(lines, a.Voice.Prefix+": "+advice.Line())
			}
		}
		lines = append(lines, "whoami lists the grants that you may use, and request_access asks for another.")
	}
	for _, warning := range c.kube.Warnings {
		lines = append(lines, "Warning from the cluster: "+input.Clip(warning, 500))
	}
	result := plain(strings.TrimPrefix(strings.Join(lines, "\n"), "\n"))
	result.IsError = failure != nil
	if notices := a.Voice.AgentLines(grants, notice.Session{
		Start: c.session.StartsAt, End: c.session.EndsAt,
	}, now); len(notices) > 0 {
		metrics.AgentNotices.Add(float64(len(notices)))
		result.Content = append(result.Content, &sdk.TextContent{Text: strings.Join(notices, "\n")})
	}
	return result
}

// explain words the cluster's refusals, the gateway's and Curfew's own faults, one a line.
func (a *Agent) explain(ctx context.Context, c *call, err error) string {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var lines []string
		for _, part := range joined.Unwrap() {
			lines = append(lines, a.explain(ctx, c, part))
		}
		return strings.Join(lines, "\n")
	}
	if about, ok := errors.AsType[*kubetool.ObjectError](err); ok && about.Line > 0 {
		return fmt.Sprintf("%s (line %d): %s", about.Target, about.Line, a.explain(ctx, c, about.Err))
	} else if ok {
		return about.Target + ": " + a.explain(ctx, c, about.Err)
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return fmt.Sprintf("The cluster answered %d: %s", status.ErrStatus.Code, input.Clip(status.ErrStatus.Message, 4000))
	}
	if refusal, ok := errors.AsType[*gateway.Refusal](err); ok {
		return a.Word(c.session.Holder.TenantSlug, refusal)
	}
	return a.Site.faults(ctx, err)[0].Error()
}
