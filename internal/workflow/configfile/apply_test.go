package configfile_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/configfile"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type scene struct {
	*world.World
	files *configfile.Service
}

func newScene(t testing.TB) scene {
	w := world.New(t)
	return scene{w, &configfile.Service{
		DB: w.DB, Accounts: w.Accounts, Grants: w.Grants, Groups: w.Groups, Roles: &role.Service{DB: w.DB},
		Clusters: &cluster.Service{DB: w.DB}, Rules: &rule.Service{DB: w.DB},
		Trusts:  &trust.Service{DB: w.DB, PublicURL: "https://curfew.example"},
		Invites: &invite.Service{DB: w.DB, Mail: &mail.Service{}}, Tenants: &tenant.Service{DB: w.DB, Keys: w.Keys},
	}}
}

func (s scene) apply(text string, o configfile.Options) string {
	s.T.Helper()
	changes, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(text), o)
	s.Do(err)
	return strings.Join(paging.Map(changes.Changes, func(c configfile.Change) string {
		return fmt.Sprint(c.Action, " ", c.Kind, " ", c.Name)
	}), "; ")
}

const sample = `x-payments: &payments {group: payments, cluster_selector: env=prod, namespaces: [pay-*, "!pay-pci"]}
clusters: [{name: prod, labels: {env: prod, tier: 1}}]
roles: [{name: drainer, cluster_role: node-drainer}]
groups: [{name: Payments, members: [Ana@acme.example, "bot:deploy"]}]
bots: [{name: deploy}]
rules:
  - {name: take, <<: *payments, role: developer, at_once: 120m, per_day: 8h}
grants:
  - {name: read, <<: *payments, role: viewer, permanent: true}
---
grants:
  - {name: drain, account: bot:deploy, cluster: prod, role: drainer, namespace: "*", ends_at: 2100-01-01T01:00:00Z}
  - {name: past, group: payments, cluster: prod, role: admin, namespace: apps, ends_at: 2020-01-01}
---
`

func TestAFileAppliesOnceAndPrunesOnlyWhatItNamed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana, bo := s.Person("ana", actor.Member), s.Person("bo", actor.Member)
	s.Grant(bo, "1h")
	fromWindows, prune := "\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n"), configfile.Options{Prune: true}
	const first = "update cluster prod; create role drainer; create bot deploy; create group payments; " +
		"create member payments/ana@acme.example; create member payments/bot:deploy; " +
		"create grant read; create grant drain; create rule take"
	world.Equal(t, "a dry run", s.apply(sample, configfile.Options{DryRun: true}), first)
	world.Equal(t, "the first run", s.apply(fromWindows, configfile.Options{}), first)
	world.Equal(t, "what ana reaches", s.Held(ana)[0].Clusters[0], "prod")
	world.Equal(t, "the second run", s.apply(sample, prune), "")
	exported := string(world.Must(s.files.Export(s.Ctx, s.Admin, s.Now)))
	world.Equal(t, "the export", s.apply(exported, configfile.Options{Prune: true, DryRun: true}), "")

	edited := strings.NewReplacer("120m", "1h", "2100", "2099", "name: read", "name: look").Replace(sample)
	world.Equal(t, "an edit and a new name", s.apply(edited, prune), "update grant drain; update rule take")
	world.Equal(t, "another role", s.apply(strings.Replace(edited, "viewer", "admin", 1), prune), "update grant look")
	world.Equal(t, "ana's one grant", len(s.Held(ana)), 1)

	team := world.Must(s.Groups.Find(s.Ctx, s.Admin, "", "payments")).ID
	s.Do(s.Groups.Add(s.Ctx, s.Admin, s.Now, team, bo.ID))
	world.Equal(t, "without --prune", s.apply("{}", configfile.Options{}), "")
	world.Equal(t, "with it", s.apply("{}", prune), "delete grant drain; delete grant look; delete rule take; "+
		"delete member payments/ana@acme.example; delete member payments/bot:deploy; delete bot deploy; delete role drainer")
	world.Equal(t, "members that an admin added", world.Must(s.Groups.Get(s.Ctx, s.Admin, team)).MemberCount, 1)
	world.Equal(t, "grants that an admin made", len(s.Held(bo)), 1)
}

func TestARulesChannelIsNoChangeHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const file = `groups: [{name: team}]
rules: [{name: a, group: team, cluster: prod, role: viewer, namespace: apps, at_once: 1h, per_day: 1h,
  slack_channel: %q}]`
	s.apply(fmt.Sprintf(file, "Access"), configfile.Options{})
	for _, channel := range []string{"Access", "#access"} {
		world.Equal(t, channel, s.apply(fmt.Sprintf(file, channel), configfile.Options{}), "")
	}
}

