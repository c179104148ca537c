package pages

import (
	"fmt"
	"strings"
)

type snippet struct{ client, hint, text string }

// clientSnippets needs no escaping: the URL is the operator's own and a slug, and a key is letters and digits.
func clientSnippets(url, key string) []snippet {
	plainHTTP := ""
	if strings.HasPrefix(url, "http:") {
		plainHTTP = `, "--allow-http"`
	}
	return []snippet{
		{"Cursor", "endpoint.for_cursor", fmt.Sprintf(cursorSnippet, url, key)},
		{"Claude Code", "endpoint.for_claude_code", fmt.Sprintf(
			`claude mcp add --transport http curfew "%s" --header "Authorization: Bearer %s"`, url, key,
		)},
		{"Claude Desktop", "endpoint.for_claude_desktop", fmt.Sprintf(desktopSnippet, url, plainHTTP, key)},
	}
}

const cursorSnippet = `{
  "mcpServers": {
    "curfew": {
      "url": %q,
      "headers": { "Authorization": "Bearer %s" }
    }
  }
}`

// The header's value is in a variable because on Windows a space in an argument is not passed on whole.
const desktopSnippet = `{
  "mcpServers": {
    "curfew": {
      "command": "npx",
      "args": ["-y", "mcp-remote", %q, "--header", "Authorization:${CURFEW_AUTH}"%s],
      "env": { "CURFEW_AUTH": "Bearer %s" }
    }
  }
}`
