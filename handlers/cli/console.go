// Package cli is the client commands. What a script would read goes to standard output, and all else to
// standard error. Like kubectl beside them, they speak English.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/curfew/curfew/internal/platform/input"
)

// say writes a line for the person. Nothing in it can drive their terminal.
func say(format string, args ...any) { fmt.Fprintln(os.Stderr, plain(fmt.Sprintf(format, args...))) }

func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, amber(os.Stderr, "Warning:"), plain(fmt.Sprintf(format, args...)))
}

func plain(text string) string { return input.Clip(text, 4000) }

// Printable is err as it may be shown: it can quote a server, a cluster or a certificate.
func Printable(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = plain(line)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// interactive reports whether f is a terminal that can redraw a line.
func interactive(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// amber is the colour of what is ending. Windows' older consoles would print the escape itself.
func amber(f *os.File, text string) string {
	if !interactive(f) || os.Getenv("NO_COLOR") != "" || runtime.GOOS == "windows" {
		return text
	}
	return "\x1b[33m" + text + "\x1b[0m"
}

// printJSON also escapes the control characters above ASCII's first 32, which JSON itself allows.
func printJSON[T any](value T) error {
	return printEscaped(json.MarshalIndent(value, "", "  "))
}

func printJSONLine[T any](value T) error { return printEscaped(json.Marshal(value)) }

// printEscaped also escapes the control characters that JSON allows as they are.
func printEscaped(text []byte, err error) error {
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range string(text) {
		if r != '\n' && unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err = fmt.Println(out.String())
	return err
}

// printTable takes its cells as they are to be shown. Only the last column may have colour, which has no width.
func printTable(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func confirm(ctx context.Context, question string) error {
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no input is a no
		typed <- input.Fold(line)
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-typed:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was changed; answer y, or pass --yes")
		}
		return nil
	}
}
