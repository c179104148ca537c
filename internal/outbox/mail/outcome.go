package mail

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Problem is why an attempt failed. Each has a message, mail.problem.<name>, that says what to do.
type Problem string

// The problems.
const (
	NoAnswer    Problem = "no_answer"
	BadSettings Problem = "settings" // the key, the sender or the URL
	QuotaSpent  Problem = "quota"
	BadEmail    Problem = "refused" // this e-mail alone
	Unsure      Problem = "unsure"  // it may have been sent, and can no longer be repeated safely
	rateLimited Problem = "rate_limit"
)

// outcome is how one call went. The zero value is "sent".
type outcome struct {
	problem     Problem
	detail      string
	perhapsSent bool
	guessed     bool // the refusal did not say what it was for
	retryAfter  time.Duration
}

// final reports that trying again cannot help.
func (o outcome) final() bool { return o.problem == BadEmail && !o.guessed || o.problem == Unsure }

type refusal struct {
	Name    string `json:"name"`
	Message string `json:"message"`

	status     int
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return strings.Join(strings.Fields(strconv.Itoa(r.status)+" "+r.Name+" "+r.Message), " ")
}

var (
	namesKey    = regexp.MustCompile(`(?i)api[ _]key`)
	namesSender = regexp.MustCompile("(?i)[`'\"]from[`'\"]|\\bfrom[ _](field|address)|^from\\b")
)

// outcome goes by the status first, because Resend has renamed its errors over time.
func (r *refusal) outcome() outcome {
	said := r.Message + " " + r.Name
	switch {
	case r.status == http.StatusTooManyRequests && strings.Contains(r.Name, "quota"):
		return outcome{problem: QuotaSpent}
	case r.status == http.StatusTooManyRequests:
		return outcome{problem: rateLimited, retryAfter: min(max(r.retryAfter, time.Second), time.Hour)}
	case r.status == http.StatusConflict && r.Name == "invalid_idempotent_request":
		return outcome{problem: Unsure, perhapsSent: true}
	case r.status == http.StatusConflict, r.status == http.StatusRequestTimeout,
		r.status >= http.StatusInternalServerError:
		return outcome{problem: NoAnswer, perhapsSent: true}
	case r.status == http.StatusBadRequest && !namesKey.MatchString(said),
		r.status == http.StatusUnprocessableEntity && !namesSender.MatchString(said):
		return outcome{problem: BadEmail}
	default:
		return outcome{problem: BadSettings}
	}
}
