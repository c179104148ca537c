package sso

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type document string

func (d document) Claims(into any) error { return json.Unmarshal([]byte(d), into) }

func TestClaimsAsProvidersSendThem(t *testing.T) {
	for _, c := range []struct {
		token, userinfo document
		want            Claims
	}{
		{`{"email":"a@x","email_verified":"true","groups":"one"}`, `{}`, Claims{
			Email: "a@x", Verified: true, Groups: []string{"one"}, HasGroups: true,
		}},
		{`{"email":"a@x","groups":[]}`, `{"email":"a@x","email_verified":true,"groups":["late"]}`, Claims{
			Email: "a@x", Verified: true, Groups: []string{}, HasGroups: true,
		}},
		{`{"email":"a@x"}`, `{"email":"b@x","email_verified":true}`, Claims{Email: "a@x"}},
		{`{"email_verified":true}`, `{"email":"b@x","email_verified":false}`, Claims{Email: "b@x"}},
		{`{"_claim_names":{"groups":"src1"}}`, `{"name":"N"}`, Claims{Name: "N", TooManyGroups: true}},
		{`{"email":7,"email_verified":1,"groups":null}`, `{"groups":{"a":1}}`, Claims{}},
	} {
		first, _ := readClaims(c.token, "groups")
		second, _ := readClaims(c.userinfo, "groups")
		if got := first.with(second); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s and %s: got %+v, want %+v", c.token, c.userinfo, got, c.want)
		}
	}
}

func TestGoogleVouchesOnlyForAddressesThatItHosts(t *testing.T) {
	for token, want := range map[document]bool{
		`{"email":"a@corp.example","email_verified":true,"hd":"corp.example"}`: true,
		`{"email":"a@gmail.com","email_verified":true}`:                        true,
		`{"email":"a@corp.example","email_verified":true}`:                     false,
	} {
		if c, _ := readClaims(token, ""); c.from(google).Verified != want || !c.from("https://other.example").Verified {
			t.Errorf("%s: want verified=%t from Google alone", token, want)
		}
	}
}

func TestGroupLinksAsPeopleTypeThem(t *testing.T) {
	got := ReadGroupLinks(" sre=Platform \r\n\r\nTeam A\ncn=ops,dc=x = On call\n")
	if want := []GroupLink{
		{"sre", "Platform"}, {"Team A", "Team A"}, {"cn=ops,dc=x", "On call"},
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	word := rapid.StringMatching(`[a-zñ/=,]{1,8}( [a-z]{1,4})?`)
	rapid.Check(t, func(r *rapid.T) {
		links := rapid.SliceOf(rapid.Custom(func(r *rapid.T) GroupLink {
			return GroupLink{"v" + word.Draw(r, "value"), word.Draw(r, "group")}
		})).Draw(r, "links")
		if read := ReadGroupLinks(WriteGroupLinks(links)); !slices.Equal(read, links) {
			r.Fatalf("read back %q", read)
		}
	})
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"Accounts.Google.com/", "https://x/realms/a/.well-known/openid-configuration",
		"http://x", "a = b\nc", `{"email":"K@x"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if issuer, host, err := readIssuer(typed); err == nil && !strings.HasPrefix(issuer, "https://") &&
			host != "localhost" && !strings.HasPrefix(host, "127.") && !strings.Contains(host, ":") {
			t.Errorf("%q reads as the unencrypted %q", typed, issuer)
		}
		for _, link := range ReadGroupLinks(typed) {
			if strings.Contains(link.Value+link.Group, "\n") {
				t.Errorf("%q spans lines", link)
			}
		}
		if c, err := readClaims(document(typed), "groups"); err == nil && c.HasGroups && c.TooManyGroups {
			t.Errorf("%q both has groups and lacks them", typed)
		}
	})
}
