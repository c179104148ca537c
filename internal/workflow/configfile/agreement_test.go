package configfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/configfile"
)

// anyFile draws files over a few names, so that each meets what the earlier ones left.
func anyFile(t *rapid.T, nextMonth string) string {
	one := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "one") }
	some := func(entry func(name string) string, names ...string) string {
		chosen := rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, len(names), rapid.ID).Draw(t, "names")
		return "[" + strings.Join(paging.Map(chosen, entry), ", ") + "]"
	}
	const atOnce = ", at_once: 1h, per_day: 2h"
	plain := func(name string) string { return name }
	people := []string{"ana@acme.example", "bo@acme.example", "new@acme.example", "newer@acme.example"}
	access := func() string {
		return one("cluster: prod", "cluster_selector: env=prod") + ", role: " + one("viewer", "developer") + ", " +
			one("namespace: pay", "namespaces: [pay-*]")
	}
	group := func(name string) string {
		return "{name: " + name + ", members: " + some(plain, people...) + one("", ", owners: "+some(plain, people...)) + "}"
	}
	return "people: " + some(func(email string) string {
		return "{email: " + email + one("", ", role: admin", ", role: member") +
			one("", ", disabled: false", ", disabled: true") + "}"
	}, people...) +
		"\nclusters: [{name: prod, labels: {env: " + one("prod", "test") + "}}]" +
		"\nbots: " + one("[]", "[{name: ci}]", "[{name: ci, role: admin}]") +
		"\ngroups: [" + group("pay") + one("", ", "+group("ops")) + "]" +
		"\nrules: " + some(func(name string) string {
		return "{name: " + name + ", group: " + one("pay", "pay", "ops") + ", " + access() +
			one("", ", approver_group: ops") +
			one(atOnce, atOnce+", emergency: true", ", approvals: 2", ", approvals: 3") + "}"
	}, "first", "second") +
		"\ngrants: " + some(func(name string) string {
		return "{name: " + name + ", " + one("group: pay", "account: "+one(people...), `account: "bot:ci"`) +
			", " + access() +
			one(", permanent: true", ", ends_at: 2100-01-01", ", permanent: true, starts_at: "+nextMonth) +
			one("", "", ", cleanup: true", ", cleanup: false") + "}"
	}, "first", "second")
}

func TestAnApplyDoesWhatItsDryRunSaidAndASecondOneNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Person("ana", actor.Member)
	s.Person("bo", actor.Admin)
	rapid.Check(t, func(t *rapid.T) {
		file := anyFile(t, s.Now.AddDate(0, 1, 0).Format(time.DateOnly))
		options := rapid.SampledFrom([]configfile.Options{{}, {Prune: true}, {Strict: true}}).Draw(t, "options")
		outcome := func(dryRun bool) string {
			options.DryRun = dryRun
			result, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(file), options)
			if err != nil {
				return "refused: " + err.Error()
			}
			return fmt.Sprint(result.Changes)
		}
		s.Pass(time.Second)
		planned, applied := outcome(true), outcome(false)
		if planned != applied {
			t.Fatalf("planned %s\napplied %s\n%s", planned, applied, file)
		}
		if again := outcome(true); again != "[]" && !strings.HasPrefix(applied, "refused") {
			t.Fatalf("after %s\nthere is still %s\n%s", applied, again, file)
		}
	})
}
