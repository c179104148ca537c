// Command curfew is the Curfew server and its client.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/curfew/curfew/handlers/cli"
	"github.com/curfew/curfew/internal/platform/buildinfo"
)

type commands struct {
	Login      cli.Login      `cmd:"" group:"Client" help:"Sign in, and add the workspace's clusters to your kubeconfig."`
	Logout     cli.Logout     `cmd:"" group:"Client" help:"End the sign-in, and remove its contexts."`
	Status     cli.Status     `cmd:"" group:"Client" help:"Show your grants and the time they have left."`
	Request    cli.Request    `cmd:"" group:"Client" help:"Ask for access, or for more time."`
	Run        cli.Run        `cmd:"" group:"Client" help:"Hold access for as long as a command runs."`
	Withdraw   cli.Withdraw   `cmd:"" group:"Client" help:"Take back a request that is pending."`
	GiveBack   cli.GiveBack   `cmd:"" group:"Client" help:"End one of your own grants now."`
	Grant      cli.Grant      `cmd:"" group:"Admin" help:"Give a person, a bot or a group a role."`
	Grants     cli.Grants     `cmd:"" group:"Admin" help:"List the workspace's grants."`
	Revoke     cli.Revoke     `cmd:"" group:"Admin" help:"End a grant now."`
	Requests   cli.Requests   `cmd:"" group:"Admin" help:"List the requests that wait for a decision."`
	Approve    cli.Approve    `cmd:"" group:"Admin" help:"Approve a request."`
	Deny       cli.Deny       `cmd:"" group:"Admin" help:"Deny a request."`
	People     cli.People     `cmd:"" group:"Admin" help:"List the workspace's people and bots."`
	Disable    cli.Disable    `cmd:"" group:"Admin" help:"End all of an account's access."`
	Enable     cli.Enable     `cmd:"" group:"Admin" help:"Let a disabled account in again."`
	Apply      cli.Apply      `cmd:"" group:"Admin" help:"Make the workspace match a configuration file."`
	Export     cli.Export     `cmd:"" group:"Admin" help:"Print the workspace as a configuration file."`
	Kubeconfig cli.Kubeconfig `cmd:"" group:"Client" help:"Bring your contexts up to date with the workspace's clusters."`
	Token      cli.Token      `cmd:"" group:"Client" help:"Print a short-lived credential for kubectl."`
	Cluster    struct {
		Add cli.ClusterAdd `cmd:"" help:"Register the cluster of your current kubectl context."`
	} `cmd:"" group:"Client" help:"Manage clusters."`
	Knowledge struct {
		Sync cli.KnowledgeSync `cmd:"" help:"Upload the documents of a directory that changed."`
	} `cmd:"" group:"Client" help:"Manage documents."`
	Audit struct {
		List   cli.Audit   `cmd:"" default:"withargs" help:"Show the workspace's audit events. This is the default."`
		Verify verifyAudit `cmd:"" help:"On the server, check that a workspace's audit is as it was sealed."`
	} `cmd:"" group:"Client" help:"Read or verify the audit."`
	Completion cli.Completion `cmd:"" group:"Client" help:"Print a shell's completion script."`

	Serve     serve   `cmd:"" group:"Server" help:"Migrate the database and serve."`
	Connector connect `cmd:"" group:"Server" help:"Connect a private cluster to Curfew, from beside it."`
	Tenant    struct {
		Create tenantCreate `cmd:"" help:"Add a workspace and its first admin."`
	} `cmd:"" group:"Server" help:"Manage workspaces."`
	Account struct {
		ResetPassword resetPassword `cmd:"" help:"Print a one-time link that sets a person's password."`
		ResetFactors  resetFactors  `cmd:"" help:"Take a person's second factors away, when no admin can."`
	} `cmd:"" group:"Server" help:"Manage accounts."`
	Backup  backup  `cmd:"" group:"Server" help:"Write the embedded database to a file. The server may be running."`
	Restore restore `cmd:"" group:"Server" help:"Replace the embedded database with a backup. Stop the server first."`
	Key     struct {
		Rotate rotateKey `cmd:"" help:"Seal the stored secrets under a new secret key."`
	} `cmd:"" group:"Server" help:"Manage the secret key."`
	Version version `cmd:"" help:"Print the version."`
}

type version struct{}

func (version) Run() error {
	_, err := fmt.Println("curfew", buildinfo.Version())
	return err
}

// grammar leaves the other commands out for those that run before every prompt and every kubectl, since describing them
// all would be a fifth of their time.
func grammar(args []string) (described any, hurried bool) {
	switch {
	case len(args) > 1 && args[0] == "status" && args[1] == "--short":
		return &struct {
			Status cli.Status `cmd:""`
		}{}, true
	case len(args) > 0 && args[0] == "token" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h"):
		return &struct {
			Token cli.Token `cmd:""`
		}{}, true
	}
	return &commands{}, false
}

func main() {
	// Start-up fills the heap just enough for one collection, which would be a tenth of what `curfew token`
	// adds to every kubectl.
	gcPercent := debug.SetGCPercent(-1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	described, hurried := grammar(os.Args[1:])
	parser := kong.Must(described,
		kong.Name("curfew"),
		kong.Description("Kubernetes access that ends on time, and says so first."),
		kong.ShortUsageOnError(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	names := func(kind string) kongplete.Option {
		return kongplete.WithPredictor(kind, complete.PredictFunc(func(complete.Args) []string {
			return cli.Choices(ctx, kind)
		}))
	}
	kongplete.Complete(parser, names("clusters"), names("roles"), names("namespaces"),
		kongplete.WithPredictor("file", complete.PredictFiles("*")),
		kongplete.WithPredictor("dir", complete.PredictDirs("*")))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		parser.Stdout = os.Stderr // the usage that goes with a mistake is no result
	}
	parser.FatalIfErrorf(err)
	if !hurried {
		debug.SetGCPercent(gcPercent)
	}
	err = command.Run()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if status, ok := errors.AsType[cli.ExitStatus](err); ok {
		parser.Exit(int(status))
	}
	parser.FatalIfErrorf(cli.Printable(err))
}
