package gateway

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestATokenSecretIsNotedUnlessTheClusterRefusedIt(t *testing.T) {
	const secret = `{"metadata":{"name":"ci","annotations":{"kubernetes.io/service-account.name":"ci"}}}`
	for status, want := range map[int]bool{0: true, 201: true, 403: false, 409: false, 504: true} {
		out := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/v1/namespaces/apps/secrets",
			strings.NewReader(secret))
		inspector := inspectBodies(readRequest(out), out)
		if _, err := io.Copy(io.Discard, out.Body); err != nil {
			t.Fatal(err)
		}
		var response *http.Response // no answer
		if status != 0 {
			response = &http.Response{StatusCode: status, Body: http.NoBody}
		}
		if got := inspector.auditDetails(response).TokenSecret; got != want {
			t.Errorf("with the status %d: %t", status, got)
		}
	}
}
