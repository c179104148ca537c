// Package news words a request in plain sentences, the same on pages, in e-mails and in chat.
package news

import (
	"slices"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/locales"
)

// Span is a length as pages show one.
func Span(length input.Length) string { return locales.Span(time.Duration(length)) }

// Length is what a request gave or, unless it was approved, what it asks for.
func Length(r request.Request) input.Length {
	if r.Given != nil {
		return r.Given.Duration
	}
	return r.Duration
}

// Asked says who wants what.
func Asked(l locales.Language, zone *time.Location, r request.Request) string {
	if r.Status == request.Pending && !r.Cleanup {
		return access(l, zone, r) + " " + l.T("cleanup.asked_off")
	}
	return access(l, zone, r)
}

func access(l locales.Language, zone *time.Location, r request.Request) string {
	args := locales.Args{
		Account: r.Account, Cluster: r.Cluster, Role: r.Role, Scope: l.Scope(r.Namespace),
		Duration: Span(r.Duration), Name: r.Agent,
	}
	if r.GrantID != nil {
		return l.T("request.asked_more", args)
	}
	if r.StartsAt != nil {
		return l.T("request.asked_new", args) + " " + l.T("schedule.request_starts", locales.Args{
			Time: l.DateTime(r.StartsAt.In(zone)),
		})
	}
	return l.T("request.asked_new", args)
}

// Outcome says how a request closed, with times in zone. It is empty for one that is pending.
func Outcome(l locales.Language, zone *time.Location, r request.Request) string {
	args, outcome := locales.Args{Actor: r.DecidedBy}, string(r.Status)
	if r.Given != nil {
		args.Duration, args.Time = Span(r.Given.Duration), l.DateTime(r.Given.EndsAt.In(zone))
	}
	switch {
	case r.Given != nil && len(r.ApprovedBy) > 1 && !r.AlreadyHeld():
		args.Actor, outcome = strings.Join(r.ApprovedBy, ", "), "by_several"
	case r.Status == request.Pending:
		return ""
	case r.CoveredBy != nil:
		outcome = "covered"
	case r.AlreadyHeld():
		outcome = "already_held"
	case r.Emergency:
		outcome = "by_emergency_rule"
	case r.RuleID != nil:
		outcome = "by_rule"
	case r.SelfApproved:
		outcome = "self_approved"
	case r.Status == request.Scheduled:
		outcome = string(request.Approved)
	case r.Void():
		outcome = "void"
	}
	return l.T("request.outcome."+outcome, args)
}

// Progress says how far a pending request is from the approvals that it needs. It is empty if it needs only one.
func Progress(l locales.Language, r request.Request) string {
	if r.Status != request.Pending || r.ApprovalsMissing+len(r.ApprovedBy) < 2 {
		return ""
	}
	args := locales.Args{Actor: strings.Join(r.ApprovedBy, ", "), Count: max(r.ApprovalsMissing, 1)}
	if r.Unsatisfiable() {
		return l.T("request.progress", args) + " " + l.T("request.unsatisfiable")
	}
	return l.T("request.progress", args)
}

// Lengths are those to offer for a request: the longest, and the usual ones below it.
func Lengths(longest time.Duration) []time.Duration {
	usual := []time.Duration{
		7 * input.Day, input.Day, 8 * time.Hour, 4 * time.Hour, 2 * time.Hour, time.Hour, 30 * time.Minute, 15 * time.Minute,
	}
	shorter := slices.DeleteFunc(usual, func(d time.Duration) bool { return d >= longest })
	return append([]time.Duration{longest}, shorter...)
}

// Whole tells all there is, for readers who may have seen nothing of the request yet. What people typed comes last.
func Whole(l locales.Language, r request.Request) string {
	parts := []string{
		Asked(l, time.UTC, r), Outcome(l, time.UTC, r), l.T("request.quoted_reason", locales.Args{Value: r.Reason}),
	}
	if r.Status != request.Pending && r.Note != "" {
		parts = append(parts, l.T("request.quoted_note", locales.Args{Value: r.Note}))
	}
	return strings.Join(parts, " ")
}
