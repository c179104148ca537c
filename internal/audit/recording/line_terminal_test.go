package recording

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/test/testkit/tools"
)

func transcribe(width int, output string) (lines []string) {
	terminal := lineTerminal{width: width, add: func(line Line) { lines = append(lines, line.Text) }}
	terminal.write(0, []byte(output))
	terminal.restart()
	return lines
}

func TestALineIsGivenAsItStoodWhenItEnded(t *testing.T) {
	long := "$ echo " + strings.Repeat("0123456789", 9)
	full := strings.Repeat("x", 80)
	for output, want := range map[string][]string{
		long[:80] + " \r" + long[80:] + "\r\n":                                               {long},
		"$ echo rm cache" + strings.Repeat("\b", 8) + "\x1b[1@n\x1b[1@o\x1b[1@t\x1b[1@ \r\n": {"$ echo not rm cache"},
		"$ echo delete staging-db\r" + strings.Repeat("\x1b[C", 7) + "\x1b[8Plist prod\r\n":  {"$ echo list prod"},
		full + "\r\n" + full + "\r\n":                                                        {full, full},
		"$ 日本語\b\b\b\bab\r\n":                                                                {"$ 日ab語"},
		"$ rm -r data\r\n\x1b[A\x1b[2K$ ls\r\n":                                              {"$ rm -r data", "$ ls"},
		"$ rm -r data\r\n\x1b[H\x1b[2J\x1b[3J$ ls":                                           {"$ rm -r data", "$ ls"},
	} {
		if got := transcribe(80, output); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", output, got, want)
		}
	}
}

func TestNoOutputTakesBackALineThatHasEnded(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "語", "\u0301", "\r", "\n", "\b", "\t", "\x1b[A", "\x1b[999B", "\x1b[999C", "\x1b[9D", "\x1b[999@", "\x1b[3P",
		"\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1b[H", "\x1b[4h", "\x1b[9X", "\x1bM", strings.Repeat("b", 700),
	})
	rapid.Check(t, func(t *rapid.T) {
		output := "$ rm -r data\r\n" + strings.Join(rapid.SliceOfN(pieces, 0, 80).Draw(t, "pieces"), "")
		if got := transcribe(rapid.SampledFrom([]int{2, 12, 80}).Draw(t, "width"), output); got[0] != "$ rm -r data" {
			t.Fatalf("got %q", got)
		}
	})
}

// typeInto gives what a shell shows for some keys, in 80 columns. A key is sent once the last has been drawn, since a
// shell with keys waiting skips the drawing.
func typeInto(t *testing.T, shell []string, keys []string) string {
	program, err := tools.FindShell(t.Context(), shell[0])
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), program, shell[1:]...)
	command.Env = []string{"TERM=xterm", "PS1=$ ", "LANG=C.UTF-8", "HOME=" + t.TempDir()}
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var shown []byte
	buffer := make([]byte, 4096)
	read := func() {
		n, err := terminal.Read(buffer)
		if err != nil {
			t.Fatalf("%v after %q", err, shown)
		}
		shown = append(shown, buffer[:n]...)
	}
	awaitPrompt := func() {
		for !strings.HasSuffix(ansi.Strip(string(shown)), "$ ") {
			read()
		}
	}
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	awaitPrompt()
	for _, key := range keys {
		_, _ = terminal.WriteString(key) // a failure shows in the read
		read()
		if key == "\r" {
			awaitPrompt()
		}
	}
	_ = command.Process.Kill()
	_ = command.Wait() // which reports the kill
	return string(shown)
}

func TestATranscriptShowsTheCommandThatARealShellRan(t *testing.T) {
	const left, up, home, rubOut, enter = "\x1b[D", "\x10", "\x01", "\x7f", "\r"
	typed := func(text string) []string { return strings.Split(text, "") }
	times := func(count int, key string) []string { return slices.Repeat([]string{key}, count) }
	long := strings.Repeat("abcdefghi ", 17) + "end"
	keys := slices.Concat(
		typed("echo rm cache"), times(8, left), typed("not "), []string{enter},
		typed("echo "+long), []string{enter},
		[]string{up, up}, times(5, rubOut), typed("logs"), []string{enter},
		[]string{up, up}, times(120, left), times(3, rubOut), typed("MIDDLE"), []string{enter},
		typed("cho "+long[:100]+"x"), []string{home}, typed("e"), []string{enter},
	)
	var want []string
	edited := long[:50] + "MIDDLE" + long[53:]
	for _, words := range []string{"not rm cache", long, "not rm logs", edited, long[:100] + "x"} {
		want = append(want, "$ echo "+words, words)
	}
	want = append(want, "$")
	for _, shell := range [][]string{{"bash", "--norc"}, {"zsh", "-f", "-o", "emacs"}, {"busybox", "ash"}} {
		t.Run(shell[0], func(t *testing.T) {
			t.Parallel()
			shown := typeInto(t, shell, keys)
			got := transcribe(80, shown)
			got = got[max(slices.Index(got, want[0]), 0):] // BusyBox greets first
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s\nfrom %q", strings.Join(got, "\n"), strings.Join(want, "\n"), shown)
			}
		})
	}
}

func TestAFilterHoldsEveryRunOfATermThatALineHas(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "1", "ñ", "語", ".", "-", " "})
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(pieces, 1, 12).Draw(t, "line")
		from := rapid.IntRange(0, len(parts)-1).Draw(t, "from")
		line, term := strings.Join(parts, ""), strings.Join(parts[from:rapid.IntRange(from+1, len(parts)).Draw(t, "to")], "")
		for run := range wordRuns(term) {
			if hasTerm(line, term) && !slices.Contains(slices.Collect(wordRuns(line)), run) {
				t.Fatalf("%q has %q, but is not indexed under %q", line, term, run)
			}
		}
	})
}
