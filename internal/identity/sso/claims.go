package sso

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/curfew/curfew/internal/platform/input"
)

// Claims are what the provider says of a person.
type Claims struct {
	Subject, Email, Name string
	// SignInName is what the person signs in with. For a user with no mailbox, Entra ID gives no other address.
	SignInName string
	Verified   bool
	Hosted     bool      // Google's hd claim: an organisation manages the account
	AuthTime   time.Time // zero if the provider does not say
	Groups     []string
	// HasGroups tells an empty claim from none. TooManyGroups is a claim that the provider replaced with a pointer.
	HasGroups, TooManyGroups bool
}

// readClaims takes a claim of the wrong type for one that is missing. The source is an ID token or userinfo,
// whose claims have names of the admin's choosing.
func readClaims(source interface{ Claims(any) error }, groupsClaim string) (c Claims, err error) {
	var all map[string]json.RawMessage
	if err := source.Claims(&all); err != nil {
		return c, err
	}
	c.Subject, _ = decode[string](all["sub"])
	c.Email, _ = decode[string](all["email"])
	c.SignInName, _ = decode[string](all["preferred_username"])
	c.Name, _ = decode[string](all["name"])
	c.Verified = c.Email != "" && strings.Trim(string(all["email_verified"]), `"`) == "true" // some send it as text
	_, c.Hosted = decode[string](all["hd"])
	if seconds, said := decode[float64](all["auth_time"]); said && seconds > 0 {
		c.AuthTime = time.Unix(int64(seconds), 0)
	}
	if groupsClaim == "" {
		return c, nil
	}
	c.Groups, c.HasGroups = decode[[]string](all[groupsClaim])
	if !c.HasGroups {
		if only, ok := decode[string](all[groupsClaim]); ok {
			c.Groups, c.HasGroups = []string{only}, true
		}
	}
	elsewhere, _ := decode[map[string]string](all["_claim_names"])
	c.TooManyGroups = !c.HasGroups && elsewhere[groupsClaim] != ""
	return c, nil
}

func decode[T any](raw json.RawMessage) (T, bool) {
	var value *T
	if json.Unmarshal(raw, &value) != nil || value == nil {
		return *new(T), false
	}
	return *value, true
}

// with never lets one address's verification vouch for another.
func (c Claims) with(more Claims) Claims {
	c.Email, c.Name = cmp.Or(c.Email, more.Email), cmp.Or(c.Name, more.Name)
	c.SignInName = cmp.Or(c.SignInName, more.SignInName)
	c.Verified = c.Verified || more.Verified && more.Email == c.Email
	if !c.HasGroups && more.HasGroups {
		c.Groups, c.HasGroups, c.TooManyGroups = more.Groups, true, false
	}
	return c
}

// from discounts what an issuer cannot know. A personal Google account opened with a work address stays
// verified after its owner has left the company.
func (c Claims) from(issuer string) Claims {
	if issuer == google && !c.Hosted && !strings.HasSuffix(input.Fold(c.Email), "@gmail.com") {
		c.Verified = false
	}
	return c
}

// address is the claim in the form that accounts have. One in which another script's letter would fold into
// an ASCII one is refused: it is a different mailbox from the one that it would match.
func (c Claims) address() (string, bool) {
	email, err := input.Email("email", c.Email)
	return email, err == nil && !strings.ContainsFunc(c.Email, func(r rune) bool {
		return r > unicode.MaxASCII && unicode.ToLower(r) <= unicode.MaxASCII
	})
}
