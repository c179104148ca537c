package schedule

import (
	"slices"
	"strconv"
	"time"

	"github.com/curfew/curfew/internal/platform/fault"
)

// period runs from start up to, and not including, end.
type period struct{ start, end time.Time }

// entry is one person's shift as a calendar has it. who is an e-mail address or, if the calendar gives none, a name.
type entry struct {
	who string
	period
}

// entries collects those that reach into a window, cut off at its end.
type entries struct {
	window period
	found  []entry
	// emptyIDs are PagerDuty's schedules that had none, which is all that it says of a mistyped ID.
	emptyIDs []string
}

func (e *entries) add(who string, shift period) error {
	if !shift.end.After(shift.start) || !shift.end.After(e.window.start) || !shift.start.Before(e.window.end) {
		return nil
	}
	if len(e.found) == MaxShifts {
		return errTooManyShifts
	}
	if shift.end.After(e.window.end) {
		shift.end = e.window.end
	}
	e.found = append(e.found, entry{who, shift})
	return nil
}

// merge adds the margin to both ends of one person's shifts, and joins those that then touch.
func merge(shifts []period, margin time.Duration) (terms []period) {
	for _, shift := range slices.SortedFunc(slices.Values(shifts), func(a, b period) int {
		return a.start.Compare(b.start)
	}) {
		term := period{shift.start.Add(-margin), shift.end.Add(margin)}
		switch last := len(terms) - 1; {
		case last < 0 || term.start.After(terms[last].end):
			terms = append(terms, term)
		case term.end.After(terms[last].end):
			terms[last].end = term.end
		}
	}
	return terms
}

// problem is why a calendar could not be read. Its detail must hold nothing of the feed's address.
func problem(message, detail string) *fault.Error {
	return fault.New(fault.Upstream, message, fault.Args{Detail: detail})
}

var (
	errTooManyShifts = problem("oncall.problem.too_many", strconv.Itoa(MaxShifts))
	errTooLarge      = problem("oncall.problem.too_large", strconv.Itoa(MaxBytes>>20))
	errNoCalendar    = problem("oncall.problem.no_calendar", "")
)
