// Command sandbox is what `make run` starts: the real server on its embedded PostgreSQL, a throwaway
// cluster and a sample workspace. It deletes all of them when it stops.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/oncallmock"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/workflow/storage"
)

func main() {
	kong.Parse(&struct{}{}, kong.Name("sandbox"), kong.Description(
		"Start Curfew with two throwaway clusters and a sample workspace. Ctrl-C deletes everything."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not skip the clean-up
	err := run(ctx, os.Stdout)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
	fmt.Println("\nThe sandbox is gone.")
}

func run(ctx context.Context, out io.Writer) (err error) {
	fmt.Fprintln(out, "Starting two throwaway Kubernetes clusters…")
	var kube, private *kubecluster.Cluster
	var starting errgroup.Group
	for _, cluster := range []**kubecluster.Cluster{&kube, &private} {
		starting.Go(func() (err error) {
			*cluster, err = kubecluster.Start(ctx)
			return err
		})
	}
	err = starting.Wait()
	for _, cluster := range []*kubecluster.Cluster{kube, private} {
		if cluster != nil {
			defer cluster.Stop()
		}
	}
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "curfew-sandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	fmt.Fprintln(out, "Starting Curfew…")
	// Not from the environment: a CURFEW_DATABASE_URL there must never receive the sample data.
	config := server.Config{
		Storage: storage.Config{DataDir: dir}, NoticePrefix: "curfew",
		Listen: loopback("8080"), KubeListen: loopback("8443"),
	}
	config.PublicURL = byName(config.Listen)
	slack := slackmock.Start()
	defer slack.Close()
	slack.Configure(&config)
	rota := oncallmock.Start()
	defer rota.Close()
	config.PagerDutyURL, config.AllowedNetworks = rota.URL, []string{"127.0.0.1"}
	inbox := resendmock.Start()
	defer inbox.Close()
	inbox.Configure(&config)
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	curfew, err := server.Start(ctx, config, log, time.Now)
	if err != nil {
		return err
	}
	defer func() {
		drain, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		err = errors.Join(err, curfew.Stop(drain))
	}()

	apps, err := startWorkloads(ctx, kube)
	if err != nil {
		return err
	}
	sample, err := fillWorkspace(ctx, curfew, kube)
	if err != nil {
		return err
	}
	if err := addOnCall(ctx, curfew, sample, slack, rota); err != nil {
		return err
	}
	privateApps, err := startWorkloads(ctx, private)
	if err != nil {
		return err
	}
	disconnect, err := connectPrivate(ctx, private, sample.ticket, dir, log)
	if err != nil {
		return err
	}
	defer disconnect()
	search, err := addRunbooks(ctx, curfew, actorOf(sample.admin))
	if err != nil {
		return err
	}
	shell, err := kube.NewShell(sample.kubeconfig)
	if err != nil {
		return err
	}
	if err := leaveEvidence(ctx, curfew, actorOf(sample.admin), sample.password, shell, apps.shellTarget); err != nil {
		return err
	}
	link, stopLink, err := serveSignInLink(curfew, sample.admin)
	if err != nil {
		return err
	}
	defer stopLink()

	// Its cache goes beside the kubeconfig, so that nothing stays in ~/.kube.
	kubectl := fmt.Sprintf("%s --kubeconfig %s --cache-dir %s", quoted(shell.Program),
		quoted(shell.Kubeconfig), quoted(filepath.Join(shell.Home, "cache")))
	fmt.Fprintf(out, welcome, link, curfew.URL(), sample.admin.Email,
		sample.password, kubectl, apps.shellTarget, search, inbox.URL,
		curfew.URL()+"/mcp/sample/agent", slack.URL)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-curfew.Failed():
			return err
		case now := <-time.After(2 * time.Second):
			apps.tick(ctx, now)
			privateApps.tick(ctx, now)
		}
	}
}

const welcome = `
Sign in:

  %s

  (or at %s as %s, password %s)

See the warning, in another terminal:

  %s get pods

In place of "get pods", try "logs -f %[6]s" or "exec -it %[6]s -- sh",
then revoke the grant in the browser. Pods are not containers: that shell runs on this machine.
It is recorded, like the sample at Admin → Audit → Recordings.

The cluster "private" dials in through a connector, under a ceiling:

  %[5]s --context private get deployments

Search the runbooks over MCP, as an AI assistant does:

  %[7]s

Connect an AI agent to the cluster, and consent in the browser (My account → Agents has other clients):

  claude mcp add --transport http curfew %[9]s

Read the e-mails that Curfew has sent, which go to a local stand-in for Resend:

  %[8]s

Read and click what it posts to a local stand-in for Slack:
  %[10]s
leo@example.com goes on call in a minute, with the same password. He can take 10 minutes in
"payments" for a reason such as INC-1, and more needs both Ana and sam@example.com.

A review waits for Ana and Leo at "To review". eva@example.com is an auditor, and can read it.

Ctrl-C deletes everything.
`

// loopback prefers the usual port, and takes any when that one is in use.
func loopback(port string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil && port != "0" {
		return loopback("0")
	} else if err != nil {
		return "127.0.0.1:0" // the server reports why that fails
	}
	defer listener.Close()
	return listener.Addr().String()
}

// byName is the URL of an address on loopback. Browsers make passkeys for localhost, but not for 127.0.0.1.
func byName(address string) string {
	return "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1)
}

func quoted(path string) string {
	if !strings.ContainsAny(path, " \t'\"\\$&;()<>|*?[]#~!`{}") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
