package configfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/configfile"
)

// Each of these applies is long to plan, and fails if that leaves its transaction silent for too long.
func BenchmarkApplyingWhatIsLongToPlan(b *testing.B) {
	const people = `INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at, disabled_at)
		SELECT gen_random_uuid(), t.id, 'person', 'person.' || n || '@engineering.acme.example', 'x', 'member', now(), now()
		FROM tenants t, generate_series(1, 10000) n`
	const namespaces = `UPDATE clusters SET namespaces = ARRAY(SELECT 'team-' || n FROM generate_series(1, 100000) n)`
	for name, c := range map[string]struct {
		stored, heading, entry string
		entries                int
	}{
		"enabling": {people, "people:", "{email: person.%d@engineering.acme.example, disabled: false}", 6000},
		"unknown":  {people, "groups:", "{name: g%[1]d, members: [newcomer.%[1]d@engineering.acme.example]}", 100},
		"patterns": {
			namespaces, "groups: [{name: g}]\nrules:",
			"{name: r%[1]d, group: g, cluster: prod, role: viewer, namespaces: [none%[1]d-*], at_once: 1h, per_day: 1h}", 600,
		},
	} {
		b.Run(name, func(b *testing.B) {
			var file strings.Builder
			fmt.Fprintln(&file, c.heading)
			for i := range c.entries {
				fmt.Fprintf(&file, "- "+c.entry+"\n", i+1)
			}
			for b.Loop() {
				b.StopTimer()
				s := newScene(b)
				world.Must(s.DB.Exec(s.Ctx, c.stored))
				b.StartTimer()
				s.apply(file.String(), configfile.Options{})
			}
		})
	}
}
