package mcp_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

type withKey string

func (key withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func recode[To, From any](t *testing.T, from From) (to To) {
	t.Helper()
	if err := json.Unmarshal([]byte(harness.JSON(from)), &to); err != nil {
		t.Fatal(err)
	}
	return to
}

func TestTheOfficialClientSearchesInEveryRevision(t *testing.T) {
	l := newLibrary(t)
	member := l.admin.Colleague("ana@acme.example", actor.Member)
	fromAPI := harness.Decode[results](member.Do(http.MethodPost, "/agent/query", `{"query": "journal"}`).
		Want(http.StatusOK)).Results
	if len(fromAPI) != 1 {
		t.Fatalf("got %+v", fromAPI)
	}
	if r := fromAPI[0]; r.Text != strings.TrimSpace(diskRunbook) || r.SourceFile != "node/disk.md" ||
		r.Location != "Disk full > Mitigation, lines 1-5" || time.Since(r.SyncedAt) > time.Hour || r.Similarity < 0.5 {
		t.Errorf("got %+v", r)
	}
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		transport := &sdk.StreamableClientTransport{
			Endpoint: l.endpoint.URL, HTTPClient: &http.Client{Transport: withKey(l.key)},
		}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(),
			transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
		if err != nil {
			t.Fatalf("%s: %v", revision, err)
		}
		defer session.Close()
		list, err := session.ListTools(t.Context(), nil)
		if err != nil || len(list.Tools) != 1 || session.InitializeResult().ProtocolVersion != revision {
			t.Fatalf("%s: %+v, %v", revision, list, err)
		}
		answer, err := session.CallTool(t.Context(), &sdk.CallToolParams{
			Name: "search_knowledge", Arguments: json.RawMessage(`{"query": "journal"}`),
		})
		if err != nil {
			t.Fatalf("%s: %v", revision, err)
		}
		schema, err := recode[*jsonschema.Schema](t, list.Tools[0].OutputSchema).Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(answer.StructuredContent); err != nil {
			t.Errorf("%s: %v", revision, err)
		}
		text := answer.Content[0].(*sdk.TextContent).Text
		if !slices.Equal(recode[results](t, answer.StructuredContent).Results, fromAPI) ||
			!slices.Equal(recode[results](t, json.RawMessage(text)).Results, fromAPI) || !strings.Contains(text, "<journal>") {
			t.Errorf("%s: the tool and the API differ: %s", revision, text)
		}
	}
}

func TestBadArgumentsTellTheModelWhatToDo(t *testing.T) {
	l := newLibrary(t)
	for arguments, want := range map[string]string{
		`{}`:                                 "query: The query is empty",
		`null`:                               "query: The query is empty",
		`{"query": " \n"}`:                   "query: The query is empty",
		`{"query": 7}`:                       "Give query as a string",
		`{"query": "disk", "top_k": 0}`:      "top_k: Give a whole number from 1 to 50",
		`{"query": "disk", "top_k": 1e30}`:   "top_k: Give a whole number from 1 to 50",
		`{"query": "disk", "top_k": 2.5}`:    "top_k as a whole number from 1 to 50",
		`{"query": "disk", "top_k": "five"}`: "top_k as a whole number from 1 to 50",
		`{"query": "` + strings.Repeat("ñ", 2001) + `"}`: "query: Use at most 2000 characters",
	} {
		l.call(l.key, arguments).Want(http.StatusOK, `"isError":true`, want)
	}
	for _, arguments := range []string{
		`{"query": "disk", "top_k": null}`, `{"query": "disk\u0000", "top_k": 50.0}`,
		`{"query": "disk ` + strings.Repeat("ñ", 1995) + `"}`,
	} {
		l.call(l.key, arguments).Want(http.StatusOK, "node/disk.md").Without("isError")
	}
	l.call(l.key, `{"query": "zebra"}`).Want(http.StatusOK, `"structuredContent":{"results":[]}`)
	l.call(l.key, `{"query": "`+strings.Repeat("a", 1<<20)+`"}`).Want(http.StatusRequestEntityTooLarge)
	l.admin.Do(http.MethodPost, "/agent/query", `{"query": "disk", "top_k": 0}`).
		Want(http.StatusUnprocessableEntity, `"field":"top_k"`)
}

func TestTopKDefaultsToFive(t *testing.T) {
	l := newLibrary(t)
	l.put("many.md", strings.Repeat("# Part\n\nwalrus\n\n", 60)).Want(http.StatusCreated)
	for arguments, want := range map[string]int{`{"query": "walrus"}`: 5, `{"query": "walrus", "top_k": 50}`: 50} {
		answer := harness.Decode[toolAnswer](l.call(l.key, arguments))
		if got := len(recode[results](t, answer.Result.StructuredContent).Results); got != want {
			t.Errorf("%s gives %d results", arguments, got)
		}
	}
}

func TestAnotherSitesPageIsRefusedAndAProxyIsNot(t *testing.T) {
	l := newLibrary(t)
	for origin, want := range map[string]int{
		"": http.StatusOK, l.URL(): http.StatusOK, "https://other.example": http.StatusForbidden,
		"null": http.StatusForbidden,
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, l.endpoint.URL+"/",
			strings.NewReader(toolCall(1, `{"query": "disk"}`)))
		request.Host = "curfew.example"
		request.Header = http.Header{"Origin": {
			origin,
		}, "Content-Type": {"application/json"}, "Accept": {"application/json"}, "Authorization": {"bearer  " + l.key}}
		harness.Send(t, http.DefaultClient, request).Want(want)
	}
	l.WithToken(l.key).Do(http.MethodGet, "/mcp/acme", "").Want(http.StatusMethodNotAllowed)
}

func TestHealthAndTheManifestArePublicAndNameNoWorkspace(t *testing.T) {
	l := newLibrary(t)
	l.Stranger().Get("/mcp/health").Want(http.StatusOK, `"status":"ok"`)
	l.Stranger().Get("/mcp/registry-manifest").Want(http.StatusOK, l.URL()+"/mcp/{tenant_slug}",
		"streamable-http", "search_knowledge").Without("acme")
}
