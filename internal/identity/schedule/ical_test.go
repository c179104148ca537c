package schedule

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

func read(t *testing.T, lines string) (string, error) {
	from := time.Date(2027, 3, 26, 0, 0, 0, 0, time.UTC)
	into := &entries{window: period{from, from.AddDate(0, 0, 4)}}
	text := strings.NewReplacer("{", "BEGIN:VEVENT|UID:a|", "}", "|END:VEVENT|").Replace(lines)
	text = strings.ReplaceAll("BEGIN:VCALENDAR|"+text+"END:VCALENDAR|", "|", "\r\n")
	err := readCalendar(t.Context(), []byte(text), into)
	return strings.Join(paging.Map(into.found, func(e entry) string {
		return e.who + " " + e.start.UTC().Format("02T15") + "-" + e.end.UTC().Format("02T15")
	}), ", "), err
}

// Europe's clocks go forward on 28 March 2027.
func TestCalendarsReadAsTheirWritersMeanThem(t *testing.T) {
	const day = "DTSTART:20270326T090000Z|DTEND:20270326T170000Z|"
	for lines, want := range map[string]string{
		"{" + day + "ATTENDEE:a@x.io|SUMMARY:On call - Ana}":                                         "a@x.io 26T09-26T17",
		"{" + day + "ATTENDEE;CN=\"A: b\":MAILTO:A@x| .io|ATTENDEE;PARTSTAT=DECLINED:mailto:b@x.io}": "a@x.io 26T09-26T17",
		"{" + day + "SUMMARY:Primary (a@x.io)|ORGANIZER:mailto:b@x.io}":                              "a@x.io 26T09-26T17",
		"{" + day + "SUMMARY:Ana}":                                            "Ana 26T09-26T17",
		"{" + day + "SUMMARY:a|STATUS:CANCELLED}":                             "",
		"{DTSTART:20270326T090000Z|DURATION:P1DT2H|SUMMARY:a}":                "a 26T09-27T11",
		"{DTSTART:20200101T000000Z|DTEND:20400101T000000Z|SUMMARY:a}":         "a 01T00-30T00",
		"X-WR-TIMEZONE:Europe/Madrid|{DTSTART;VALUE=DATE:20270328|SUMMARY:a}": "a 27T23-28T22",
		"{DTSTART;VALUE=DATE:20270326|DTEND;VALUE=DATE:20270328|SUMMARY:a}":   "a 26T00-28T00",
		"{DTSTART;TZID=Romance Standard Time:20260102T090000|DTEND;TZID=Romance Standard Time:20260105T090000|" +
			"RRULE:FREQ=WEEKLY;BYDAY=FR|SUMMARY:a}": "a 26T08-29T07",
		"{" + day + "RRULE:FREQ=DAILY|EXDATE:20270326T090000Z,20270328T090000Z|SUMMARY:a}": "a 27T09-27T17, a 29T09-29T17",
		"{DTSTART;TZID=Europe/Madrid:20270327T003000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=2|" +
			"EXDATE;VALUE=DATE:20270327|SUMMARY:a}": "a 27T23-28T00",
		"{" + day + "RRULE:FREQ=DAILY;COUNT=1|RDATE:20270328T100000Z|SUMMARY:a}": "a 28T10-28T18, a 26T09-26T17",
		"{" + day + "RRULE:FREQ=DAILY;UNTIL=20270328T090000Z|SUMMARY:a}" +
			"{RECURRENCE-ID:20270326T090000Z|" + day + "SUMMARY:b}" +
			"{RECURRENCE-ID:20270327T090000Z|STATUS:CANCELLED}": "a 28T09-28T17, b 26T09-26T17",
	} {
		if got, err := read(t, lines); err != nil || got != want {
			t.Errorf("%s\ngot %q, %v; want %q", lines, got, err, want)
		}
	}
	for lines, want := range map[string]string{
		"{" + day + "RRULE:FREQ=SECONDLY|SUMMARY:a}":                           "oncall.problem.event",
		"{RECURRENCE-ID;RANGE=THISANDFUTURE:20270326T090000Z|" + day + "}":     "oncall.problem.range",
		"{DTSTART:soon|SUMMARY:a}":                                             "oncall.problem.event",
		"{DTSTART;TZID=Mars:20270326T090000|SUMMARY:a}":                        "oncall.problem.zone",
		"{DTSTART:19000101T000000Z|DURATION:PT1H|RRULE:FREQ=HOURLY|SUMMARY:a}": "oncall.problem.too_many",
		strings.Repeat("{"+day+"SUMMARY:a}", MaxShifts+1):                      "oncall.problem.too_many",
		"BEGIN:VEVENT|": "oncall.problem.no_calendar",
	} {
		if _, err := read(t, lines); err == nil || fault.All(err)[0].Message != want {
			t.Errorf("%.100s\ngot %v, want %s", lines, err, want)
		}
	}
}

func TestMergedShiftsCoverExactlyTheShiftsAndTheirMargins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := func(second int) time.Time { return time.Unix(int64(second), 0) }
		margin := time.Duration(rapid.IntRange(0, 3).Draw(t, "margin")) * time.Second
		shifts := paging.Map(rapid.SliceOfN(rapid.IntRange(0, 399), 0, 8).Draw(t, "shifts"), func(n int) period {
			return period{at(n / 8), at(n/8 + n%8 + 1)}
		})
		terms := merge(shifts, margin)
		within := func(periods []period, moment time.Time, margin time.Duration) bool {
			return slices.ContainsFunc(periods, func(p period) bool {
				return !moment.Before(p.start.Add(-margin)) && moment.Before(p.end.Add(margin))
			})
		}
		for second := -5; second < 70; second++ {
			if within(terms, at(second), 0) != within(shifts, at(second), margin) {
				t.Fatalf("they differ at second %d", second)
			}
		}
		for i := 1; i < len(terms); i++ {
			if !terms[i].start.After(terms[i-1].end) {
				t.Fatal("two terms touch")
			}
		}
	})
}
