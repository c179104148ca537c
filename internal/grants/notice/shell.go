package notice

import (
	"fmt"
	"time"
)

// Shell remembers what one open shell has been told. The zero value has been told nothing.
type Shell struct {
	closes time.Time // zero if no grant's end would close it
	stage  int
}

// Next returns the line that is due, or "". closing is the grant whose end would close the shell now,
// the zero Grant if there is none, and link is where to ask for more time on it.
func (s *Shell) Next(f Formatter, closing Grant, link string, now time.Time) string {
	extended := !s.closes.IsZero() && closing.Outlasts(s.closes)
	if !closing.End.Equal(s.closes) {
		*s = Shell{closes: closing.End}
	}
	told := s.stage
	s.stage = max(told, shellStage(closing, now))
	switch {
	case extended && closing.Permanent():
		return f.Prefix + ": more time was granted; your access to this shell no longer has an end"
	case extended:
		return fmt.Sprintf("%s: more time was granted; your %s now ends %s",
			f.Prefix, Access(closing), When(closing.End, now))
	case s.stage > told:
		return f.Ends(closing, now) + "; for more time, see " + link
	}
	return ""
}

// Thresholds are the moments at which shells and desktops are told of a grant's end: when its window opens and,
// within it, with 5 min and 1 min left.
func Thresholds(g Grant) []time.Time {
	moments := []time.Time{windowOpens(g.Start, g.End)}
	for _, left := range []time.Duration{5 * time.Minute, time.Minute} {
		if at := g.End.Add(-left); at.After(moments[0]) {
			moments = append(moments, at)
		}
	}
	return moments
}

// shellStage counts the thresholds that have passed.
func shellStage(g Grant, now time.Time) (passed int) {
	if g.Permanent() || !now.Before(g.End) {
		return 0
	}
	for _, at := range Thresholds(g) {
		if !now.Before(at) {
			passed++
		}
	}
	return passed
}

// When is "at 14:05 UTC", with the date if that is a day or more away.
func When(t, now time.Time) string {
	if now.Sub(t).Abs() < 24*time.Hour {
		return "at " + Clock(t)
	}
	return "on " + t.UTC().Format(time.DateOnly) + " at " + Clock(t)
}
