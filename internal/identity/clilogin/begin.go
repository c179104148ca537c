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
	"github.com/curfew/curfew/internal/platform/wire"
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

// Begin is open to anyone, and does not tell whether the workspace exists.
func (s *Service) Begin(
	ctx context.Context, now time.Time, client signin.Client, draft wire.LoginRequest,
) (wire.DeviceAuthorization, error) {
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
		return wire.DeviceAuthorization{}, err
	}
	if err := throttle.Take(ctx, s.DB, now, beginsFromNetwork.For(throttle.Network(client.Address))); err != nil {
		return wire.DeviceAuthorization{}, err
	}
	row := cliloginsql.BeginParams{
		ID: uuid.New(), Challenge: draft.Challenge, Port: int32(draft.Port), Workspace: draft.Tenant,
		Device: input.Excerpt(draft.Device), Address: client.Address, ExpiresAt: now.Add(Life),
		Reauthenticate: input.Clip(input.Fold(draft.Reauthenticate), 320),
	}
	begun := wire.DeviceAuthorization{ID: row.ID}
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
