package termtext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCleaningKeepsAllThatDrawsAndNothingElseWhereverTheStreamIsCut(t *testing.T) {
	draws := []string{"a", "ñ", "😀", "\r\n", "\x1b[1;31m", "\x1b[38;5;200m", "\x1b[2J", "\x1b[?1049h", "\x1b(B", "\x1b7"}
	drives := []string{
		"\x1b]0;title\a", "\x1b]52;c;eA==\x1b\\", "\x1b]8;;https://x\x1b\\", "\x1bP$qm\x1b\\", "\x1b[6n", "\x1b[c",
		"\x1b[21t", "\x1b[?1003h", "\x1b[99999999b", "\u009d", "\x05", "\x1b_" + strings.Repeat("x", 500) + "\x1b\\",
	}
	rapid.Check(t, func(t *rapid.T) {
		var stream, want string
		for _, unit := range rapid.SliceOf(rapid.SampledFrom(slices.Concat(draws, drives))).Draw(t, "units") {
			stream += unit
			if slices.Contains(draws, unit) {
				want += unit
			}
		}
		var c Cleaner
		var got []byte
		for part := range slices.Chunk([]byte(stream), rapid.IntRange(1, 9).Draw(t, "size")) {
			got = c.Append(got, part)
		}
		if string(got) != want {
			t.Fatalf("%q became %q", stream, got)
		}
	})
}

func TestCleanTextIsValidAndStaysAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bytes := rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte("\x1b[]P;m\a\\\xc2\x9d\xe2")))
		once := new(Cleaner).Append(nil, rapid.SliceOf(bytes).Draw(t, "stream"))
		if twice := new(Cleaner).Append(nil, once); !utf8.Valid(once) || string(twice) != string(once) {
			t.Fatalf("%q, and then %q", once, twice)
		}
	})
}
