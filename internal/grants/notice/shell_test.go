package notice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/grants/notice"
)

func TestAShellIsToldAtEachMomentOnce(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for length, want := range map[time.Duration][]time.Duration{
		8 * time.Hour:    {time.Hour, 5 * time.Minute, time.Minute},
		20 * time.Minute: {5 * time.Minute, time.Minute},
		10 * time.Minute: {150 * time.Second, time.Minute},
		time.Minute:      {15 * time.Second},
	} {
		g := notice.Grant{Term: term.Term{Start: start, End: start.Add(length)}}
		var shell notice.Shell
		var told []time.Duration
		for left := length; left >= -time.Second; left -= time.Second {
			if shell.Next(notice.Formatter{}, g, "", g.End.Add(-left)) != "" {
				told = append(told, left)
			}
		}
		if !slices.Equal(told, want) {
			t.Errorf("a grant of %s: told with %v left, want %v", length, told, want)
		}
	}
}

func TestAShellFollowsAMovingEnd(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	const access = "your access to prod as developer on namespace apps "
	var shell notice.Shell
	for i, step := range []struct {
		end  time.Duration
		want string
	}{
		{time.Hour, "curfew: " + access + "ends in 10 min (01:00 UTC); for more time, see LINK"},
		{30 * time.Hour, "curfew: more time was granted; " + access + "now ends on 2030-01-02 at 06:00 UTC"},
		{30 * time.Hour, ""},
		{3 * time.Hour, ""},
		{53 * time.Minute, "curfew: " + access + "ends in 3 min (00:53 UTC); for more time, see LINK"},
		{0, "curfew: more time was granted; your access to this shell no longer has an end"},
		{0, ""},
	} {
		var g notice.Grant
		if step.end != 0 {
			g = notice.Grant{
				Cluster: "prod", Role: "developer", Scope: "apps", Term: term.Term{Start: start, End: start.Add(step.end)},
			}
		}
		if got := shell.Next(notice.Formatter{Prefix: "curfew"}, g, "LINK", start.Add(50*time.Minute)); got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
	}
}

func TestACredentialsWarningNeverDisplacesAGrants(t *testing.T) {
	now, full := time.Now(), []string{"a", "b", "c"}
	if got := (notice.Formatter{}).WithCredential(full, notice.Credential{
		Kubeconfig: now.Add(time.Hour),
	}, "", now); !slices.Equal(got, full) {
		t.Errorf("got %q", got)
	}
}
