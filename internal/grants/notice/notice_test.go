package notice

import (
	"slices"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/term"
)

const day = 24 * time.Hour

var (
	// In another zone than UTC, which the sentences must not show.
	now   = time.Date(2030, 3, 1, 13, 23, 30, 0, time.UTC).In(time.FixedZone("east", 5*3600))
	voice = Formatter{Prefix: "curfew"}
)

// grant is eight hours long.
func grant(role, scope string, left time.Duration) Grant {
	return Grant{
		Cluster: "prod", Role: role, Scope: scope, Term: term.Term{Start: now.Add(left - 8*time.Hour), End: now.Add(left)},
	}
}

func always(Grant) bool { return true }

func permanent(role, scope string) Grant {
	return Grant{Cluster: "prod", Role: role, Scope: scope, Term: term.Term{Start: now.Add(-day)}}
}

func revoked(g Grant, ago time.Duration) Grant {
	g.RevokedAt = now.Add(-ago)
	return g
}

func TestEachChannelOpensAtItsMoment(t *testing.T) {
	for _, row := range []struct{ length, clients, email time.Duration }{
		{time.Minute, 15 * time.Second, 15 * time.Second},
		{time.Hour, 15 * time.Minute, 15 * time.Minute},
		{4 * time.Hour, time.Hour, time.Hour},
		{8 * time.Hour, time.Hour, 2 * time.Hour},
		{48 * time.Hour, time.Hour, 12 * time.Hour},
		{48*time.Hour + time.Second, time.Hour, day},
		{30 * day, time.Hour, day},
	} {
		grants := []Grant{{Term: term.Term{Start: now, End: now.Add(row.length)}}}
		for _, channel := range []struct {
			name  string
			rule  func([]Grant, time.Time) []Grant
			opens time.Duration
		}{{"clients", InWindow, row.clients}, {"e-mail", EmailsDue, row.email}, {"bell", Bell, day - 1}} {
			for left, want := range map[time.Duration]int{channel.opens + 1: 0, channel.opens: 1, 1: 1, 0: 0} {
				if got := len(channel.rule(grants, grants[0].End.Add(-left))); got != want {
					t.Errorf("length %v, %s, %v left: %d notices, want %d", row.length, channel.name, left, got, want)
				}
			}
		}
	}
	if got := ending([]Grant{permanent("viewer", "*")}, now, always); got != nil {
		t.Errorf("a permanent grant gives notice: %v", got)
	}
}

const (
	developerEnds = "curfew: your access to prod as developer on namespace apps ends in 42 min (14:05 UTC)"
	viewerEnds    = "curfew: your access to prod as viewer on the whole cluster ends in 1 min (13:24 UTC)"
	adminEnds     = "curfew: your access to prod as admin on namespace apps ends in 2 min (13:25 UTC)"
)

var (
	developer = grant("developer", "apps", 41*time.Minute+50*time.Second)
	viewer    = grant("viewer", "*", 45*time.Second)
	admin     = grant("admin", "apps", 2*time.Minute)
)

func TestWarnings(t *testing.T) {
	shortTwin := developer
	shortTwin.Start = now
	elsewhere := permanent("developer", "apps")
	elsewhere.Cluster = "staging"
	for name, c := range map[string]struct {
		grants []Grant
		want   []string
	}{
		"soonest first": {[]Grant{developer, viewer}, []string{viewerEnds, developerEnds}},
		"three at most": {
			[]Grant{grant("x", "y", time.Hour), developer, admin, viewer}, []string{viewerEnds, adminEnds, developerEnds},
		},
		"covered by a later end":         {[]Grant{developer, grant("developer", "apps", 2*time.Hour)}, nil},
		"covered by a permanent grant":   {[]Grant{developer, permanent("developer", "apps")}, nil},
		"a stronger role does not cover": {[]Grant{developer, permanent("admin", "apps")}, []string{developerEnds}},
		"a wider scope does not cover":   {[]Grant{developer, permanent("developer", "*")}, []string{developerEnds}},
		"another cluster does not cover": {[]Grant{developer, elsewhere}, []string{developerEnds}},
		"a revoked grant does not cover": {
			[]Grant{developer, revoked(permanent("developer", "apps"), 0)}, []string{developerEnds},
		},
		"twins go by the first to start":   {[]Grant{shortTwin, developer}, []string{developerEnds}},
		"the same grant twice is one line": {[]Grant{developer, developer}, []string{developerEnds}},
	} {
		if got := voice.Warnings(c.grants, now); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestForbiddenWarnings(t *testing.T) {
	const home = "https://curfew.test/?tenant=acme"
	const link = home + "&grant=00000000-0000-0000-0000-000000000000"
	const reason = "curfew: your access to prod as developer on namespace apps ended at 13:13 UTC; see " + link
	ended := grant("developer", "apps", -10*time.Minute)
	for name, c := range map[string]struct {
		grants    []Grant
		namespace string
		want      []string
	}{
		"after the notices":     {[]Grant{ended, viewer}, "apps", []string{viewerEnds, reason}},
		"revoked":               {[]Grant{revoked(developer, 10*time.Minute)}, "apps", []string{reason}},
		"revoked after its end": {[]Grant{revoked(ended, time.Minute)}, "apps", []string{reason}},
		"only the latest":       {[]Grant{grant("developer", "apps", -time.Hour), ended}, "apps", []string{reason}},
		"another namespace":     {[]Grant{ended}, "web", nil},
		"outside any namespace": {[]Grant{ended}, "", nil},
		"replaced":              {[]Grant{ended, permanent("developer", "apps")}, "apps", nil},
		"a day ago":             {[]Grant{grant("developer", "apps", -day)}, "apps", nil},
		"within the three lines": {
			[]Grant{grant("x", "apps", -1), viewer, admin, developer}, "apps", []string{viewerEnds, adminEnds, developerEnds},
		},
		"whole cluster": {[]Grant{grant("viewer", "*", -time.Minute)}, "", []string{
			"curfew: your access to prod as viewer on the whole cluster ended at 13:22 UTC; see " + link}},
	} {
		if got := voice.ForbiddenWarnings(c.grants, c.namespace, home, now); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAgentLines(t *testing.T) {
	const sessionEnds = "curfew: this agent session ends in 20 min (13:43 UTC); reconnect and consent again to carry on"
	closing := Session{Start: now.Add(-7 * time.Hour), End: now.Add(20 * time.Minute)}
	fresh := Session{Start: now, End: closing.End}
	for name, c := range map[string]struct {
		grants  []Grant
		session Session
		want    []string
	}{
		"the grant ends first": {[]Grant{viewer}, closing, []string{viewerEnds}},
		"both end together": {
			[]Grant{developer}, Session{closing.Start, developer.End}, []string{developerEnds},
		},
		"the grant is in its window":      {[]Grant{developer}, fresh, []string{sessionEnds}},
		"the session is in its window":    {[]Grant{permanent("viewer", "*")}, closing, []string{sessionEnds}},
		"neither is in its window":        {[]Grant{grant("viewer", "*", 2*time.Hour)}, fresh, nil},
		"one before, one after":           {[]Grant{developer, viewer}, fresh, []string{viewerEnds, sessionEnds}},
		"no live grant outlasts it":       {[]Grant{revoked(developer, 0)}, closing, nil},
		"the grant in its window covered": {[]Grant{developer, permanent("developer", "apps")}, fresh, nil},
	} {
		if got := voice.AgentLines(c.grants, c.session, now); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
