package web

import (
	"errors"
	"strings"

	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/pages"
)

// trusts adds the forms for a bot's trusts.
func (p peoplePages) trusts(s *Site) {
	const path = peoplePath + "/:id/trusts"
	s.post(path, func(r *request) error {
		draft, err := r.trustDraft()
		if err == nil {
			_, err = p.Trusts.Create(r.ctx, r.Actor, r.now, r.id("id"), draft)
		}
		return p.back(r, err, "trust.added")
	})
	s.post(path+"/:trust_id/delete", func(r *request) error {
		return p.back(r, p.Trusts.Delete(r.ctx, r.Actor, r.now, r.id("id"), r.id("trust_id")), "trust.deleted")
	})
}

// trustDraft reads the form of a preset, or the one for any issuer.
func (r *request) trustDraft() (trust.Draft, error) {
	for _, preset := range pages.TrustPresets {
		if preset.Name == r.value("preset") {
			return r.presetTrustDraft(preset)
		}
	}
	claims, err := trust.ReadClaims(r.value("claims"))
	return trust.Draft{Issuer: r.value("issuer"), Audience: r.value("audience"), Claims: claims}, err
}

func (r *request) presetTrustDraft(preset pages.TrustPreset) (trust.Draft, error) {
	draft := trust.Draft{Issuer: preset.Issuer, Claims: trust.Claims{}}
	var faults []error
	for _, claim := range preset.Claims {
		field := preset.Field(claim)
		value := strings.TrimSpace(r.value(field))
		if value == "" {
			continue
		}
		draft.Claims[claim] = value
		switch {
		case strings.HasSuffix(claim, "_id") && strings.Trim(value, "0123456789") != "":
			faults = append(faults, fault.Field(field, "trust.not_an_id"))
		case claim == "ref" || claim == "ref_path":
			faults = append(faults, trust.CheckFullRef(field, value))
		}
	}
	if preset.Issuer == trust.GitLab {
		draft.Claims["ref_protected"] = "true"
		if r.value("gitlab_unprotected") != "" {
			draft.Claims["ref_protected"] = "*"
		}
	}
	return draft, errors.Join(faults...)
}
