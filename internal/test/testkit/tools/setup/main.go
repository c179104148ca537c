// Command setup installs the programs of `make test` before any test starts. A test that had to wait a minute for one
// would find that its grants had aged, and would slow the tests beside it.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/curfew/curfew/internal/test/testkit/tools"
)

func main() {
	ctx := context.Background()
	report(tools.FindKubernetes(ctx))
	for _, find := range []func(context.Context) (string, error){
		tools.FindAsciinema, tools.FindBubblewrap, tools.FindChromium, tools.FindExim, tools.FindGatewayAPI,
		tools.FindHelm, tools.FindMailpit, tools.FindNginx, tools.FindOathtool, tools.FindPandoc, tools.FindPgBouncer,
		tools.FindTinyproxy, tools.FindTraefik,
	} {
		report(find(ctx))
	}
	for _, shell := range []string{"bash", "busybox", "zsh"} {
		report(tools.FindShell(ctx, shell))
	}
}

// report only prints an error, so that the tests that need a missing program fail and the others still run.
func report[T any](_ T, err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}
