package web

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/pages"
)

// provedFor is how long a password or a factor vouches for what is hard to take back.
const provedFor = 10 * time.Minute

// hardToTakeBack reports whether the form that was sent is one of those that ask again. So is one that hands out a way
// round the question, such as a password link or an admin's API token.
func (r *request) hardToTakeBack() (bool, error) {
	if r.plainlyHardToTakeBack() {
		return true, nil
	}
	db := r.site.signIns.DB
	switch path := r.http.Path(); path {
	case grantsPath + "/new", rulesPath + "/new", rulesPath + "/:id":
		return role.IsClusterAdmin(r.ctx, db, r.TenantID, r.value("role"))
	case grantsPath + "/:id/end", grantsPath + "/:id/start", requestsPath + "/:id/approve":
		return role.GivesClusterAdmin(r.ctx, db, r.TenantID, r.id("id"))
	case groupsPath + "/:id/members":
		return r.givesMuch(r.http.Param("id"))
	case invitesPath:
		return r.givesMuch(r.http.Request().PostForm["group_ids"]...)
	case peoplePath + "/:id/enable", peoplePath + "/:id/tokens", peoplePath + "/:id/trusts":
		subject, err := account.Load(r.ctx, db, r.TenantID, r.id("id"))
		return subject.Role == actor.Admin, err
	}
	return false, nil
}

// givesMuch reports whether joining one of some groups gives cluster-admin or anything permanent.
func (r *request) givesMuch(groupIDs ...string) (bool, error) {
	for _, typed := range groupIDs {
		id, _ := uuid.Parse(typed) // the form itself refuses one that is malformed
		gives, err := grant.BenefitsOf(r.ctx, r.site.signIns.DB, r.TenantID, id, r.now)
		if err != nil || gives.ClusterAdmin || gives.Permanent {
			return true, err
		}
	}
	return false, nil
}

// plainlyHardToTakeBack is the part of hardToTakeBack that the form alone decides.
func (r *request) plainlyHardToTakeBack() bool {
	path, standing := r.http.Path(), input.Fold(r.value("role"))
	switch {
	case path == factorsPath+"/totp/confirm": // its first half has asked
		return false
	case strings.HasPrefix(path, factorsPath), path == peoplePath+"/:id/factors/reset",
		path == peoplePath+"/:id/password-link", path == invitesPath+"/:id/resend", path == clustersPath+"/:id/labels",
		strings.HasPrefix(path, signOnPath), strings.HasPrefix(path, settingsPath+"/sink"),
		path == settingsPath+"/webhook", path == settingsPath+"/webhook/delete":
		return true
	case path == terminalAnswerPath:
		return r.IsAdmin() && r.value("allow") == "true"
	case path == peoplePath+"/:id":
		return standing == string(actor.Admin) && r.changed("role") != nil
	case path == invitesPath:
		return standing == string(actor.Admin)
	case strings.HasPrefix(path, grantsPath):
		return r.value("duration") == pages.NoEnd || r.value("permanent") == "true"
	case path == settingsPath:
		return slices.ContainsFunc([]string{
			"require_second_factor", "audit_retention_days", "shell_recording", "recording_retention_days",
		}, func(key string) bool { return r.changed(key) != nil })
	}
	return false
}

// askAgain runs h, after asking who this is if the form is hard to take back and they last showed that a while ago.
// The question carries the form along. Single sign-on leaves this to the provider.
func (r *request) askAgain(h handler) error {
	sent := r.http.Request()
	if sent.Method != http.MethodPost || sent.PostForm == nil || r.Proof == credential.BySignOn ||
		r.now.Sub(r.session.provedAt) <= provedFor {
		return h(r)
	}
	if hard, err := r.hardToTakeBack(); err != nil {
		return err
	} else if !hard {
		return h(r)
	}
	if r.value("password") == "" && !r.factorAnswer().Given() {
		r.status = http.StatusUnauthorized // so the form, which may hold a secret, is neither spent nor stored
		return drawQuestion(r)
	}
	if err := r.site.signIns.Prove(r.ctx, r.Caller, r.now, r.value("password"), r.factorAnswer()); err != nil {
		return r.retry(err, drawQuestion)
	}
	r.session.provedAt = r.now
	if err := r.saveSession(); err != nil {
		return err
	}
	return h(r)
}

func drawQuestion(r *request) error {
	held, err := factor.Load(r.ctx, r.site.signIns.DB, r.ID)
	if err != nil {
		return err
	}
	var challenge factor.Challenge
	if len(held.Passkeys) > 0 {
		if challenge, err = r.site.signIns.Factors().AskToSign(r.now); err != nil {
			return err
		}
	}
	form := maps.Clone(r.http.Request().PostForm)
	for _, own := range []string{kit.TokenField, "password", "code", pages.UsedPasskey, pages.UsedPasskey + "_challenge"} {
		form.Del(own)
	}
	return r.plain("factor.again", pages.AskAgain(form, held.Any(), challenge, r.pageOfForm()))
}
