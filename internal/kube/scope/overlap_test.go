package scope

import (
	"testing"

	"pgregory.net/rapid"
)

func TestScopesThatShareANamespaceOverlap(t *testing.T) {
	entries := rapid.SliceOfN(rapid.StringMatching(`!?[ab*]{1,3}`), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		a, errA := List("", entries.Draw(t, "a"))
		b, errB := List("", entries.Draw(t, "b"))
		name := rapid.StringMatching(`[ab]{1,4}`).Draw(t, "name")
		if errA == nil && errB == nil && Reaches(a, name, nil) && Reaches(b, name, nil) && !Overlap(a, b) {
			t.Fatal("both reach the name")
		}
	})
	if Overlap("pay-*, !pay-pci", "pay-pci") || Overlap("pay-*", "web-*") || Overlap("a", "b") {
		t.Error("scopes that are apart overlap")
	}
	if SelectorsOverlap("env=prod", "env=dev,tier=1") || !SelectorsOverlap("env=prod", "tier=1") {
		t.Error("selectors overlap only where no key keeps them apart")
	}
}
