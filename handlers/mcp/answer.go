package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
)

// structured gives a tool's answer both as structured content and as text, for clients that read only one.
func structured[T any](answer T) (*sdk.CallToolResult, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // a model would pay for, and copy, each \u003c
	if err := encoder.Encode(answer); err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(encoded.Bytes())
	return &sdk.CallToolResult{
		StructuredContent: json.RawMessage(text), Content: []sdk.Content{&sdk.TextContent{Text: string(text)}},
	}, nil
}

// toolError tells the model what to do differently. A Go error would reach it word for word, so none is returned.
func (s Site) toolError(ctx context.Context, err error) *sdk.CallToolResult {
	var lines []string
	for _, problem := range s.faults(ctx, err) {
		lines = append(lines, problem.Error())
	}
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: strings.Join(lines, "\n")}}}
}

func (s Site) faults(ctx context.Context, err error) []*fault.Error {
	if fault.Is(err, fault.Internal) && ctx.Err() == nil {
		s.Log.ErrorContext(ctx, "an MCP call failed", "error", err)
	}
	return fault.All(err)
}

// refuse answers, with a problem document, a request that does not get as far as the protocol.
func (s Site) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem := s.faults(r.Context(), err)[0]
	header.SetRetryAfter(w.Header(), problem.RetryAfter)
	status := int(problem.Kind)
	writeJSON(w, status, "application/problem+json", struct {
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{http.StatusText(status), status, problem.Error()})
}

func writeJSON[T any](w http.ResponseWriter, status int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only when the caller has gone
}
