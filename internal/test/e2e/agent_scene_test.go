package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

const agentPath = "/mcp/acme/agent"

// assistant is the official SDK's client on the agent URL.
type assistant struct {
	agent.Opened
	t      *testing.T
	client *sdk.ClientSession
}

type withBearer string

func (token withBearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Close = true
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func connectAssistant(t *testing.T, transport *sdk.StreamableClientTransport) assistant {
	t.Helper()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return assistant{t: t, client: client}
}

// assistantOf connects with the token in the answer that made a session.
func assistantOf(t *testing.T, made harness.Response) assistant {
	t.Helper()
	opened := harness.Decode[agent.Opened](made)
	a := connectAssistant(t, &sdk.StreamableClientTransport{
		Endpoint: opened.URL, HTTPClient: &http.Client{Transport: withBearer(opened.Token)},
	})
	a.Opened = opened
	return a
}

// assistant gives ana an agent, named Helper.
func (s *kubeScene) assistant(draft agent.Draft) assistant {
	s.t.Helper()
	draft.Name = "Helper"
	return assistantOf(s.t, s.ana.Create("/me/agent-sessions", harness.JSON(draft)))
}

// put applies a manifest to the pod's namespace, behind Curfew's back.
func (s *kubeScene) put(manifest string, flags ...string) {
	s.t.Helper()
	apply := sharedCluster(s.t).Admin.Kubectl(s.ctx,
		append([]string{"-n", s.pod.Namespace, "apply", "-f", "-"}, flags...)...)
	apply.Stdin = strings.NewReader(manifest)
	if o := finish(apply); o.err != nil {
		s.t.Fatal(o.stderr)
	}
}

// behind runs kubectl in the pod's namespace as the cluster's own admin.
func (s *kubeScene) behind(args ...string) string {
	s.t.Helper()
	o := finish(sharedCluster(s.t).Admin.Kubectl(s.ctx, append([]string{"-n", s.pod.Namespace}, args...)...))
	if o.err != nil {
		s.t.Fatal(args, o.stderr)
	}
	return o.stdout
}

// settle waits for the Deployment controller, which annotates shop after each change of its template.
func (s *kubeScene) settle() {
	s.t.Helper()
	if sharedCluster(s.t).RunsDeployments() {
		s.behind("rollout", "status", "deploy/shop")
	}
}

// toolAnswer is a result's text, and its last block if it has more than one.
type toolAnswer struct {
	t             *testing.T
	text, notices string
}

func (a assistant) call(tool, arguments string, wantError bool, texts []string) toolAnswer {
	a.t.Helper()
	result, err := a.client.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(a.t, err)
	answer := toolAnswer{t: a.t, text: result.Content[0].(*sdk.TextContent).Text}
	if last := len(result.Content) - 1; last > 0 {
		answer.notices = result.Content[last].(*sdk.TextContent).Text
	}
	if result.IsError != wantError || (result.StructuredContent != nil) != (tool == "search_knowledge") {
		a.t.Fatalf("%s %.300s: error %t, structured content %v\n%.3000s", tool, arguments,
			result.IsError, result.StructuredContent, answer.text)
	}
	for _, text := range texts {
		if !strings.Contains(answer.text, text) {
			a.t.Fatalf("%s %.300s: the answer lacks %q\n%.3000s", tool, arguments, text, answer.text)
		}
	}
	return answer
}

// does must succeed, and fails must not. Either answer must hold each of the texts.
func (a assistant) does(tool, arguments string, texts ...string) toolAnswer {
	a.t.Helper()
	return a.call(tool, arguments, false, texts)
}

func (a assistant) fails(tool, arguments string, texts ...string) toolAnswer {
	a.t.Helper()
	return a.call(tool, arguments, true, texts)
}

var approvalLink = regexp.MustCompile(`/approvals/[0-9a-f-]{36}`)

// proposes must end in an approval, whose page it returns.
func (a assistant) proposes(tool, arguments string, texts ...string) string {
	a.t.Helper()
	return approvalLink.FindString(a.does(tool, arguments,
		append(texts, "needs the user's approval", "/approvals/")...).text)
}

func (r toolAnswer) without(texts ...string) toolAnswer {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.text, text) {
			r.t.Errorf("the answer holds %q\n%.3000s", text, r.text)
		}
	}
	return r
}

func manifestOf(text string) string { return `{"manifest":` + harness.JSON(text) + `}` }
func forced(text string) string     { return `{"force":true,"manifest":` + harness.JSON(text) + `}` }

func configMap(name, value string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  level: " + value + "\n"
}

// shopDeployment has no replicas, so that no controller has pods to make for it.
const shopDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 0
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: main, image: "shop:1"}]}
`

// ping is the status that a token gets on the agent URL.
func ping(curfew *harness.Curfew, token string) harness.Response {
	return curfew.WithToken(token).Do(http.MethodPost, agentPath, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
}
