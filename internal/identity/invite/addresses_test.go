package invite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAListGivesItsAddressesHoweverItWasPasted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringMatching(`[a-z][a-z.+']{0,8}[a-z]@[a-z]{1,8}\.com`)).Draw(t, "addresses")
		var list strings.Builder
		for _, address := range want {
			form := rapid.SampledFrom([]string{
				"%s", " %s\t", "<%s>", "Ana Núñez <%s>", `"Núñez, Ana; QA" <%s>`, "mailto:%s", `"%[1]s" <%[1]s>`,
			}).Draw(t, "form")
			list.WriteString(fmt.Sprintf(form, address) +
				rapid.SampledFrom([]string{",", "; ", "\n", "\r\n", ",\n\n"}).Draw(t, "separator"))
		}
		if got := splitAddresses(list.String()); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", list.String(), got)
		}
	})
}

func TestListsOfMailClientsAndSpreadsheets(t *testing.T) {
	for _, list := range []string{
		"ana@x.com bo@x.com", "'ana@x.com', “bo@x.com”.", "Vega, Ana <ana@x.com>; Li, Bo <bo@x.com>",
		"ana@x.com (Vega, Ana)\rbo@x.com (Bo)", "Ana\tana@x.com\tSRE\r\n\t\t\r\nBo\tbo@x.com\t",
		"Team list\n\nName;E-mail\nAna N\xfa\xf1ez;ana@x.com\n;\n\"Li, Bo\";\"bo@x.com\"\n",
		"```\n\"Ana\",\"ana@x.com\",\"SRE\"\n\"Bo\",\"bo@x.com\",\"QA\"\n```",
		"To: Ana [mailto:ana@x.com], bo@x.com<mailto:bo@x.com>", "- ana@x.com\u00a0\n- \u200bbo@x.com",
		"mailto:ana@x.com?subject=hi，**bo@x.com**", "Vega, Ana (ana@x.com); Bo @ Acme <bo@x.com>",
		"•ana@x.com\n▪ bo@x.com?", "¿ana@x.com? →bo@x.com!",
		"Ana\tana@x.com\t@ana\nBo\tbo@x.com\t@bo",
		"\xff\xfea\x00n\x00a\x00@\x00x\x00.\x00c\x00o\x00m\x00\n\x00b\x00o\x00@\x00x\x00.\x00c\x00o\x00m\x00",
	} {
		if got := splitAddresses(list); !slices.Equal(got, []string{"ana@x.com", "bo@x.com"}) {
			t.Errorf("%q gave %q", list, got)
		}
	}
}

func TestAnUnclearEntryIsKeptAsTypedAndSpoilsNoOther(t *testing.T) {
	for list, want := range map[string][]string{
		`"Ana <a@x.com>, bob; c@x.com D <d@x.com>`: {"a@x.com", "bob", "c@x.com", "d@x.com"},
		"r7@gmail,com\nb@mail.x,com\nc@x.com":      {"r7@gmail,com", "b@mail.x,com", "c@x.com"},
		"ana.x.com\nb@x.com\nCarl,none":            {"ana.x.com", "b@x.com", "Carl none"},
		`ana maria@x.com, "a@x.com" <b@x.com>`:     {"ana maria@x.com", `"a@x.com" <b@x.com>`},
	} {
		if got := splitAddresses(list); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", list, got)
		}
	}
}

func TestOnlyAnAddressThatAPersonCouldHaveIsInvited(t *testing.T) {
	for address, want := range map[string]bool{
		"ana@x.com": true, "o'neil+ops@mail.x.co.uk": true, "josé@münchen.test": true, "a@xn--mnchen-3ya.xn--p1ai": true,
		"r7@gmail": false, "r7@gmail,com": false, "r3@l.test?": false, "•r4@l.test": false, "a@10.0.0.1": false,
	} {
		if _, err := ReadAddress(address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add(`"Núñez, Ana" <a@x.com>; b@x.com`)
	f.Fuzz(func(t *testing.T, list string) {
		if got := splitAddresses(list); strings.Contains(list, "@") != strings.Contains(strings.Join(got, ""), "@") {
			t.Fatalf("%q gave %q", list, got)
		}
	})
}
