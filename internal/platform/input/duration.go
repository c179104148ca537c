package input

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/fault"
)

// Day is 24 hours, whatever the clocks do.
const Day = 24 * time.Hour

// A century is beyond any real use, and far from overflowing a time.Duration.
const longest = 100 * 365 * Day

var (
	durationShape = regexp.MustCompile(
		`^(?:(\d+(?:\.\d+)?) ?d ?)?(?:(\d+(?:\.\d+)?) ?h ?)?(?:(\d+(?:\.\d+)?) ?m(?:in)? ?)?(?:(\d+) ?s)?$`,
	)
	durationUnits = []time.Duration{Day, time.Hour, time.Minute, time.Second}
)

// Duration reads a positive length such as 90s, 8h, 1h30m or 3d, and also as pages show one: "1 h 30 min".
func Duration(field, value string) (time.Duration, error) {
	value = strings.Join(strings.Fields(Fold(value)), " ")
	if value == "" {
		return 0, fault.Field(field, "input.required")
	}
	var total float64
	if match := durationShape.FindStringSubmatch(value); match != nil {
		for i, unit := range durationUnits {
			count, _ := strconv.ParseFloat(match[i+1], 64) // an absent unit reads as 0, too many digits as +Inf
			total += count * unit.Seconds()
		}
	}
	if total < 1 || total > longest.Seconds() {
		return 0, fault.Field(field, "input.duration", fault.Args{Value: Excerpt(value)})
	}
	return time.Duration(total+0.5) * time.Second, nil
}

// FormatDuration writes whole seconds in the form that Duration reads.
func FormatDuration(d time.Duration) string {
	var text strings.Builder
	for i, unit := range durationUnits {
		if d >= unit {
			text.WriteString(strconv.Itoa(int(d/unit)) + "dhms"[i:i+1])
			d %= unit
		}
	}
	return text.String()
}

// DurationBetween is Duration within limits, which its refusal names.
func DurationBetween(field, value string, least, most time.Duration) (time.Duration, error) {
	d, err := Duration(field, value)
	switch {
	case err != nil:
		return 0, err
	case d < least:
		return 0, fault.Field(field, "input.duration_short", fault.Args{Duration: FormatDuration(least)})
	case d > most && most%Day == 0:
		return 0, fault.Field(field, "input.duration_days", fault.Args{Count: int(most / Day)})
	case d > most:
		return 0, fault.Field(field, "input.duration_long", fault.Args{Duration: FormatDuration(most)})
	}
	return d, nil
}

// Length is a duration that JSON writes as Duration reads it.
type Length time.Duration

// Seconds is a Length as the database keeps it.
func Seconds(n int64) Length { return Length(time.Duration(n) * time.Second) }

func (l Length) String() string { return FormatDuration(time.Duration(l)) }

// MarshalText writes zero as "0s".
func (l Length) MarshalText() ([]byte, error) { return []byte(cmp.Or(l.String(), "0s")), nil }

// UnmarshalText reads what MarshalText writes.
func (l *Length) UnmarshalText(text []byte) (err error) {
	var d time.Duration
	if string(text) != "0s" {
		d, err = Duration("duration", string(text))
	}
	*l = Length(d)
	return err
}
