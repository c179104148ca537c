package trust

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	maxClaims = 20
	maxName   = 200
	maxValue  = 500
)

// Claims are what an ID token must say. A value that ends in * matches whatever starts with the rest.
type Claims map[string]string

// ReadClaims reads one name=value a line.
func ReadClaims(text string) (Claims, error) {
	claims := Claims{}
	for line := range strings.Lines(text) {
		name, value, paired := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if name == "" && !paired {
			continue
		}
		if _, repeated := claims[name]; repeated || !paired {
			return nil, fault.Field("claims", "trust.bad_claim", fault.Args{Name: input.Excerpt(name)})
		}
		claims[name] = value
	}
	return claims, nil
}

func (c Claims) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		pairs = append(pairs, name+"="+c[name])
	}
	return strings.Join(pairs, ", ")
}

var (
	claimName = regexp.MustCompile(`^[!-~]+$`)
	// Every token has these, and they do not say whose it is.
	impersonal = []string{"iss", "aud", "exp", "iat", "nbf", "jti"}
)

// tidy trims the claims, and refuses those that would let strangers in or could never match.
func (c Claims) tidy(issuerHost string) (Claims, error) {
	if len(c) > maxClaims {
		return nil, fault.Field("claims", "trust.too_many_claims", fault.Args{Count: maxClaims})
	}
	tidied, pinned := Claims{}, false
	for _, typed := range slices.Sorted(maps.Keys(c)) {
		name := strings.TrimSpace(typed)
		value, err := input.Line("claims", c[typed], maxValue)
		start := strings.TrimSuffix(value, "*")
		if err != nil || len(name) > maxName || !claimName.MatchString(name) || tidied[name] != "" ||
			strings.Contains(start, "*") {
			return nil, fault.Field("claims", "trust.bad_claim", fault.Args{Name: input.Excerpt(name)})
		}
		if name == sharedIssuers[issuerHost].fullRef {
			if err := CheckFullRef("claims", value); err != nil {
				return nil, err
			}
		}
		tidied[name] = value
		pinned = pinned || start != "" && !slices.Contains(impersonal, name)
	}
	switch {
	case !tidied.namesOwner(issuerHost):
		return nil, fault.Field("claims", "trust.no_owner", fault.Args{Name: sharedIssuers[issuerHost].advised})
	case !pinned:
		return nil, fault.Field("claims", "trust.pins_nothing")
	}
	return tidied, nil
}

// idClaims is what an ID token says.
type idClaims map[string]json.RawMessage

// values gives a claim as text. A list has several values, and a claim that is absent has none.
func (c idClaims) values(name string) (texts []string) {
	var items []json.RawMessage
	if json.Unmarshal(c[name], &items) != nil {
		items = []json.RawMessage{c[name]}
	}
	for _, item := range items {
		text := string(item) // a number or a boolean stays as it is written
		if text != "" && text != "null" && text[0] != '{' && text[0] != '[' {
			_ = json.Unmarshal(item, &text)
			texts = append(texts, text)
		}
	}
	return texts
}

// shown is a claim as it may be stored.
func (c idClaims) shown(name string) string {
	return input.Clip(strings.Join(c.values(name), " "), 300)
}

// run reads GitHub's names, or else GitLab's.
func (c idClaims) run() actor.Run {
	return actor.Run{
		Subject: c.shown("sub"), Repository: cmp.Or(c.shown("repository"), c.shown("project_path")),
		Ref: c.shown("ref"), ID: cmp.Or(c.shown("run_id"), c.shown("pipeline_id")),
	}
}

// unmet names the claims of a token that the trust does not take.
func (t Trust) unmet(said idClaims) (names []string) {
	if !slices.Contains(said.values("aud"), t.Audience) {
		names = append(names, "aud")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Claims)) {
		start, open := strings.CutSuffix(t.Claims[name], "*")
		if !slices.ContainsFunc(said.values(name), func(value string) bool {
			return value == start || open && strings.HasPrefix(value, start)
		}) {
			names = append(names, name)
		}
	}
	return append(names, t.Claims.unmetByDefault(said)...)
}
