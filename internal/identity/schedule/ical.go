package schedule

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"github.com/curfew/curfew/internal/platform/input"
)

const (
	// maxRepeats bounds the occurrences that a calendar's rules go through on their way to the window.
	maxRepeats = 500_000
	// maxComponents bounds how deep the parser can recurse.
	maxComponents = 50_000
	dateLayout    = "20060102"
)

var (
	emailAddress = regexp.MustCompile(`[\pL\pN._%+'-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+`)
	icalDuration = regexp.MustCompile(
		`^\+?P(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)

	errUnreadable = errors.New("unreadable event")
)

// calendar is a feed that is being read.
type calendar struct {
	into     *entries
	zone     *time.Location // of dates, and of times that name none
	zones    map[string]*time.Location
	replaced map[occurrence]bool
	repeats  int
}

// occurrence is one start of the event with a UID.
type occurrence struct {
	uid  string
	unix int64
}

// readCalendar fails as a whole, since leaving out an event that it cannot read would take someone off.
func readCalendar(ctx context.Context, body []byte, into *entries) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if !bytes.HasSuffix(body, []byte("END:VCALENDAR")) { // the parser takes one that was cut short
		return errNoCalendar
	} else if bytes.Count(body, []byte("BEGIN")) > maxComponents {
		return problem("oncall.problem.too_many_events", strconv.Itoa(maxComponents))
	}
	parsed, err := ics.ParseCalendar(bytes.NewReader(body))
	if err != nil {
		return errNoCalendar
	}
	c := calendar{into: into, zone: time.UTC, zones: map[string]*time.Location{}, replaced: map[occurrence]bool{}}
	for _, property := range parsed.CalendarProperties {
		if property.IANAToken == string(ics.PropertyXWRTimezone) {
			c.zone, err = c.zoneNamed(property.Value)
			if err != nil {
				return err
			}
		}
	}
	for _, step := range []func(*ics.VEvent) error{c.noteReplacement, c.addShifts} {
		for _, event := range parsed.Events() {
			if ctx.Err() != nil {
				return unreachable(ctx.Err())
			}
			if err := step(event); errors.Is(err, errUnreadable) {
				return problem("oncall.problem.event", input.Excerpt(valueOf(event, ics.ComponentPropertySummary)))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func valueOf(event *ics.VEvent, name ics.ComponentProperty) string {
	if property := event.GetProperty(name); property != nil {
		return strings.TrimSpace(property.Value)
	}
	return ""
}

// noteReplacement takes an occurrence that was moved, handed over or cancelled out of its series.
func (c *calendar) noteReplacement(event *ics.VEvent) error {
	if id := event.GetProperty(ics.ComponentPropertyRecurrenceId); id != nil && id.ICalParameters["RANGE"] != nil {
		return problem("oncall.problem.range", input.Excerpt(valueOf(event, ics.ComponentPropertySummary)))
	}
	starts, err := c.times(event, ics.ComponentPropertyRecurrenceId)
	for _, start := range starts {
		c.replaced[occurrence{event.Id(), start.Unix()}] = true
	}
	return err
}

func (c *calendar) addShifts(event *ics.VEvent) error {
	if strings.EqualFold(valueOf(event, ics.ComponentPropertyStatus), "CANCELLED") {
		return nil
	}
	first, err := c.times(event, ics.ComponentPropertyDtStart)
	if err != nil {
		return err
	} else if len(first) != 1 {
		return errUnreadable
	}
	days, rest, err := c.length(event, first[0])
	if err != nil {
		return err
	}
	starts, err := c.starts(event, first[0])
	if err != nil {
		return err
	}
	people, replaces := peopleOf(event), event.HasProperty(ics.ComponentPropertyRecurrenceId)
	for _, start := range starts {
		shift := period{start, start.AddDate(0, 0, days).Add(rest)}
		if !shift.end.After(c.into.window.start) || !replaces && c.replaced[occurrence{event.Id(), start.Unix()}] {
			continue
		}
		for _, who := range people {
			if err := c.into.add(who, shift); err != nil {
				return err
			}
		}
	}
	return nil
}

// peopleOf gives the attendees who have not declined. Without attendees it gives the addresses in the title, or else
// the title.
func peopleOf(event *ics.VEvent) (people []string) {
	attendees := event.GetProperties(ics.ComponentPropertyAttendee)
	for _, attendee := range attendees {
		if !slices.Contains(attendee.ICalParameters["PARTSTAT"], "DECLINED") {
			people = append(people, strings.TrimPrefix(input.Fold(attendee.Value), "mailto:"))
		}
	}
	people = slices.DeleteFunc(people, func(who string) bool { return who == "" })
	title := valueOf(event, ics.ComponentPropertySummary)
	switch addresses := emailAddress.FindAllString(title, -1); {
	case slices.ContainsFunc(attendees, func(a *ics.IANAProperty) bool { return a.Value != "" }), title == "":
		return people
	case addresses != nil:
		return addresses
	}
	return []string{title}
}

// length is in days on the clock and exact time, so that shifts still meet when the clocks change.
func (c *calendar) length(event *ics.VEvent, start time.Time) (days int, rest time.Duration, err error) {
	ends, err := c.times(event, ics.ComponentPropertyDtEnd)
	duration := valueOf(event, ics.ComponentPropertyDuration)
	switch {
	case err != nil:
		return 0, 0, err
	case len(ends) > 0:
		days = int((ends[0].Sub(start) + time.Hour) / input.Day)
		return days, ends[0].Sub(start.AddDate(0, 0, days)), nil
	case duration != "":
		parts := icalDuration.FindStringSubmatch(duration)
		if parts == nil {
			return 0, 0, errUnreadable
		}
		part := func(i int) int { return max(input.Number(parts[i]), 0) }
		return 7*part(1) + part(2), time.Duration(3600*part(3)+60*part(4)+part(5)) * time.Second, nil
	case !strings.Contains(valueOf(event, ics.ComponentPropertyDtStart), "T"):
		return 1, 0, nil
	}
	return 0, 0, nil
}

// starts lists an event's occurrences up to the window's end.
func (c *calendar) starts(event *ics.VEvent, first time.Time) ([]time.Time, error) {
	starts, err := c.times(event, ics.ComponentPropertyRdate)
	if err != nil {
		return nil, err
	}
	starts = append(starts, first)
	if text := valueOf(event, ics.ComponentPropertyRrule); text != "" {
		next, err := repeat(text, first)
		if err != nil {
			return nil, err
		}
		for start, more := next(); more && start.Before(c.into.window.end); start, more = next() {
			c.repeats++
			if c.repeats > maxRepeats {
				return nil, errTooManyShifts
			}
			if !start.Equal(first) {
				starts = append(starts, start)
			}
		}
	}
	exceptions, err := c.times(event, ics.ComponentPropertyExdate)
	excepted := map[int64]bool{}
	for _, start := range exceptions {
		excepted[start.Unix()] = true
	}
	// An exception that is only a date takes out whatever starts on that day, by the event's own clock.
	listed := map[string]bool{}
	for _, property := range event.GetProperties(ics.ComponentPropertyExdate) {
		for value := range strings.SplitSeq(strings.TrimSpace(property.Value), ",") {
			listed[value] = true
		}
	}
	return slices.DeleteFunc(starts, func(start time.Time) bool {
		return excepted[start.Unix()] || listed[start.In(first.Location()).Format(dateLayout)]
	}), err
}

// repeat refuses rules that are finer than a rota needs, as the library may work on one without end.
func repeat(text string, first time.Time) (rrule.Next, error) {
	options, err := rrule.StrToROptionInLocation(text, first.Location())
	if err != nil {
		return nil, errUnreadable
	}
	if options.Freq > rrule.HOURLY || len(options.Byminute) > 1 || len(options.Bysecond) > 1 ||
		options.Freq >= rrule.DAILY && len(options.Bysetpos) > 0 || options.Freq == rrule.HOURLY && len(options.Byhour) > 0 ||
		options.Interval > 10_000 {
		return nil, errUnreadable
	}
	options.Dtstart = first
	rule, err := rrule.NewRRule(*options)
	if err != nil {
		return nil, errUnreadable
	}
	return rule.Iterator(), nil
}

// times reads every date or time that an event has under a name.
func (c *calendar) times(event *ics.VEvent, name ics.ComponentProperty) (times []time.Time, err error) {
	for _, property := range event.GetProperties(name) {
		zone := c.zone
		for _, id := range property.ICalParameters["TZID"] {
			zone, err = c.zoneNamed(id)
			if err != nil {
				return nil, err
			}
		}
		for value := range strings.SplitSeq(strings.TrimSpace(property.Value), ",") {
			layout, in := "20060102T150405", zone
			if strings.HasSuffix(value, "Z") {
				layout, in = layout+"Z", time.UTC
			} else if !strings.Contains(value, "T") {
				layout = dateLayout
			}
			at, err := time.ParseInLocation(layout, value, in)
			if err != nil {
				return nil, errUnreadable
			}
			times = append(times, at)
		}
	}
	return times, nil
}

// zoneNamed takes IANA's names and Windows'.
func (c *calendar) zoneNamed(name string) (*time.Location, error) {
	if c.zones[name] == nil {
		c.zones[name] = ics.WindowsTimezoneToIANA(name)
	}
	if c.zones[name] == nil {
		zone, err := time.LoadLocation(name)
		if err != nil || name == "Local" {
			return nil, problem("oncall.problem.zone", input.Excerpt(name))
		}
		c.zones[name] = zone
	}
	return c.zones[name], nil
}
