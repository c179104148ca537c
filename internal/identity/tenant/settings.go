package tenant

import "github.com/google/uuid"

// MaxName is the longest name of a workspace, in characters.
const MaxName = 200

// Of whom a workspace can require a second factor.
const (
	OfAdmins   = "admins"
	OfEveryone = "everyone"
)

// Tenant is a workspace. Each JSON name is that of its column.
type Tenant struct {
	ID                 uuid.UUID `json:"id"`
	Slug               string    `json:"slug"`
	Name               string    `json:"name"`
	TokenLifetimeDays  int       `json:"token_lifetime_days"`
	AuditRetentionDays int       `json:"audit_retention_days"`
	MaxRequestDays     int       `json:"max_request_days"`
	EscalationMinutes  int       `json:"escalation_minutes"`
	ReviewEveryDays    int       `json:"review_every_days"`
	ShellNotices       bool      `json:"shell_notices"`

	ShellRecording         string `json:"shell_recording" enum:"off,output,all"`
	RecordingRetentionDays int    `json:"recording_retention_days"`
	RequireSecondFactor    string `json:"require_second_factor" enum:"off,admins,everyone"`
}

// Settings are what admins change about a workspace. A nil field stays as it is.
type Settings struct {
	Name               *string `json:"name,omitempty" yaml:"name,omitempty"`
	TokenLifetimeDays  *int    `json:"token_lifetime_days,omitempty" yaml:"token_lifetime_days,omitempty" doc:"For tokens issued from now on"`
	AuditRetentionDays *int    `json:"audit_retention_days,omitempty" yaml:"audit_retention_days,omitempty" doc:"Fewer days take effect after a week"`
	MaxRequestDays     *int    `json:"max_request_days,omitempty" yaml:"max_request_days,omitempty" doc:"The most that one request may ask for"`
	EscalationMinutes  *int    `json:"escalation_minutes,omitempty" yaml:"escalation_minutes,omitempty" doc:"How long its approvers have a request before it goes to all admins"`
	ReviewEveryDays    *int    `json:"review_every_days,omitempty" yaml:"review_every_days,omitempty" doc:"How often a review starts by itself; 0 for never"`
	ShellNotices       *bool   `json:"shell_notices,omitempty" yaml:"shell_notices,omitempty" doc:"Whether notices are written into open shells"`

	RequireSecondFactor    *string `json:"require_second_factor,omitempty" yaml:"require_second_factor,omitempty" doc:"off, admins or everyone"`
	ShellRecording         *string `json:"shell_recording,omitempty" yaml:"shell_recording,omitempty" doc:"off, output or all, which keeps what is typed too, passwords included"`
	RecordingRetentionDays *int    `json:"recording_retention_days,omitempty" yaml:"recording_retention_days,omitempty" doc:"Fewer days take effect after a week"`
}

// All lists the settings in the order of their page. The page, the checks, the storing and the audit all follow it.
var All = []Setting{
	text("name", MaxName, func(t *Tenant, to *Settings) (*string, **string) { return &t.Name, &to.Name }),
	number("token_lifetime_days", 1, 365, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.TokenLifetimeDays, &to.TokenLifetimeDays
	}),
	number("max_request_days", 1, 365, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.MaxRequestDays, &to.MaxRequestDays
	}),
	number("escalation_minutes", 0, 720, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.EscalationMinutes, &to.EscalationMinutes
	}),
	number("review_every_days", 0, 730, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.ReviewEveryDays, &to.ReviewEveryDays
	}),
	retention(AuditRetention, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.AuditRetentionDays, &to.AuditRetentionDays
	}),
	choice("shell_recording", []string{"off", "output", "all"}, func(t *Tenant, to *Settings) (*string, **string) {
		return &t.ShellRecording, &to.ShellRecording
	}),
	retention(RecordingRetention, func(t *Tenant, to *Settings) (*int, **int) {
		return &t.RecordingRetentionDays, &to.RecordingRetentionDays
	}),
	choice("require_second_factor", []string{
		"off", OfAdmins, OfEveryone,
	}, func(t *Tenant, to *Settings) (*string, **string) {
		return &t.RequireSecondFactor, &to.RequireSecondFactor
	}),
	onOff("shell_notices", func(t *Tenant, to *Settings) (*bool, **bool) { return &t.ShellNotices, &to.ShellNotices }),
}
