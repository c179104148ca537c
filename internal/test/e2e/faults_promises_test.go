//go:build faults

package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// It is not parallel, because its bounds are in seconds.
func TestFaultsBreakNoPromise(t *testing.T) {
	rounds, lasting, readers, pause := 1, 3*time.Second, 3, 250*time.Millisecond
	if *longFaults {
		rounds, lasting, readers, pause = 3, 12*time.Second, 10, 50*time.Millisecond
	}
	f := newFleet(t)
	steady := f.hire("steady")
	everything := func(ctx context.Context) []func() bool {
		calls := slices.Concat(steady.calls(ctx, 0), steady.calls(ctx, 1))
		for _, u := range steady.users {
			calls = append(calls, func() bool { return u.shell.Kubectl(ctx, "-n", u.namespace, "get", "pods").Run() == nil })
		}
		return calls
	}
	defer load(f.ctx, 4*pause, everything)()

	var due []string
	for round := range rounds {
		for _, b := range f.breakages() {
			name := fmt.Sprint(b.name, round)
			for i := range readers {
				reader := f.admin.Colleague(fmt.Sprintf("%s-reader%d@acme.example", name, i), actor.Member)
				f.shift(new(f.admin.Grant(reader, "prod", "viewer", f.namespace, "3d")), 24*time.Hour+2*time.Second)
				due = append(due, reader.Account.Email)
			}
			f.loseAccessDuring(b, name, lasting, pause)
			for i, call := range everything(f.ctx) {
				harness.Eventually(t, fmt.Sprintf("call %d to work after %s", i, name), call)
			}
		}
	}
	f.wantOneEmailEach(due)
	f.wantEveryWriteAudited()
	f.wantEvidenceWhole()
}
