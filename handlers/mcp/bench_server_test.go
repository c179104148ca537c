package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// process is the built binary on a library's database, so that its memory is not the benchmark's.
type process struct {
	library
	b   *testing.B
	url string
	pid int
}

func startProcess(b *testing.B, l library) process {
	binary := filepath.Join(b.TempDir(), "curfew")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../cmd/curfew").
		CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	var log harness.Log
	command := exec.CommandContext(context.WithoutCancel(b.Context()), binary, "serve",
		"--listen=127.0.0.1:0", "--kube-listen=127.0.0.1:0", "--mcp-rate-limit=0")
	command.Env = append(os.Environ(), "CURFEW_DATABASE_URL="+l.Config.Storage.DatabaseURL,
		"CURFEW_SECRET_KEY="+l.Config.Storage.SecretKey)
	command.Stderr = &log
	running, err := child.Start(command, syscall.SIGTERM)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = running.Stop(30 * time.Second) })
	serving := regexp.MustCompile(`pages=(\S+) `)
	harness.Eventually(b, "the server", func() bool { return serving.MatchString(log.String()) })
	return process{l, b, serving.FindStringSubmatch(log.String())[1], command.Process.Pid}
}

func (p process) request(method, path, token, body string) *http.Request {
	request, _ := http.NewRequestWithContext(p.b.Context(), method,
		p.url+(&url.URL{Path: path}).EscapedPath(), strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	return request
}

// upload gives the number of passages.
func (p process) upload(path, text string) int {
	if strings.TrimSpace(text) == "" {
		return 0
	}
	answer := harness.Send(p.b, http.DefaultClient,
		p.request(http.MethodPut, "/tenants/me/documents/"+path, p.admin.Bearer(), text))
	return harness.Decode[struct{ Document knowledge.Document }](answer.Want(http.StatusCreated)).Document.Passages
}

func (p process) search(query string, topK int) ([]knowledge.Result, time.Duration) {
	call := toolCall(1,
		fmt.Sprintf(`{"query": %s, "top_k": %d}`, harness.JSON(fmt.Sprintf("%.*s", knowledge.MaxQuery, query)), topK))
	began := time.Now()
	answer := harness.Send(p.b, http.DefaultClient, p.request(http.MethodPost, "/mcp/acme", p.key, call))
	took := time.Since(began)
	found := harness.Decode[struct {
		Result struct{ StructuredContent results }
	}](answer.Want(http.StatusOK, "structuredContent"))
	return found.Result.StructuredContent.Results, took
}

// reportMemory gives the most that the process has had resident, on systems that tell.
func (p process) reportMemory() {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	if peak := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status); peak != nil {
		kiB, _ := strconv.ParseFloat(string(peak[1]), 64)
		p.b.ReportMetric(kiB*1024/1e6, "peak-MB")
	}
}
