package cli

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/grants/term"
)

func TestThePromptNamesTheSoonestEndThatIsNotCovered(t *testing.T) {
	now := time.Now()
	on := func(cluster string, left time.Duration) notice.Grant {
		return notice.Grant{
			ID: uuid.NewMD5(uuid.Nil, []byte(left.String())), Cluster: cluster, Role: "viewer", Scope: "apps",
			Term: term.Term{Start: now.Add(-time.Hour), End: now.Add(left)},
		}
	}
	for _, c := range []struct {
		want, current string
		grants        []notice.Grant
	}{
		{"prod 42m", "", []notice.Grant{on("test", 2*time.Hour), on("prod", 41*time.Minute+time.Second)}},
		{"prod-eu+2 3h5m", "", []notice.Grant{
			on("prod-us", 185*time.Minute), on("prod-eu", 185*time.Minute), on("prod-in", 185*time.Minute),
		}},
		{"test 2h", "test", []notice.Grant{on("test", 2*time.Hour), on("prod", time.Minute)}},
		{"", "test", []notice.Grant{on("prod", time.Minute), on("test", -time.Second)}},
		{"prod 1m", "", []notice.Grant{on("prod", time.Second)}},
		{"", "", []notice.Grant{on("prod", time.Minute), on("prod", 25*time.Hour)}},
		{"", "", []notice.Grant{on("a$(date)b", time.Minute)}},
	} {
		if got := shortLine(c.grants, c.current, now); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestThePromptDoesNotCountAGroupsGrantBeforeTheMembershipBegins(t *testing.T) {
	now := time.Now()
	own := grant.Grant{
		ID: uuid.New(), Clusters: []string{"prod"}, Role: "viewer", Namespace: "apps", Status: grant.Active,
		StartsAt: now.Add(-time.Hour), EndsAt: new(now.Add(30 * time.Minute)),
	}
	ofGroup := own
	ofGroup.ID, ofGroup.Status, ofGroup.EndsAt, ofGroup.JoinsAt = uuid.New(), grant.Scheduled, nil, new(now.Add(time.Hour))
	grants := holdings{Grants: []grant.Grant{own, ofGroup}, Now: now}.forPrompt()
	if got := shortLine(grants, "", now.Add(30*time.Second)); got != "prod 30m" {
		t.Errorf("got %q", got)
	}
}
