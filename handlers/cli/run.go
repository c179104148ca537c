package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/hold"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Run is `curfew run`.
type Run struct {
	Asking   `embed:""`
	Duration string   `short:"d" help:"How much to ask for at a time. Default: 1h, or as much of it as a rule gives at once."`
	Reason   string   `short:"r" help:"Why, for whoever decides. Default: the command's name."`
	Wait     bool     `short:"w" hidden:"" help:"It always waits. This lets the flags of a request be pasted."`
	Command  []string `arg:"" passthrough:"partial" help:"The command and its arguments, after --."`
}

// Help gives examples.
func (Run) Help() string {
	return "The access is renewed for as long as the command runs, and given back when it ends. " +
		"The command's current context is on the cluster and in the namespace that you name. Example:\n\n" +
		"\tcurfew run --cluster prod --role developer -n apps -r \"Release 4.2\" -- helm upgrade web ./chart --wait"
}

// ExitStatus ends curfew with a status and no message of its own.
type ExitStatus int

func (s ExitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// The statuses that shells give.
const (
	cannotExecute ExitStatus = 126
	notFound      ExitStatus = 127
	bySignal      ExitStatus = 128 // and the signal's number
)

// errCtrlC is the status of a command that Ctrl-C killed. One that handled it may exit with the same number.
var errCtrlC = fmt.Errorf("killed by Ctrl-C: %w", bySignal+ExitStatus(syscall.SIGINT))

// Run holds the access around the command, and ends with an ExitStatus unless that is 0.
func (c *Run) Run(ctx context.Context) error {
	err := c.runWithAccess(ctx)
	if errors.Is(err, errCtrlC) {
		dieOfCtrlC()
	}
	return err
}

func (c *Run) runWithAccess(ctx context.Context) error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("give the command after --")
	}
	if _, err := exec.LookPath(c.Command[0]); err != nil {
		return notStarted(err) // before anyone is troubled for access
	}
	session, err := c.session()
	if err != nil {
		return err
	}
	draft, err := c.draft(ctx, session)
	if err != nil {
		return err
	}
	draft.Duration, draft.Shorten = cmp.Or(c.Duration, "1h"), c.Duration == ""
	draft.Reason = cmp.Or(c.Reason, "Running "+filepath.Base(c.Command[0]))
	holder, err := hold.New(ctx, session, terminalFor(session), draft)
	if err != nil {
		return err
	}
	// A message must not be fatal when its reader has gone, as the tee of "2>&1 | tee" has after Ctrl-C.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer holder.GiveBack(context.WithoutCancel(ctx))
	if err := holder.Take(ctx); err != nil {
		return err
	}

	dir, err := os.MkdirTemp("", "curfew-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	environment, err := overlayContext(ctx, session, dir, holder.Draft.Access())
	if err != nil {
		return err
	}
	// From here on a signal is the command's business, and it may need its access to clean up.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewals sync.WaitGroup
	defer renewals.Wait()
	defer stop()
	renewals.Go(func() { holder.Renew(renewing) })
	return execute(ctx, c.Command, environment)
}

func terminalFor(session *apiclient.Session) hold.Terminal {
	return hold.Terminal{
		Sleep: sleep.For, Say: say, Warn: warn, Clock: clock, Describe: access, SayWhoHasIt: sayWhoHasIt,
		WarnOfEmergency: func() { warn(emergencyWarning) },
		Changed:         func(ctx context.Context) { refreshPrompt(ctx, session) },
		Ask: func(ctx context.Context, draft request.Draft) (request.Request, error) {
			asked, err := ask(ctx, session, draft)
			if err == nil {
				asked, err = awaitDecision(ctx, session, asked)
			}
			if err != nil {
				return asked, err
			}
			return asked, verdict(asked)
		},
	}
}

func notStarted(err error) ExitStatus {
	say("curfew: %v", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return notFound
	}
	return cannotExecute
}

// execute runs a command on this process's own streams and in its process group, so that it keeps the terminal.
func execute(ctx context.Context, command, environment []string) error {
	signals := make(chan os.Signal, len(relayed))
	for _, s := range relayed {
		if !signal.Ignored(s) { // under nohup, the command must inherit that
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := ctx.Err(); err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return notStarted(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			if !fromKeyboard(s) {
				_ = cmd.Process.Signal(s) // fails only if it has just ended
			}
		case err := <-ended:
			return statusOf(err)
		}
	}
}

func statusOf(waitErr error) error {
	failed, ok := errors.AsType[*exec.ExitError](waitErr)
	if !ok {
		return waitErr
	}
	switch status := failed.Sys().(syscall.WaitStatus); {
	case !status.Signaled():
		return ExitStatus(failed.ExitCode())
	case status.Signal() == syscall.SIGINT && fromKeyboard(os.Interrupt):
		return errCtrlC
	default:
		return bySignal + ExitStatus(status.Signal())
	}
}
