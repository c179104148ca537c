package kubecluster

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"
)

func (p inside) ExecInContainer(_ context.Context, _, _, _ string,
	command []string, in io.Reader, out, errOut io.WriteCloser,
	tty bool, resize <-chan remotecommand.TerminalSize, _ time.Duration,
) (err error) {
	cmd := exec.CommandContext(p.ctx, command[0], command[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.Dir, "HOSTNAME=" + p.Name, "TERM=xterm", "PS1=" + p.Name + "$ ",
	}
	if tty {
		err = runOnTerminal(p.ctx, cmd, in, out, resize)
	} else {
		err = runOnPipes(cmd, in, out, errOut)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return utilexec.CodeExitError{Err: exit, Code: exit.ExitCode()}
	}
	return err
}

func runOnPipes(cmd *exec.Cmd, in io.Reader, out, errOut io.Writer) error {
	cmd.Stdout, cmd.Stderr = out, errOut
	killWithChildren(cmd)
	if in != nil {
		// With cmd.Stdin set, Wait would wait for the client to close its input.
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		go func() {
			_, _ = io.Copy(stdin, in)
			_ = stdin.Close()
		}()
	}
	return cmd.Run()
}

func runOnTerminal(
	ctx context.Context, cmd *exec.Cmd, in io.Reader, out io.Writer, resize <-chan remotecommand.TerminalSize,
) error {
	terminal, err := pty.Start(cmd)
	if err != nil {
		return err
	}
	if in != nil {
		go func() { _, _ = io.Copy(terminal, in) }()
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(out, terminal) // ends when nothing has the terminal open any more
	}()
	for open := true; open; {
		select {
		case size, ok := <-resize:
			if !ok {
				resize = nil
				continue
			}
			_ = pty.Setsize(terminal, &pty.Winsize{Cols: size.Width, Rows: size.Height})
		case <-drained:
			open = false
		case <-ctx.Done():
			open = false
		}
	}
	defer terminal.Close()
	return cmd.Wait()
}
