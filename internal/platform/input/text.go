// Package input reads fields as people type them. Each function returns the clean value, or a fault
// that names the field; join the faults to report a whole form at once.
package input

import (
	"bytes"
	"encoding/json"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/curfew/curfew/internal/platform/fault"
)

// WholeCluster is the scope that stands for every namespace.
const WholeCluster = "*"

const maxEmail = 254

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// Fold is the form in which names and addresses are stored and compared.
func Fold(value string) string { return strings.ToLower(strings.TrimSpace(norm.NFC.String(value))) }

// Text reads optional free text of at most limit characters. It keeps line breaks, as LF, and
// drops control characters that could drive a terminal.
func Text(field, value string, limit int) (string, error) {
	value = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			return -1
		}
		return r
	}, strings.ReplaceAll(value, "\r\n", "\n"))
	value = strings.TrimSpace(norm.NFC.String(value))
	if utf8.RuneCountInString(value) > limit {
		return "", fault.Field(field, "input.too_long", fault.Args{Count: limit})
	}
	return value, nil
}

// Line reads required text such as a person's name. Line breaks and runs of spaces become one space.
func Line(field, value string, limit int) (string, error) {
	value, err := Text(field, strings.Join(strings.Fields(value), " "), limit)
	if err == nil && value == "" {
		return "", fault.Field(field, "input.required")
	}
	return value, err
}

// Email reads a bare address, ignoring case and outer spaces.
func Email(field, value string) (string, error) {
	value = Fold(value)
	if value == "" {
		return "", fault.Field(field, "input.required")
	}
	parsed, err := mail.ParseAddress(value)
	invisible := func(r rune) bool { return !unicode.IsPrint(r) }
	if err != nil || parsed.Address != value || len(value) > maxEmail || strings.ContainsFunc(value, invisible) {
		return "", fault.Field(field, "input.email", fault.Args{Value: Excerpt(value)})
	}
	return value, nil
}

// Label reads a name that goes into URLs, kubeconfigs and Kubernetes objects.
func Label(field, value string) (string, error) {
	value = Fold(value)
	switch {
	case value == "":
		return "", fault.Field(field, "input.required")
	case !dnsLabel.MatchString(value):
		return "", fault.Field(field, "input.label")
	}
	return value, nil
}

// Scope reads a namespace, or WholeCluster.
func Scope(field, value string) (string, error) {
	value = Fold(value)
	switch {
	case value == "":
		return "", fault.Field(field, "input.required")
	case value != WholeCluster && !dnsLabel.MatchString(value):
		return "", fault.Field(field, "input.namespace", fault.Args{Value: Excerpt(value)})
	}
	return value, nil
}

var (
	slackChannel   = regexp.MustCompile(`^#?[\pL\pN._-]{1,80}$`)
	slackChannelID = regexp.MustCompile(`^[CDG][A-Z0-9]{8,}$`)
)

// SlackChannel reads an optional channel's name or ID. A name comes back as Slack has it, in lower case after a #.
func SlackChannel(field, value string) (string, error) {
	value = strings.TrimSpace(value)
	switch {
	case value == "" || slackChannelID.MatchString(value):
		return value, nil
	case !slackChannel.MatchString(value):
		return "", fault.Field(field, "input.slack_channel")
	}
	return "#" + strings.ToLower(strings.TrimPrefix(value, "#")), nil
}

// Choice reads one of a fixed set of lower-case words.
func Choice[T ~string](field, value string, choices ...T) (T, error) {
	if chosen := T(Fold(value)); slices.Contains(choices, chosen) {
		return chosen, nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", fault.Field(field, "input.choice", fault.Args{Value: strings.Join(names, ", ")})
}

// Number reads a whole number. Anything else is -1, which Between then refuses by the field's name.
func Number(value string) int {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil {
		return -1
	}
	return n
}

// Between checks a whole number against its limits.
func Between(field string, value, least, most int) error {
	if value < least || value > most {
		return fault.Field(field, "input.range", fault.Args{Value: strconv.Itoa(least), Count: most})
	}
	return nil
}

// Excerpt makes a value fit to be quoted in a message: one short line of printable characters.
func Excerpt(value string) string { return Clip(value, 80) }

// Clip cuts value to limit characters, with a space for each that cannot be printed.
func Clip(value string, limit int) string {
	var clipped strings.Builder
	for _, r := range value {
		limit--
		if limit < 0 {
			return clipped.String() + "…"
		}
		if !unicode.IsPrint(r) {
			r = ' '
		}
		clipped.WriteRune(r)
	}
	return clipped.String()
}

// UnmarshalJSON is json.Unmarshal, but passes over the byte order mark that Windows' tools put at the start of a file.
func UnmarshalJSON(text []byte, into any) error {
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}
