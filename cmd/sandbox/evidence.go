package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// leaveEvidence turns recording on and uses Ana's grant for a moment, so that there is a receipt and a recording
// to see.
func leaveEvidence(
	ctx context.Context, curfew *server.Server, ana actor.Actor, password string, shell *kubecluster.Shell, pod string,
) error {
	_, err := (&tenant.Service{DB: curfew.DB}).Configure(ctx, ana, time.Now(), tenant.Settings{
		ShellRecording: new(string(recording.Output)),
	})
	if err != nil {
		return err
	}
	for _, command := range []string{
		"config use-context prod", // which the welcome's commands rely on too
		"create configmap checkout-tuning --from-literal=pool=20",
		"create secret generic checkout-db --from-literal=password=sample",
		"get secret checkout-db",
	} {
		if out, err := shell.Kubectl(ctx, append([]string{"-n", "apps"}, strings.Fields(command)...)...).
			CombinedOutput(); err != nil {
			return fmt.Errorf("kubectl %s: %w\n%s", command, err, out)
		}
	}
	const script = `for busy in 20 14 6; do sleep 0.4; printf 'connections busy: \033[33m%s\033[m\n' $busy; done`
	kubectl := shell.Kubectl(ctx, "-n", "apps", "exec", "-it", pod, "--", "sh", "-c", script)
	terminal, err := pty.StartWithSize(kubectl, &pty.Winsize{Cols: 80, Rows: 12})
	if err != nil {
		return fmt.Errorf("open the sample shell: %w", err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // which ends in an error when kubectl does
	if err := kubectl.Wait(); err != nil {
		return fmt.Errorf("run the sample shell: %w\n%s", err, shown)
	}
	conns := &upstream.Pool{DB: curfew.DB, Keys: curfew.Keys, Tunnel: curfew.Hub.Route}
	defer conns.Close()
	grants := &grant.Service{DB: curfew.DB, Bindings: &binding.Service{DB: curfew.DB, Conns: conns}}
	return errors.Join(showCleanup(ctx, grants, ana, shell), startReview(ctx, curfew, grants, ana, password))
}
