package sso

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
)

// Limits of the settings.
const (
	DefaultConfirmHours = 12
	maxConfirmHours     = 720
	maxList             = 1000
	maxValue            = 1000
)

func (s Settings) check() (Settings, error) {
	var errs [7]error
	var host string
	s.Issuer, host, errs[0] = readIssuer(s.Issuer)
	s.Name, errs[1] = input.Line("name", cmp.Or(strings.TrimSpace(s.Name), host, "SSO"), 100)
	s.ClientID, errs[2] = input.Line("client_id", s.ClientID, maxValue)
	s.Scopes, errs[3] = readList("scopes", s.Scopes, func(scope string) (string, error) {
		return input.Line("scopes", scope, maxValue)
	})
	s.Domains, errs[4] = readList("domains", s.Domains, readDomain)
	s.GroupsClaim, errs[5] = input.Text("groups_claim", s.GroupsClaim, maxValue)
	s.ConfirmHours = cmp.Or(s.ConfirmHours, DefaultConfirmHours)
	errs[6] = input.Between("confirm_hours", s.ConfirmHours, 1, maxConfirmHours)
	if len(s.Groups) > 0 && s.GroupsClaim == "" {
		errs[5] = fault.Field("groups_claim", "sso.claim_needed")
	}
	return s, errors.Join(errs[:]...)
}

// readIssuer also takes the address of the discovery document, which is what providers' consoles show.
func readIssuer(typed string) (issuer, host string, err error) {
	issuer = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(typed), "/"), "/.well-known/openid-configuration")
	if !strings.Contains(issuer, "://") {
		issuer = "https://" + issuer
	}
	u, err := url.Parse(strings.TrimRight(issuer, "/"))
	if err != nil || !secure(u) || u.User != nil || strings.ContainsAny(issuer, "?#") || len(issuer) > maxValue {
		return "", "", fault.Field("issuer", "sso.bad_issuer")
	}
	u.Host = strings.ToLower(u.Host)
	return u.String(), u.Hostname(), nil
}

// secure allows plain HTTP only where it never leaves the machine.
func secure(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && netguard.IsLoopback(u.Hostname()))
}

// readList splits each entry at commas and spaces.
func readList(field string, typed []string, read func(string) (string, error)) ([]string, error) {
	entries := strings.FieldsFunc(strings.Join(typed, " "), func(r rune) bool {
		return r == ',' || r == ';' || unicode.IsSpace(r)
	})
	if len(entries) > maxList {
		return nil, fault.Field(field, "sso.too_many", fault.Args{Count: maxList})
	}
	list := []string{}
	for _, entry := range entries {
		clean, err := read(entry)
		if err != nil {
			return nil, err
		} else if !slices.Contains(list, clean) {
			list = append(list, clean)
		}
	}
	return list, nil
}

func readDomain(typed string) (string, error) {
	domain := strings.TrimPrefix(input.Fold(typed), "@")
	if _, err := input.Email("domains", "a@"+domain); err != nil || strings.ContainsAny(domain, "*/") {
		return "", fault.Field("domains", "sso.bad_domain", fault.Args{Value: input.Excerpt(typed)})
	}
	return domain, nil
}

// ReadGroupLinks reads one a line: "value = group", or a name that is both. A value may hold "=", as a
// directory's distinguished names do.
func ReadGroupLinks(text string) (links []GroupLink) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		value, group, spaced := strings.Cut(line, " = ")
		if at := strings.LastIndex(line, "="); !spaced && at >= 0 {
			value, group = line[:at], line[at+1:]
		} else if !spaced {
			group = value
		}
		if line != "" {
			links = append(links, GroupLink{strings.TrimSpace(value), strings.TrimSpace(group)})
		}
	}
	return links
}

// WriteGroupLinks is the text that ReadGroupLinks reads.
func WriteGroupLinks(links []GroupLink) string {
	var text strings.Builder
	for _, link := range links {
		text.WriteString(link.Value + " = " + link.Group + "\n")
	}
	return text.String()
}
