package e2e

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/test/testkit/browser"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

const writtenRunbook = `# Restart

Wait ~~30~~60 seconds for 10^6^ rows, then see [the dashboard](https://grafana.example.com/d/pay).

3. Drain payments-gateway
4. Run:

       rm -rf /var/**/*.tmp

| Name | Port |
|---|---|
| db | 5432 |
`

func TestFilesOfRealWritersSayWhatWasWritten(t *testing.T) {
	t.Parallel()
	pandoc, err := tools.FindPandoc(t.Context())
	must(t, err)
	files := map[string][]byte{}
	for _, format := range []string{"html", "docx"} {
		command := exec.CommandContext(t.Context(), pandoc, "--to", format, "--output", "-")
		command.Stdin = strings.NewReader(writtenRunbook)
		files[format], err = command.Output()
		must(t, err)
	}
	// The list is narrow, so that a line ends at the hyphen.
	printed, err := browser.Page(t).MustSetDocumentContent("<style>ol { width: 130px }</style>" + string(files["html"])).
		PDF(&proto.PagePrintToPDF{})
	must(t, err)
	files["pdf"], err = io.ReadAll(printed)
	must(t, err)

	for format, data := range files {
		document, err := extract.Read(t.Context(), "a."+format, data)
		must(t, err)
		for _, want := range []string{
			"Wait 60 seconds for 10^6 rows", "the dashboard (https://grafana.example.com/d/pay)",
			"3. Drain payments-gateway", "4. Run:", "rm -rf /var/**/*.tmp", "db 5432",
		} {
			if got := strings.Join(strings.Fields(strings.ReplaceAll(document.Text, "|", "")),
				" "); !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%q", format, want, document.Text)
			}
		}
	}
}
