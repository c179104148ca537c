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

func TestAnUnclearEntryIsKeptAsTypedAndSpoilsNoOther(t *testing.T) {
	got := splitAddresses(`"Ana <a@x.com>, bob; c@x.com D <d@x.com>, "Eva" <e@x.com>`)
	if want := []string{"a@x.com", "bob", "c@x.com D <d@x.com>", "e@x.com"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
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
