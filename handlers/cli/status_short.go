package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/platform/input"
)

// promptAge is how old the prompt's grants may be before they are fetched again.
const promptAge = 30 * time.Second

// printShort prints from the cache, and leaves it to another process to bring that up to date.
func (c *Status) printShort(session *apiclient.Session) {
	cache := session.PromptCache()
	current, _ := currentContext(session)
	if line := shortLine(cache.Read(), current, time.Now()); line != "" {
		fmt.Println(line)
	}
	if !cache.Claim(promptAge) {
		return
	}
	if program, err := os.Executable(); err == nil {
		refresh := exec.Command(program, "status", "--refresh", "--url="+c.URL, "--tenant="+c.Tenant)
		refresh.SysProcAttr = detached()
		_ = refresh.Start() // a prompt has nowhere to show a failure
	}
}

// promptSafe are the characters that no shell or status bar takes for a command of its own.
const promptSafe = "abcdefghijklmnopqrstuvwxyz0123456789+-"

// shortLine names the grant that would come first in the bell, with its minutes rounded up. With a current cluster it
// looks only there. Otherwise a grant on several clusters is named as in "prod-eu+2".
func shortLine(grants []notice.Grant, current string, now time.Time) string {
	grants = slices.DeleteFunc(grants, func(g notice.Grant) bool { return current != "" && g.Cluster != current })
	ending := notice.Bell(grants, now)
	if len(ending) == 0 || strings.Trim(ending[0].Cluster, promptSafe) != "" {
		return ""
	}
	first, name := ending[0], ending[0].Cluster
	if others := slices.DeleteFunc(ending[1:], func(g notice.Grant) bool { return g.ID != first.ID }); len(others) > 0 {
		name += "+" + strconv.Itoa(len(others))
	}
	return name + " " + input.FormatDuration((first.End.Sub(now) + time.Minute - 1).Truncate(time.Minute))
}

// forPrompt gives each grant once for every cluster that it reaches, by this machine's clock.
func (h holdings) forPrompt() (grants []notice.Grant) {
	skew := time.Since(h.Now)
	for _, g := range h.Grants {
		n := g.ForNotice()
		for _, at := range []*time.Time{&n.Start, &n.JoinsAt, &n.End} {
			if !at.IsZero() {
				*at = at.Add(skew)
			}
		}
		for _, cluster := range g.Clusters {
			n.Cluster = cluster
			grants = append(grants, n)
		}
	}
	return grants
}

// refreshPrompt follows a change to the caller's grants, whose own outcome does not depend on it.
func refreshPrompt(ctx context.Context, session *apiclient.Session) {
	_, _ = readHoldings(ctx, session)
}
