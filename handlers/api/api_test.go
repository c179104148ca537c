package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
)

// post sends a call to a route that says what it has read, and gives the status and the answer.
func post(t *testing.T, query, text string) string {
	type sent struct {
		DryRun bool `query:"dry_run"`
		Body   newGroup
	}
	server := echo.New()
	a := New(server, "", nil, nil, slog.New(slog.DiscardHandler), time.Now)
	route(a, op(http.MethodPost, "/try", "Say what was read").openTo(anyone),
		func(_ context.Context, _ call, in *sent) (*body[string], error) {
			return answer(fmt.Sprint(in.Body.Name, " ", in.DryRun), nil)
		})
	recorder := httptest.NewRecorder()
	server.ServeHTTP(recorder,
		httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/try"+query, strings.NewReader(text)))
	return fmt.Sprint(recorder.Code, " ", recorder.Body)
}

func TestASwitchWithNoValueIsRefusedAndNotTakenForOff(t *testing.T) {
	for query, want := range map[string]string{
		"?dry_run": `"status":422,"detail":"dry_run: `, "?limit=1&dry_run&cursor=": `"status":422,"detail":"dry_run: `,
		"?dry_run=true": `200 "a true"`, "?dry_run=": `200 "a false"`, "": `200 "a false"`,
	} {
		if got := post(t, query, `{"name":"a"}`); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
}

func TestABodyMayStartWithAByteOrderMark(t *testing.T) {
	if got := post(t, "", "\ufeff{\"name\":\"a\"}\r\n"); !strings.HasPrefix(got, `200 "a false"`) {
		t.Error(got)
	}
}
