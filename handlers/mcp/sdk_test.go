package mcp

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAToolsPanicFailsThatCallAlone(t *testing.T) {
	var log bytes.Buffer
	server := Site{Log: slog.New(slog.NewTextHandler(&log, nil))}.newServer("")
	server.AddTool(searchTool(), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		panic("quokka")
	})
	request := httptest.NewRequest(http.MethodPost, "/",
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search_knowledge"}}`))
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	transport(server).ServeHTTP(answer, request)
	if said := answer.Body.String() + log.String(); !strings.Contains(said, `"code":-32603`) ||
		!strings.Contains(said, "panicked") || strings.Contains(said, "quokka") {
		t.Errorf("got %s", said)
	}
}

func FuzzSearchArguments(f *testing.F) {
	f.Add([]byte(`{"query": "a", "top_k": -1e300}`))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		if _, topK, err := searchArguments(arguments); err == nil && (topK < 0 || topK > 51) {
			t.Errorf("top_k became %d", topK)
		}
	})
}
