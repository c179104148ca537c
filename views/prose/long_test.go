package prose_test

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/views/prose"
)

func TestAPassageInATableOrAListMarksOnlyItsOwnRows(t *testing.T) {
	for source, want := range map[string][]string{
		"| *host* |\n|---|\n| one |\n| two |\n| three |\n": {"<th>host</th>", "<td>two</td>"},
		"1. one\n1. two\n1. three\n":                       {`<ol start="2">`, "<li>two</li>"},
	} {
		at := strings.Index(source, "two")
		found := prose.Found{From: at, To: at + len("two")}
		page, err := prose.Markdown([]byte(source), prose.Surroundings{}, found, "a.md", path.Clean)
		marked := strings.ReplaceAll(page.Marked, `<span id="found"></span>`, "")
		if err != nil || !strings.Contains(page.Before, "one") || !strings.Contains(page.After, "three") ||
			!strings.Contains(marked, want[0]) || !strings.Contains(marked, want[1]) {
			t.Errorf("got %+v, %v", page, err)
		}
	}
}

func TestAPageKnowsTheNumbersAndLinksOfTheOthers(t *testing.T) {
	const whole = "1. one\n1. two\n   goes on\n1. [three][wiki]\n\nend\n\n[wiki]: https://wiki.example\n"
	for begins, want := range map[string]string{"1. two": "2", "   goes on": "2", "1. [three]": "3"} {
		at := strings.Index(whole, begins)
		around := prose.Around(whole, at, "")
		source := around.Opening + whole[at:strings.Index(whole, "end")]
		page, err := prose.Markdown([]byte(source), around, prose.Found{}, "a.md", path.Clean)
		if err != nil || !strings.HasPrefix(page.After, `<ol start="`+want+`">`) ||
			!strings.Contains(page.After, `<li><a href="https://wiki.example">three</a></li>`) {
			t.Errorf("from %q: %q, %v", begins, page.After, err)
		}
	}
}

func TestSplittingAroundAPassageLosesNoWord(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"| w | w |\n|---|---|\n", "| w | w |\n", "| | w |\n", "||\n",
		"- w\n", "1. w\n", "-\n", "   - w\n", "w\n", "\n", "> w\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := []byte(strings.Join(rapid.SliceOfN(lines, 1, 12).Draw(t, "lines"), ""))
		from := rapid.IntRange(0, len(source)-1).Draw(t, "from")
		words := func(found prose.Found) int {
			page, err := prose.Markdown(source, prose.Around(string(source), from, ""), found, "a.md", path.Clean)
			if err != nil {
				t.Fatal(err)
			}
			drawn := page.Before + page.Marked + page.After
			return strings.Count(drawn, "w") - strings.Count(drawn, "<th>w")
		}
		split := words(prose.Found{From: from, To: rapid.IntRange(from+1, len(source)).Draw(t, "to")})
		if whole := words(prose.Found{}); split < whole {
			t.Fatalf("%d words became %d", whole, split)
		}
	})
}
