package kubetool

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestAnyJSONStringKeepsItsValueInAManifestAndAPatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.String().Draw(t, "value") + "done 🚀"
		literal, _ := json.Marshal(want)
		if rapid.Bool().Draw(t, "escaped, as Python writes it") {
			literal = []byte(`"`)
			for _, unit := range utf16.Encode([]rune(want)) {
				literal = fmt.Appendf(literal, `\u%04x`, unit)
			}
			literal = append(literal, '"')
		}
		text := `{"apiVersion": "v1", "kind": "ConfigMap",` + "\n\t" +
			`"metadata": {"name": "a"}, "data": {"path": "a\/b", "note": ` + string(literal) + "}}"
		separator := rapid.SampledFrom([]string{"", "\n", "\r\n", "\n---\n"}).Draw(t, "separator")
		documents, err := parseManifest(text + separator + text)
		if err != nil || len(documents) != 2 || textAt(documents[1].object, "data", "note") != want {
			t.Fatalf("%v, %v", documents, err)
		}
		if patch, err := parsePatch(text, ""); err != nil || textAt(patch.fields, "data", "note") != want {
			t.Fatalf("%v, %v", patch, err)
		}
	})
}

func TestAListOfOneKindIsItsItems(t *testing.T) {
	documents, err := parseManifest(`{"apiVersion": "v1", "kind": "ConfigMapList", "items": [
		{"metadata": {"name": "a"}}, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]}
---
{apiVersion: example.com/v1, kind: AllowList, metadata: {name: c}}`)
	var got []string
	for _, d := range documents {
		got = append(got, fmt.Sprint(d.GetAPIVersion(), " ", d.GetKind(), " ", d.GetName(), " ", d.line))
	}
	if err != nil || strings.Join(got, ", ") != "v1 ConfigMap a 2, v1 ConfigMap b 2, example.com/v1 AllowList c 4" {
		t.Errorf("%v, %v", got, err)
	}
}
