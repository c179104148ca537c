// Package actor says who is acting. Every operation takes an Actor and decides whether it may.
package actor

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
)

// Role is what an account may do in its workspace. It gives no access to any cluster.
type Role string

// An auditor reads what an admin can and changes nothing.
const (
	Member  Role = "member"
	Auditor Role = "auditor"
	Admin   Role = "admin"
)

// Roles lists them from the weakest.
var Roles = []Role{Member, Auditor, Admin}

// Kind tells people from bots.
type Kind string

// The kinds of account.
const (
	Person Kind = "person"
	Bot    Kind = "bot"
)

// BotPrefix starts a bot's handle, which sets it apart from a person's e-mail address.
const BotPrefix = "bot:"

// IsBot reports whether a handle is a bot's.
func IsBot(handle string) bool { return strings.HasPrefix(handle, BotPrefix) }

// Actor is an account as it stands now, and the credential and address that it calls with.
type Actor struct {
	TenantID   uuid.UUID
	TenantSlug string
	ID         uuid.UUID // zero for the server itself and its operator
	Kind       Kind
	Role       Role
	Handle     string // the e-mail address, or bot:<name>
	Address    string
	SignInID   uuid.UUID // zero unless a cookie or a JWT was shown
	TokenID    uuid.UUID // zero unless a token was shown
	SlackUser  string    // empty unless they clicked in Slack
	Run        Run       // zero unless that token was given to a pipeline
	// ProvedUntil is how long the last password or second factor given with this sign-in vouches for a sensitive act.
	ProvedUntil time.Time
}

// Run is one run of a pipeline, as its ID token described it.
type Run struct {
	Subject    string `json:"subject,omitempty"`
	Repository string `json:"repository,omitempty"`
	Ref        string `json:"ref,omitempty"`
	ID         string `json:"run,omitempty"`
}

// ReadRun reads the run that is stored with a token, if one is.
func ReadRun(stored []byte) (run Run, err error) {
	if stored != nil {
		if err := json.Unmarshal(stored, &run); err != nil {
			return run, fmt.Errorf("read a token's run: %w", err)
		}
	}
	return run, nil
}

func (r Run) String() string {
	if r.Repository == "" {
		return r.Subject
	}
	return r.Repository + " " + r.Ref + " #" + r.ID
}

// System is Curfew acting by itself in a workspace, as its jobs do.
func System(tenantID uuid.UUID) Actor {
	return Actor{TenantID: tenantID, Role: Admin, Handle: "curfew"}
}

// Operator is whoever runs a command on the server.
func Operator(tenantID uuid.UUID) Actor {
	return Actor{TenantID: tenantID, Role: Admin, Handle: "operator"}
}

// Anonymous is the handle of someone who is not signed in.
const Anonymous = "anonymous"

// Stranger is someone who is not signed in.
func Stranger(tenantID uuid.UUID, address string) Actor {
	return Actor{TenantID: tenantID, Handle: Anonymous, Address: address}
}

// AccountID is the acting account, or nil when there is none.
func (a Actor) AccountID() *uuid.UUID {
	if a.ID == uuid.Nil {
		return nil
	}
	return &a.ID
}

// IsAdmin reports whether the actor may change the workspace.
func (a Actor) IsAdmin() bool { return a.Role == Admin }

// CanReadAll reports whether the actor may read the whole workspace.
func (a Actor) CanReadAll() bool { return a.Role == Admin || a.Role == Auditor }

// MayManage refuses all but admins.
func (a Actor) MayManage() error {
	if !a.IsAdmin() {
		return fault.New(fault.Forbidden, "fault.admins_only")
	}
	return nil
}

// MayReadAll refuses all but admins and auditors.
func (a Actor) MayReadAll() error {
	if !a.CanReadAll() {
		return fault.New(fault.Forbidden, "fault.admins_and_auditors")
	}
	return nil
}

// MustBePerson refuses bots.
func (a Actor) MustBePerson() error {
	if a.Kind != Person {
		return fault.New(fault.Forbidden, "fault.people_only")
	}
	return nil
}

// ProofLife is how long a password or a second factor vouches for a sensitive act.
const ProofLife = 10 * time.Minute

// Proved is the actor as they are once they have shown who they are at some moment.
func (a Actor) Proved(at time.Time) Actor {
	a.ProvedUntil = at.Add(ProofLife)
	return a
}

// RequireRecentAuth refuses a sign-in whose proof is too old, and any click in Slack.
// Bots and Curfew itself have no sign-in, and nothing to prove.
func (a Actor) RequireRecentAuth(now time.Time) error {
	if a.SlackUser != "" || a.SignInID != uuid.Nil && now.After(a.ProvedUntil) {
		return fault.ErrReauthenticate
	}
	return nil
}
