// Command shared runs a command, such as go test, with one throwaway PostgreSQL for all of its test binaries.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(program string, arguments []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := embedded.StartThrowaway(ctx)
	if err != nil {
		return err
	}
	tests := exec.CommandContext(ctx, program, arguments...)
	tests.Env = append(os.Environ(), pgtest.SharedVariable+"="+server.SocketDir())
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return errors.Join(tests.Run(), server.Stop())
}
