package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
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
	glance := session.Glance()
	if line := shortLine(glance.Read(), time.Now()); line != "" {
		fmt.Println(line)
	}
	if !glance.Claim(promptAge) {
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

// shortLine names the grant that would come first in the bell, with its minutes rounded up.
func shortLine(grants []notice.Grant, now time.Time) string {
	ending := notice.Bell(grants, now)
	if len(ending) == 0 || strings.Trim(ending[0].Cluster, promptSafe) != "" {
		return ""
	}
	return ending[0].Cluster + " " + input.FormatDuration((ending[0].End.Sub(now) + time.Minute - 1).Truncate(time.Minute))
}

// forPrompt moves the grants to this machine's clock. One on several clusters is named as in "prod-eu+2".
func (h holdings) forPrompt() (grants []notice.Grant) {
	skew := time.Since(h.Now)
	for _, g := range h.Grants {
		if len(g.Clusters) == 0 {
			continue
		}
		n := notice.Grant{
			ID: g.ID, Cluster: g.Clusters[0], Selector: g.ClusterSelector, Role: g.Role, Scope: g.Namespace,
			Start: g.StartsAt.Add(skew), Scheduled: upcoming(g),
		}
		if len(g.Clusters) > 1 {
			n.Cluster += "+" + strconv.Itoa(len(g.Clusters)-1)
		}
		if g.EndsAt != nil {
			n.End = g.EndsAt.Add(skew)
		}
		grants = append(grants, n)
	}
	return grants
}

// refreshPrompt follows a change to the caller's grants, whose own outcome does not depend on it.
func refreshPrompt(ctx context.Context, session *apiclient.Session) {
	_, _ = readHoldings(ctx, session)
}
