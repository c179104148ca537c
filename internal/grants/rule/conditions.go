package rule

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Limits of a rule's conditions.
const (
	MaxApprovals = 5
	MaxPattern   = 200
)

// Conditions are what a rule asks of the requests that it governs.
type Conditions struct {
	Approvals     int          `json:"approvals" doc:"How many people must approve"`
	AtMost        input.Length `json:"at_most,omitempty" doc:"The longest that its approvers can give"`
	ReasonPattern string       `json:"reason_pattern,omitempty" doc:"What a reason must hold, in RE2"`
	SlackChannel  string       `json:"slack_channel,omitempty" doc:"Where its requests are posted"`
}

// Conditions checks the draft's.
func (d Draft) Conditions() (Conditions, error) {
	checked := Conditions{Approvals: *cmp.Or(d.Approvals, new(1)), ReasonPattern: strings.TrimSpace(d.ReasonPattern)}
	var atMostErr, patternErr, channelErr error
	if strings.TrimSpace(d.AtMost) != "" {
		var atMost time.Duration
		atMost, atMostErr = input.DurationBetween("at_most", d.AtMost, grant.MinLength, 365*input.Day)
		checked.AtMost = input.Length(atMost)
	}
	if len(checked.ReasonPattern) > MaxPattern {
		patternErr = fault.Field("reason_pattern", "input.too_long", fault.Args{Count: MaxPattern})
	} else if _, err := regexp.Compile(checked.ReasonPattern); err != nil {
		patternErr = fault.Field("reason_pattern", "rule.bad_pattern", fault.Args{Detail: err.Error()})
	}
	checked.SlackChannel, channelErr = input.SlackChannel("slack_channel", d.SlackChannel)
	return checked, errors.Join(input.Between("approvals", checked.Approvals, 1, MaxApprovals),
		atMostErr, patternErr, channelErr)
}

// CheckReason refuses a reason in which the rule's pattern finds nothing.
func (c Conditions) CheckReason(reason string) error {
	if matched, _ := regexp.MatchString(c.ReasonPattern, reason); !matched { // a stored pattern compiles
		return fault.Field("reason", "rule.reason_mismatch", fault.Args{Value: c.ReasonPattern})
	}
	return nil
}

// Set holds the rules of some accounts' groups, to say which govern a request.
type Set struct {
	rules map[uuid.UUID][]Rule
	fleet grant.Fleet
}

// LoadSet reads it, for a caller that has decided who may. It is empty if no rule of the workspace has a condition.
func LoadSet(ctx context.Context, db rulesql.DBTX, tenantID uuid.UUID, accountIDs ...uuid.UUID) (Set, error) {
	rows, err := rulesql.New(db).OfMembers(ctx, tenantID, accountIDs)
	if err != nil || len(rows) == 0 {
		return Set{}, err
	}
	set := Set{rules: map[uuid.UUID][]Rule{}}
	for _, row := range rows {
		set.rules[row.AccountID] = append(set.rules[row.AccountID], fromRow(row.LiveRule, nil))
	}
	set.fleet, err = grant.LoadFleet(ctx, db, tenantID)
	return set, err
}

// Governing gives the rules whose conditions an account's request must meet. A rule governs a request that reaches any
// of its namespaces, so asking for more namespaces cannot bypass it. It leaves a lesser role than its own, or one that
// only overlaps its own, to a rule that is nearer to that role and holds the whole request.
func (s Set) Governing(accountID uuid.UUID, asked grant.Target) (governing []Rule) {
	rules := s.rules[accountID]
	for _, r := range rules {
		own := r.target.ClusterRole
		lesser := binding.Includes(own, asked.ClusterRole)
		overlaps := binding.Includes(own, binding.View) && binding.Includes(asked.ClusterRole, binding.View)
		// A lesser role goes only to a rule below this one, or two rules could leave it to each other.
		nearer := func(other Rule) bool {
			return !other.Emergency && !binding.Includes(other.target.ClusterRole, own) &&
				(!lesser || binding.Includes(own, other.target.ClusterRole)) && s.fleet.Covers(other.target, asked)
		}
		byRole := binding.Includes(asked.ClusterRole, own) || (lesser || overlaps) && !slices.ContainsFunc(rules, nearer)
		if byRole && s.fleet.Meets(r.target, asked) {
			governing = append(governing, r)
		}
	}
	return governing
}