func TestEveryMistakeIsReportedWithItsLineAndNothingChanges(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	longFile := "bots:\n"
	for n := range 30 {
		longFile += fmt.Sprintf("  - name: b%d\n", n)
	}
	for text, wanted := range map[string][]string{
		`groups:
  - name: team
    members:
      - admin.acme.example
grant:
  - name: a
grants:
  - {name: a, group: team, cluster: prod, role: veiwer, namespace: apps, permanent: true}
  - {name: b, group: team, cluster: prod, role: viewer, namespace: apps, duration: 1h}
  - {name: c, group: team, cluster_selector: "env in", role: viewer, namespace: apps, permanent: true}
  - {name: c}
  - {name: d, group: team, cluster: prod, role: viewer, namespaces: apps, permanent: true}
`: {
			`line 4 .*“admin@acme.example”\?`, `line 5: .*“grants”\?`, `line 8 \(role\).*“viewer”\?`, "line 9 .*ends_at",
			"line 10 .*not a label selector", "line 11 .*twice", "line 12 .*as a list",
		},
		"grants:\n  - namespaces:\n    - a*\n    - !ab\n":             {"line 4: .*quotes"},
		"grants:\n  - namespace: *\n":                                 {"line 2: .*quotes"},
		"x-a: &a [*a]":                                                {"line 1: .*too many"},
		longFile + "   - name: late\n  - name: last\n":                {"line 32: .*indentation"},
		longFile + "\t- name: late\n":                                 {"line 32: .*tab"},
		longFile + "  - name:\u00a0late\n":                            {"line 32: .*no-break"},
		"bots:\u00a0\n  - name: a\n":                                  {"line 1: .*no-break"},
		"```yaml\n" + longFile + "```\n":                              {"line 1: .*Markdown"},
		"bots:\n" + strings.Repeat("- 1\n", configfile.MaxEntries+10): {"line 20002: .*too many entries"},
		"{" + strings.Repeat("a,", 1001) + "}":                        {"line 1: .*too many keys"},
		`bots: [{name: "no good"}, {name: ci}]
roles: [{name: odd, cluster_role: "a b"}]
groups: [{name: team}]
clusters: [{name: prod, labels: {"a b": c}}]
rules:
  - {name: a, group: team, cluster: prod, role: viewer, namespace: apps, at_once: 2h, per_day: 1h}
  - {name: b, group: team, cluster: prod, role: viewer, namespace: apps, at_once: 1h, per_day: 1h}
grants:
  - {name: a, cluster: prod, role: viewer, namespace: apps, permanent: true}
  - {name: b, group: team, role: viewer, namespace: apps, permanent: true}
  - {name: c, group: team, cluster: prod, role: viewer, namespace: apps, starts_at: 2200-01-01, permanent: true}
trusts:
  - {name: a, bot: ci, issuer: "https://gitlab.com", claims: {project_id: 1}}
  - {name: b, bot: ci, issuer: "https://gitlab.com", claims: {project_id: 1}}
`: {
			`line 1 \(name\)`, `line 2 \(cluster_role\)`, `line 4 \(labels\)`, `line 6 \(per_day\)`, "line 7: .*rule",
			`line 9 \(account\)`, `line 10 \(cluster\)`, `line 11 \(starts_at\)`, `line 14 \(claims\)`,
		},
		"people:\n- email: bo@acme.example\n- email: Bo@acme.example\n- email: admin@acme.example\n  disabled: true\n": {
			`line 3 \(email\).*listed twice`, `line 5 \(disabled\)`,
		},
		"people: [{role: admin}]": {`line 1 \(email\).*required`},
		"# nothing\n":             {"line 1: .*empty"},
	} {
		for _, dryRun := range []bool{true, false} {
			_, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(text), configfile.Options{DryRun: dryRun})
			s.Refused(err, fault.Invalid)
			if !regexp.MustCompile("^" + strings.Join(wanted, ".*\n") + ".*$").MatchString(err.Error()) {
				t.Errorf("got:\n%v\nwant %q", err, wanted)
			}
		}
	}
	world.Equal(t, "groups made", len(s.Events(audit.GroupCreate)), 0)
}

func TestTrustsAndEmergencyRulesApplyExportAndPrune(t *testing.T) {
	t.Parallel()
	s, prune := newScene(t), configfile.Options{Prune: true}
	const file = `bots: [{name: deploy}]
groups: [{name: on-call}]
trusts:
  - {name: main, bot: Deploy, issuer: "https://GitLab.com/", claims: {project_id: 42, ref_protected: true}}
rules:
  - {name: glass, group: on-call, cluster: prod, role: admin, namespace: apps, emergency: true}
`
	world.Equal(t, "the first run", s.apply(file, prune),
		"create bot deploy; create trust main; create group on-call; create rule glass")
	world.Equal(t, "the second", s.apply(file, prune), "")
	exported := string(world.Must(s.files.Export(s.Ctx, s.Admin, s.Now)))
	world.Equal(t, "the export names both",
		strings.Contains(exported, `project_id: "42"`) && strings.Contains(exported, "emergency: true"), true)
	world.Equal(t, "the export", s.apply(exported, prune), "")
	edited := strings.NewReplacer("42", "43", "emergency: true", "at_once: 1h, per_day: 1h").Replace(file)
	world.Equal(t, "an edit", s.apply(edited, prune), "update trust main; update rule glass")
	world.Equal(t, "trusts after it", len(world.Must(trust.All(s.Ctx, s.DB, s.Admin.TenantID))), 1)

	_, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(strings.Replace(file, "project_id", "ref", 1)), prune)
	world.Equal(t, "a trust with no owner", strings.HasPrefix(fmt.Sprint(err), "line 4 (claims)"), true)
	world.Equal(t, "pruning", s.apply("{}", prune),
		"delete rule glass; delete trust main; delete group on-call; delete bot deploy")
}

func TestAnAddressWithASlipIsPointedOut(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	file := []byte("groups: [{name: team, members: [admin@acme.exmaple]}]")
	plan := world.Must(s.files.Apply(s.Ctx, s.Admin, s.Now, file, configfile.Options{DryRun: true}))
	world.Equal(t, "the hint", strings.HasSuffix(strings.Join(plan.Warnings, ""), "“admin@acme.example”?"), true)
}
