package scope

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
)

func TestListsReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"Payments-*,shared\r\n !payments-pci, shared": "payments-*, shared, !payments-pci",
		"apps": "apps", "*": "**", "**": "**", "*, !kube-*": "*, !kube-*",
		"!apps": "", "": "", "a_b": "", "a[bc]": "", "!!a, b": "",
	} {
		if got, err := List("namespaces", Split(typed)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestAPatternSkipsProtectedNamespacesAndANameDoesNot(t *testing.T) {
	protected := []string{"kube-*"}
	for list, want := range map[string]bool{
		"**": false, "kube-*": false, "kube-system, apps": true, "kube-system, !*-system": false, "*": true,
	} {
		if Reaches(list, "kube-system", protected) != want {
			t.Errorf("%q: want %t", list, want)
		}
	}
}

// everyName has a letter that no list uses, and is longer than any entry, so it holds a witness for every difference.
func everyName() []string {
	names := []string{"a", "b", "c"}
	for i := 0; len(names[i]) < 6; i++ {
		names = append(names, names[i]+"a", names[i]+"b", names[i]+"c")
	}
	return names
}

func TestWithinAgreesWithEveryName(t *testing.T) {
	entry, names := rapid.StringMatching(`[ab*]{1,3}`), everyName()
	list := rapid.Custom(func(t *rapid.T) string {
		typed := rapid.SliceOfN(entry, 1, 3).Draw(t, "included")
		for _, exclusion := range rapid.SliceOfN(entry, 0, 1).Draw(t, "excluded") {
			typed = append(typed, "!"+exclusion)
		}
		text, _ := List("", typed)
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		inner, outer, protected := list.Draw(t, "inner"), list.Draw(t, "outer"), []string{"ab"}
		stray := ""
		for _, name := range names {
			if Reaches(inner, name, protected) && !Reaches(outer, name, protected) {
				stray = name
			}
		}
		switch within := Within(inner, outer, protected); {
		case within && stray != "":
			t.Fatalf("%q is taken to lie within %q, but reaches %q", inner, outer, stray)
		case !within && stray == "" && !strings.Contains(outer, "!"):
			t.Fatalf("%q lies within %q, and is refused", inner, outer)
		case !Within(inner, inner, protected):
			t.Fatalf("%q does not lie within itself", inner)
		}
	})
}

func TestSelectorWithinAgreesWithEveryCluster(t *testing.T) {
	terms := []string{"e", "!e", "e=a", "e=b", "e!=a", "e in (a,b)", "e notin (a,b)", "r", "!r", "r=a", "r!=b"}
	selector := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(terms), 1, 3), func(s []string) string {
		text, _ := Selector("", strings.Join(s, ","))
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		inner, outer := selector.Draw(t, "inner"), selector.Draw(t, "outer")
		selected, stray := false, false
		for i := range 16 {
			set := labels.Set{}
			for key, value := range map[string]int{"e": i % 4, "r": i / 4} {
				if value < 3 {
					set[key] = "abc"[value : value+1]
				}
			}
			if Parsed(inner).Matches(set) {
				selected, stray = true, stray || !Parsed(outer).Matches(set)
			}
		}
		if selected && SelectorWithin(inner, outer) == stray {
			t.Fatalf("%q within %q: want %t", inner, outer, !stray)
		}
	})
}
