package web

import (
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
		if preset.Name != r.value("preset") {
			continue
		}
		draft := trust.Draft{Issuer: preset.Issuer, Claims: trust.Claims{}}
		for _, claim := range preset.Claims {
			field := preset.Field(claim)
			value := strings.TrimSpace(r.value(field))
			if strings.HasSuffix(claim, "_id") && strings.Trim(value, "0123456789") != "" {
				return draft, fault.Field(field, "trust.not_an_id")
			}
			if value != "" {
				draft.Claims[claim] = value
			}
		}
		return draft, nil
	}
	claims, err := trust.ReadClaims(r.value("claims"))
	return trust.Draft{Issuer: r.value("issuer"), Audience: r.value("audience"), Claims: claims}, err
}
