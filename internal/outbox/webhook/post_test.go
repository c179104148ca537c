package webhook

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/locales"
)

func TestInert(t *testing.T) {
	for typed, want := range map[string]string{
		"<!channel> <@U1> & co":    "&lt;!channel&gt; &lt;@|U1&gt; &amp; co",
		"@channel _@all_ *@here*":  "@|channel _@|all_ *@|here*",
		"x@everyone x@here":        "x@|everyone x@|here",
		"[here](https://a.test)":   "[here]|(https://a.test)",
		"ana@example.com\nasks it": "ana@example.com asks it",
	} {
		if got := strings.ReplaceAll(inert(typed), "\u200b", "|"); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}

func TestEachFormatKeepsWhatWasTypedAsText(t *testing.T) {
	m := Message{
		ID: "1", Event: "test", Link: "https://curfew.example/x", Facts: Facts{Cluster: "prod"},
		Text: func(locales.Language) string { return "[a](b) @here" },
	}
	for format, want := range map[Format]string{
		Slack: `{"text":"[a]` + "\u200b(b) @\u200b" + `here\nhttps://curfew.example/x","mrkdwn":false,` +
			`"unfurl_links":false,"event":"test","url":"https://curfew.example/x"}`,
		JSON: `{"id":"1","event":"test","text":"[a](b) @here","url":"https://curfew.example/x","cluster":"prod"}`,
		Teams: `{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive","content":` +
			`{"type":"AdaptiveCard","version":"1.2","body":[{"type":"RichTextBlock","inlines":[{"type":"TextRun",` +
			`"text":"[a](b) @here"}]}],"actions":[{"type":"Action.OpenUrl","title":"Open in Curfew",` +
			`"url":"https://curfew.example/x"}]}}]}`,
	} {
		if got, err := format.body(m, locales.English); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v\nwant %s", format, got, err, want)
		}
	}
	for host, want := range map[string]Format{
		"prod-1.westeurope.logic.azure.com:443": Teams, "prod-1.usgovtexas.logic.azure.us": Teams, "hooks.slack.com": Slack,
	} {
		if got := usualFormat(&url.URL{Host: host}); got != want {
			t.Errorf("%s gets %s", host, got)
		}
	}
}

func TestARefusalGivesItsCodeAndItsWaitButNeverTheAddress(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct{ body, wait, want string }{
		{"channel_is_archived\n", "", "HTTP 410 channel_is_archived 0s"},
		{`{"error":{"code":"WorkflowTriggerIsNotEnabled"}}`, "30", "HTTP 410 WorkflowTriggerIsNotEnabled 30s"},
		{"Cannot POST /hooks/sesame", now.Add(time.Minute).Format(http.TimeFormat), "HTTP 410 1m0s"},
		{"sesame", "999999", "HTTP 410 1h0m0s"},
	} {
		refused := readRefusal(&http.Response{
			StatusCode: http.StatusGone, Header: http.Header{"Retry-After": {c.wait}},
			Body: io.NopCloser(strings.NewReader(c.body)),
		}, now, "https://chat.example/hooks/sesame")
		if got := fmt.Sprint(refused, " ", refused.retryAfter); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
