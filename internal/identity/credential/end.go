// Package credential stores everything that proves an account, and is the only package that ends any of it. The
// packages that issue a credential decide who may have one and audit it; they come here to write it down.
package credential

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Kind is a kind of credential.
type Kind string

// The kinds. Token covers kubeconfig tokens, the short ones that a terminal fetches, and bots' API tokens.
const (
	BrowserSignIn  Kind = "browser sign-in"
	TerminalSignIn Kind = "terminal sign-in"
	Token          Kind = "token"
	AgentSession   Kind = "agent session"
	PasswordLink   Kind = "password link"
	SlackLink      Kind = "link to a Slack user"
)

// Kinds lists them all.
var Kinds = []Kind{BrowserSignIn, TerminalSignIn, Token, AgentSession, PasswordLink, SlackLink}

// Cause is an event that ends an account's credentials.
type Cause string

// The causes.
const (
	Disabled       Cause = "account disabled or deleted"
	NewPassword    Cause = "new password"
	NewAddress     Cause = "new address"
	FactorsReset   Cause = "second factors reset"
	RevokeAll      Cause = "revoke all"
	SignOnRequired Cause = "sign-on required"
	SignOnLapsed   Cause = "sign-on lapsed for good"
)

// spared is what a cause leaves working. It ends everything else, so a new kind ends with every cause until it
// is listed here.
type spared struct {
	kinds  []Kind
	proofs []Proof // sign-ins and links that rest on one of these
}

var causes = map[Cause]spared{
	Disabled:       {},
	NewPassword:    {kinds: []Kind{Token}},
	NewAddress:     {kinds: []Kind{BrowserSignIn, TerminalSignIn, Token, AgentSession, SlackLink}},
	FactorsReset:   {kinds: []Kind{PasswordLink}, proofs: []Proof{BySignOn}},
	RevokeAll:      {kinds: []Kind{BrowserSignIn, PasswordLink}},
	SignOnRequired: {kinds: []Kind{Token, AgentSession}, proofs: []Proof{BySignOn, ByOperator}},
	SignOnLapsed:   {kinds: []Kind{PasswordLink}, proofs: []Proof{ByOperator}},
}

// Ended is what End found still working, for its caller to audit.
type Ended struct {
	Terminals     int64
	Tokens        []RevokedToken
	AgentSessions []RevokedAgentSession
}

// End ends the credentials of some accounts, of every kind that the cause does not spare. Lock the accounts' rows
// first, so that no credential is being issued meanwhile.
func End(ctx context.Context, tx pgx.Tx, now time.Time, cause Cause, accountIDs ...uuid.UUID) (ended Ended, err error) {
	if err := ReauthorizeAndLock(ctx, tx, accountIDs...); err != nil {
		return Ended{}, err
	}
	q, spare := credentialsql.New(tx), causes[cause]
	var endedProofs []string
	for _, proof := range proofs {
		if !slices.Contains(spare.proofs, proof) {
			endedProofs = append(endedProofs, string(proof))
		}
	}
	for _, kind := range Kinds {
		if slices.Contains(spare.kinds, kind) {
			continue
		}
		switch kind {
		case BrowserSignIn:
			_, err = q.EndSignIns(ctx, now, accountIDs, endedProofs, false)
		case TerminalSignIn:
			ended.Terminals, err = q.EndSignIns(ctx, now, accountIDs, endedProofs, true)
		case Token:
			ended.Tokens, err = q.RevokeTokens(ctx, now, accountIDs, nil)
		case AgentSession:
			ended.AgentSessions, err = q.RevokeAgentSessions(ctx, now, accountIDs, nil)
		case SlackLink:
			_, err = q.DropSlackLinks(ctx, accountIDs)
		case PasswordLink:
			if cause == NewPassword { // whoever opens one is then told that it was used
				err = q.SpendLinks(ctx, now, accountIDs)
			} else {
				err = q.DeleteLinks(ctx, accountIDs, !slices.Contains(spare.proofs, ByOperator))
			}
		}
		if err != nil {
			return Ended{}, err
		}
	}
	return ended, nil
}

// How long a credential's row is kept after its end, so that whoever tries it is told what became of it. An agent
// session's calls and approvals go with it.
const (
	History      = 90 * input.Day
	AgentHistory = 30 * input.Day
)

// Purge deletes the rows that are older than that.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return credentialsql.New(db).Purge(ctx, now.Add(-History), now.Add(-AgentHistory))
}
