package ceiling

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestACeilingSaysWhatIsAboveIt(t *testing.T) {
	c, err := Settings{Roles: " edit, view,\n", ClusterWideRoles: "None", DenyNamespaces: "Kube-*, vault"}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	for access, why := range map[[2]string]string{
		{"edit", "apps"}:        "",
		{"view", "vault-tools"}: "",
		{"admin", "apps"}:       "edit, view",
		{"view", "*"}:           "whole cluster",
		{"view", "kube-system"}: "out of reach",
		{"view", "vault"}:       "out of reach",
	} {
		if err := c.Check(access[0], access[1]); (err == nil) != (why == "") ||
			err != nil && !strings.Contains(err.Error(), why) {
			t.Errorf("%v: got %v, want %q", access, err, why)
		}
	}
}

func TestASettingThatIsNoListIsRefusedRatherThanReadAsAny(t *testing.T) {
	for _, s := range []Settings{
		{Roles: ","}, {Roles: "*"}, {Roles: "view,none"}, {ClusterWideRoles: `"view"`}, {DenyNamespaces: "kube-[a"},
	} {
		if c, err := s.Parse(); err == nil {
			t.Errorf("%+v gave %+v", s, c)
		}
	}
}

func TestTwoCeilingsAllowTogetherWhatEachAllowsHoweverTheyAreStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		draw := func() Ceiling {
			roles := []string{"", "any", "none", "view", "edit", "view,edit"}
			c, err := Settings{pick(roles...), pick(roles...), pick("", "none", "a*", "ab,b"), pick("", "none", "b")}.Parse()
			if err != nil {
				t.Fatal(err)
			}
			return c
		}
		a, b, role, scope := draw(), draw(), pick("view", "edit", "admin"), pick("*", "a", "ab", "b", "c")
		stored, storeErr := Read(a.Within(b).JSON())
		both, err := stored.Settings().Parse()
		want := a.Check(role, scope) == nil && b.Check(role, scope) == nil
		if storeErr != nil || err != nil || (both.Check(role, scope) == nil) != want {
			t.Fatalf("%+v within %+v is %+v (%v, %v)", a, b, both, storeErr, err)
		}
		if offered := both.OffersScope(scope); !offered && both.Check(role, scope) == nil {
			t.Fatalf("%+v offers %s: %t", both, scope, offered)
		}
	})
}

func TestWhatIsNotSetHoldsAgainstAStolenCurfew(t *testing.T) {
	const guarded = " deny-namespaces=none view-only-namespaces=curfew-system,kube-*,tools"
	for settings, want := range map[Settings]string{
		{}: "roles=admin,curfew-debugger,curfew-operator,edit,view " +
			"cluster-wide-roles=curfew-cluster-viewer,view" + guarded,
		{Roles: "view"}:            "roles=view cluster-wide-roles=view" + guarded,
		{Roles: "log-reader"}:      "roles=log-reader cluster-wide-roles=none" + guarded,
		{Roles: " Any "}:           "roles=any cluster-wide-roles=curfew-cluster-viewer,view" + guarded,
		{"any", "any", "none", ""}: "roles=any cluster-wide-roles=any deny-namespaces=none view-only-namespaces=none",
	} {
		if got, err := settings.Parse("tools"); err != nil || got.String() != want {
			t.Errorf("%+v: got %s (%v), want %s", settings, got, err, want)
		}
	}
}
