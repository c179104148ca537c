package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

func decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	// What follows a UTF-8 BOM is passed on unchecked, and UTF-16 without one is valid UTF-8 full of NULs.
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", ErrEncoding
	}
	return normalize(string(text)), nil
}

// What editors and pasting leave unseen in a text would split its words or break a command copied from it:
// no-break spaces, soft hyphens, zero-width spaces and a terminal's colour codes.
var (
	unseen     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00A0", " ", "\u00AD", "", "\u200B", "", "\uFEFF", "")
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

func normalize(text string) string {
	// Each replacement copies the text, which may be large, even if it changes nothing.
	if strings.ContainsAny(text, "\r\u00A0\u00AD\u200B\uFEFF\x1b") {
		text = colourCode.ReplaceAllLiteralString(unseen.Replace(text), "")
	}
	return norm.NFC.String(text)
}

func readText(text string) outline {
	return outline{text: text, unit: Line, blocks: []block{{end: len(text)}}}
}

const longestLine = 200 // characters

// oneLine makes a title or a heading fit for a location, whatever the file put in it.
func oneLine(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longestLine {
		return string(runes[:longestLine]) + "…"
	}
	return string(runes)
}

// trimLines drops the blank space around a text but for its first line's indentation, which has a meaning in code.
func trimLines(text string) string {
	start := len(text) - len(strings.TrimLeft(text, " \t\n\u00A0"))
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return ""
	}
	return text[strings.LastIndexByte(text[:start], '\n')+1:start] + trimmed
}

func clip(text string, runes int) string { return text[:runeOffset(text, runes)] }
