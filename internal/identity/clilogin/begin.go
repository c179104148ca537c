// Package clilogin signs the curfew command in. The terminal begins, the person answers in a browser, and the
// terminal collects a sign-in of its own, which it keeps up with a refresh token.
package clilogin

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/clilogin/cliloginsql"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// Life is how long a terminal waits for its browser.
const Life = 10 * time.Minute

// Consonants spell no word and look like no digit.
const (
	codeLetters = "BCDFGHJKLMNPQRSTVWXZ"
	codeLength  = 8
)

var (
	beginsFromNetwork = throttle.Limit{Name: "terminal network", Attempts: 1000, Window: 15 * time.Minute}
	challengeShape    = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)
)

// Service signs terminals in and out.
type Service struct {
	DB      *postgres.DB
	SignIns *signin.Service
}

// Draft is what a terminal begins with.
type Draft struct {
	Challenge string `json:"code_challenge" doc:"PKCE, S256"`
	Port      int    `json:"port,omitempty" doc:"Where on 127.0.0.1 the browser is sent back to. Without it the person types a code"`
	Tenant    string `json:"tenant,omitempty" doc:"Only this workspace may answer"`
	Device    string `json:"device,omitempty" doc:"The machine's name, shown to the person"`

	Reauthenticate string `json:"reauthenticate,omitempty" doc:"An account's address. Only it may answer, and with fresh proof, which the first JWT then carries"`
}

// Begun tells the terminal where to send its person.
type Begun struct {
	ID       uuid.UUID `json:"id"`
	URL      string    `json:"url"`
	UserCode string    `json:"user_code,omitempty"`
}

// Begin is open to anyone, and does not tell whether the workspace exists.
func (s *Service) Begin(ctx context.Context, now time.Time, client signin.Client, draft Draft) (Begun, error) {
	var challengeErr, tenantErr error
	if !challengeShape.MatchString(draft.Challenge) {
		challengeErr = fault.Field("code_challenge", "terminal.challenge")
	}
	query := url.Values{}
	if draft.Tenant != "" {
		draft.Tenant, tenantErr = input.Label("tenant", draft.Tenant)
		query.Set("tenant", draft.Tenant)
	}
	if err := errors.Join(challengeErr, tenantErr, input.Between("port", draft.Port, 0, 65535)); err != nil {
		return Begun{}, err
	}
	if err := throttle.Take(ctx, s.DB, now, beginsFromNetwork.For(throttle.Network(client.Address))); err != nil {
		return Begun{}, err
	}
	row := cliloginsql.BeginParams{
		ID: uuid.New(), Challenge: draft.Challenge, Port: int32(draft.Port), Workspace: draft.Tenant,
		Device: input.Excerpt(draft.Device), Address: client.Address, ExpiresAt: now.Add(Life),
		Reauthenticate: input.Clip(input.Fold(draft.Reauthenticate), 320),
	}
	begun := Begun{ID: row.ID}
	if draft.Port == 0 {
		code := newUserCode()
		row.UserCode, begun.UserCode = &code, code[:codeLength/2]+"-"+code[codeLength/2:]
	} else {
		query.Set("login", row.ID.String())
	}
	begun.URL = strings.TrimSuffix(s.SignIns.PublicURL+"/cli?"+query.Encode(), "?")
	q := cliloginsql.New(s.DB)
	return begun, errors.Join(q.Purge(ctx, now), q.Begin(ctx, row))
}

func newUserCode() string {
	var code []rune
	for len(code) < codeLength {
		code = append(code, []rune(readUserCode(rand.Text()))...)
	}
	return string(code[:codeLength])
}

// readUserCode keeps only the letters that a code has, so case, hyphens and spaces do not matter.
func readUserCode(typed string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(codeLetters, r) {
			return r
		}
		return -1
	}, strings.ToUpper(typed))
}
