package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestThePrintedLinesWorkAndNothingIsLeft(t *testing.T) {
	// Not t.TempDir, whose long name would push PostgreSQL's socket elsewhere.
	temp, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temp)
	t.Setenv("TMPDIR", temp)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, out); _ = out.Close() }()

	var link, command, search, agentURL string
	for lines := bufio.NewScanner(printed); lines.Scan() && !strings.HasPrefix(lines.Text(), "Ctrl-C"); {
		if line := strings.TrimSpace(lines.Text()); strings.HasPrefix(line, "http://") && link == "" {
			link = line
		} else if strings.HasSuffix(line, " get pods") {
			command = line
		} else if strings.HasPrefix(line, "curl ") {
			search = line
		} else if address, found := strings.CutPrefix(line, "claude mcp add --transport http curfew "); found {
			agentURL = address
		}
	}
	if command == "" {
		t.Fatal(<-ended)
	}
	pods, err := exec.CommandContext(ctx, "sh", "-c", command).CombinedOutput()
	if err != nil || !strings.HasPrefix(
		string(pods), "Warning: curfew: your access to prod as developer on namespace apps ends in ",
	) || !strings.Contains(string(pods), "Running") {
		t.Errorf("%s: %v\n%s", command, err, pods)
	}
	private := strings.Replace(command, "get pods", "--context private get deployments", 1)
	if found, err := exec.CommandContext(ctx, "sh", "-c", private).CombinedOutput(); err != nil ||
		!strings.Contains(string(found), "web") {
		t.Errorf("%s: %v\n%s", private, err, found)
	}
	if found, err := exec.CommandContext(ctx, "sh", "-c", search).CombinedOutput(); err != nil ||
		!strings.Contains(string(found), `"source_file":"runbooks/KubePodCrashLooping.md"`) {
		t.Errorf("%s: %v\n%s", search, err, found)
	}
	if answer, err := exec.CommandContext(ctx, "curl", "-si", "-d", "{}", agentURL).CombinedOutput(); err != nil ||
		!strings.Contains(string(answer), "oauth-protected-resource/mcp/sample/agent") {
		t.Errorf("%s: %v\n%s", agentURL, err, answer)
	}
	jar, _ := cookiejar.New(nil)
	if home, err := (&http.Client{Jar: jar}).Get(link); err != nil {
		t.Error(err)
	} else {
		page, _ := io.ReadAll(home.Body)
		_ = home.Body.Close()
		if home.Request.URL.Path != "/" || !strings.Contains(string(page), "developer") {
			t.Errorf("the link led to %s: %.500s", home.Request.URL, page)
		}
	}

	interrupt()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestHelpStartsNothing(t *testing.T) {
	if os.Getenv("SANDBOX_AS_COMMAND") != "" {
		os.Args = []string{"sandbox", "--help"}
		main()
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestHelpStartsNothing$", "-test.timeout=1m")
	command.Env = append(os.Environ(), "SANDBOX_AS_COMMAND=1")
	printed, err := command.CombinedOutput()
	if err != nil || !strings.HasPrefix(string(printed), "Usage: sandbox") {
		t.Errorf("%v\n%s", err, printed)
	}
}
