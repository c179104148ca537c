package notice

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
)

// MaxLines is the most that Curfew adds to one answer.
const MaxLines = 3

// Formatter words the notices for clients and agents. Scripts match these sentences, so they are part of
// the protocol: always English, always UTC.
type Formatter struct {
	Prefix string // CURFEW_NOTICE_PREFIX
}

// Session is the span of an agent session.
type Session struct{ Start, End time.Time }

// Warnings returns the lines for an answer from the cluster that the grants are on.
func (f Formatter) Warnings(grants []Grant, now time.Time) []string {
	var lines []string
	for _, g := range first(InWindow(grants, now)) {
		lines = append(lines, f.Ends(g, now))
	}
	return lines
}

// RequestAgainQuery ends a link to Home that has a query, so that Home opens on the form that brings a grant's access
// back.
func RequestAgainQuery(g Grant) string {
	if g.Unmatched {
		return "&" + url.Values{"cluster": {g.Cluster}, "role": {g.Role}, "namespace": {g.Scope}}.Encode()
	}
	return "&grant=" + g.ID.String()
}

// ForbiddenWarnings is Warnings for the cluster's own 403 in a namespace, with its likely reasons.
func (f Formatter) ForbiddenWarnings(grants []Grant, namespace, home string, now time.Time) []string {
	lines := f.Warnings(grants, now)
	for _, g := range Lapsed(grants, namespace, now) {
		lines = append(lines, fmt.Sprintf("%s: your %s ended at %s; see %s", f.Prefix,
			Access(g), Clock(g.StoppedAt()), home+RequestAgainQuery(g)))
	}
	return first(lines)
}

// AgentLines returns the lines that end a tool's result, given the grants that the agent uses on the
// tool's cluster.
func (f Formatter) AgentLines(grants []Grant, session Session, now time.Time) []string {
	var lines []string
	sessionEndsFirst := !now.Before(windowOpens(session.Start, session.End)) &&
		slices.ContainsFunc(grants, func(g Grant) bool { return g.Live(now) && g.Outlasts(session.End) })
	for _, g := range InWindow(grants, now) {
		if g.Outlasts(session.End) {
			sessionEndsFirst = true
		} else {
			lines = append(lines, f.Ends(g, now))
		}
	}
	if sessionEndsFirst && now.Before(session.End) {
		lines = append(lines, fmt.Sprintf("%s: this agent session ends in %s; reconnect and consent again to carry on",
			f.Prefix, countdown(session.End, now)))
	}
	return first(lines)
}

// Ends is the sentence about one live grant that has an end.
func (f Formatter) Ends(g Grant, now time.Time) string {
	line := fmt.Sprintf("%s: your %s ends in %s", f.Prefix, Access(g), countdown(g.End, now))
	if len(g.Deletes) > spelledOut {
		return fmt.Sprintf("%s; %d objects that you made will then be deleted", line, len(g.Deletes))
	} else if len(g.Deletes) > 0 {
		return line + "; " + strings.Join(g.Deletes, ", ") + " will then be deleted"
	}
	return line
}

// WillDelete is the warning on a call that makes something which goes with the last of some grants.
func (f Formatter) WillDelete(what string, grants []Grant, now time.Time) string {
	line := f.Prefix + ": " + what + " will be deleted when your access ends"
	if len(grants) > 0 && !slices.ContainsFunc(grants, Grant.Permanent) {
		line += " " + When(slices.MaxFunc(grants, func(a, b Grant) int { return a.End.Compare(b.End) }).End, now)
	}
	return line + "; an admin can keep it on the grant's receipt"
}

// Access names what a grant gives, as in "access to prod as viewer on the whole cluster".
func Access(g Grant) string {
	where := "namespace " + g.Scope
	switch entries := scope.Entries(g.Scope); {
	case g.Scope == input.WholeCluster:
		where = "the whole cluster"
	case len(entries) > spelledOut:
		where = fmt.Sprintf("%d namespaces", cmp.Or(len(g.Reached), len(entries)))
	case entries != nil:
		where = "namespaces " + strings.Join(entries, ", ")
	}
	return "access to " + g.Cluster + " as " + g.Role + " on " + where
}

// spelledOut is the longest list that a sentence gives in full.
const spelledOut = 3

// Clock is the time of day as notices give it, as in "14:05 UTC".
func Clock(t time.Time) string { return t.UTC().Format("15:04 UTC") }

func countdown(end, now time.Time) string {
	return fmt.Sprintf("%d min (%s)", (end.Sub(now)+time.Minute-1)/time.Minute, Clock(end))
}

func first[T any](items []T) []T { return items[:min(len(items), MaxLines)] }
