package webhook

import (
	"strings"
	"testing"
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
