package input

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/platform/fault"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "8h": 8 * time.Hour, "1h30m": 90 * time.Minute, "3d": 72 * time.Hour,
		" 8H ": 8 * time.Hour, "1 h 30 min": 90 * time.Minute, "1.5h": 90 * time.Minute, "8h0m0s": 8 * time.Hour,
		"": 0, "8": 0, "0s": 0, "-1h": 0, "1,5h": 0, "1mo": 0, "500ms": 0, "1h1h": 0, "99999999999999999999d": 0,
	} {
		got, err := Duration("duration", typed)
		if got != want || (want == 0) != (err != nil) || (err != nil && fault.All(err)[0].Field != "duration") {
			t.Errorf("%q: got %v, %v; want %v", typed, got, err, want)
		}
	}
}

func TestADurationReadsBackAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Duration(rapid.Int64Range(1, int64(longest/time.Second)).Draw(t, "seconds")) * time.Second
		if got, err := Duration("", FormatDuration(want)); got != want {
			t.Fatalf("%s read as %v, %v", FormatDuration(want), got, err)
		}
	})
}

func FuzzDuration(f *testing.F) {
	f.Add("1d 2h 3min 4s")
	f.Fuzz(func(t *testing.T, typed string) {
		if got, err := Duration("", typed); err == nil && (got < time.Second || got > longest) {
			t.Fatalf("%q read as %v", typed, got)
		}
	})
}

func TestAddressesIgnoreCaseAndOuterSpaces(t *testing.T) {
	for typed, want := range map[string]string{
		" Ana@Example.COM\u00a0": "ana@example.com", "o'neil+k8s@example.com": "o'neil+k8s@example.com",
		"ana": "", "ana@": "", "a b@example.com": "", "Ana <ana@example.com>": "", "a@example.com\nBcc: b@example.com": "",
		"ana\u200b@example.com": "", "bot:ci@example.com": "", strings.Repeat("a", 250) + "@example.com": "",
	} {
		if got, err := Email("email", typed); got != want || (want == "") != (err != nil) {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestALineIsOneStorableLineHoweverItWasTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, err := Line("", string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))+rapid.String().Draw(t, "text"), 1000)
		if err == nil && (line == "" || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl)) {
			t.Fatalf("got %q", line)
		}
	})
}

func TestTextKeepsItsLinesAndCountsCharacters(t *testing.T) {
	if got, err := Text("", " one\r\ntwo\x1b[2J n\u0303 ", 12); got != "one\ntwo[2J ñ" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Text("reason", "ñññ", 2); err == nil || err.Error() != "reason: Use at most 2 characters." {
		t.Errorf("got %v", err)
	}
}

func TestASlackChannelIsSpeltAsSlackSpellsIt(t *testing.T) {
	for typed, want := range map[string]string{
		"#access": "#access", " Access ": "#access", "#ACCESS": "#access", "#C0123ABCD": "#c0123abcd",
		"C0123ABCD": "C0123ABCD", "G0123ABCDEF\r\n": "G0123ABCDEF", "compliance": "#compliance", " ": "",
	} {
		if got, err := SlackChannel("channel", typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
