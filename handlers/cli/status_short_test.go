package cli

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/grants/notice"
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
