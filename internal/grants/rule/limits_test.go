package rule

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

var epoch = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func hours(from, until int) Period {
	return Period{epoch.Add(time.Duration(from) * time.Hour), epoch.Add(time.Duration(until) * time.Hour)}
}

func TestLongest(t *testing.T) {
	limits := Limits{AtOnce: 2 * time.Hour, PerDay: 8 * time.Hour}
	for _, c := range []struct {
		name  string
		taken []Period
		from  int
		want  time.Duration
	}{
		{"nothing taken", nil, 0, 2 * time.Hour},
		{"one hour left", []Period{hours(0, 7)}, 10, time.Hour},
		{"spent", []Period{hours(0, 8)}, 23, 0},
		{"old hours leave the window as new ones enter", []Period{hours(0, 8)}, 24, 2 * time.Hour},
		{"two namespaces at once count once", []Period{hours(0, 4), hours(0, 4)}, 4, 2 * time.Hour},
		{"given back before it began", []Period{hours(0, 6), hours(9, 6)}, 10, 2 * time.Hour},
	} {
		if got := limits.Longest(c.taken, hours(c.from, 0).From); got != c.want {
			t.Errorf("%s: %v, want %v", c.name, got, c.want)
		}
	}
}

// The oracle marks each hour that is held and counts every window.
func TestAllowRefusesExactlyWhatOverfillsSomeDay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		atOnce := rapid.IntRange(1, 8).Draw(t, "at once")
		perDay := rapid.IntRange(atOnce, 24).Draw(t, "per day")
		limits := Limits{time.Duration(atOnce) * time.Hour, time.Duration(perDay) * time.Hour}
		var taken []Period
		var held [120]int
		for range rapid.IntRange(1, 25).Draw(t, "asks") {
			from, length := rapid.IntRange(0, 70).Draw(t, "from"), rapid.IntRange(1, 10).Draw(t, "length")
			with, want := held, length <= atOnce
			for hour := range length {
				with[from+hour] = 1
			}
			for start := range len(with) - 24 {
				sum := 0
				for _, mark := range with[start : start+24] {
					sum += mark
				}
				want = want && sum <= perDay
			}
			next := hours(from, from+length)
			if got := limits.Allow(taken, next); got != want {
				t.Fatalf("Allow(%v, %v) = %v", taken, next, got)
			}
			if fits := limits.Longest(taken, next.From) >= time.Duration(length)*time.Hour; fits != want {
				t.Fatalf("Longest disagrees with Allow for %v after %v", next, taken)
			}
			if want {
				taken, held = append(taken, next), with
			}
		}
	})
}
