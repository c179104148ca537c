package kubetool

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/platform/fault"
)

const sample = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  a: b\n"

func TestAManifestIsReadAsKubectlReadsIt(t *testing.T) {
	documents, err := parseManifest("# note\n---\n" + sample +
		"  day: 2027-01-03\n  quoted: \"yes\"\nimmutable: yes\n---\n---\n" +
		`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}]}`)
	if err != nil || len(documents) != 2 {
		t.Fatal(documents, err)
	}
	first := documents[0]
	if got := fmt.Sprintf("%d %#v %#v %#v %s", first.line, entries(first.object, "data")["day"],
		entries(first.object, "data")["quoted"],
		first.Object["immutable"], documents[1].GetName()); got != `3 "2027-01-03" "yes" true web` {
		t.Error(got)
	}
	if _, err := parseManifest(strings.Repeat(sample+"---\n", MaxObjects)); err != nil {
		t.Error(err)
	}
	for _, manifest := range []string{"", "# only a note\n", strings.Repeat(sample+"---\n", MaxObjects+1)} {
		if _, err := parseManifest(manifest); !fault.Is(err, fault.Invalid) {
			t.Errorf("%.20q: %v", manifest, err)
		}
	}
}

func TestEveryWayOfWritingAValueKeepsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.SampledFrom([]string{"x: ", "x:\n- ", "x:\n- y: ", "x: # note\n  - &a "}).Draw(t, "place")
		value := rapid.SampledFrom([]string{
			"|", "|-", "|+", "|2", ">", ">-", ">+", ">2", "word", "{a: , b: ~, c: yes, d: 0755}",
		}).Draw(t, "value")
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "      one", "        two", "      3 ", "      # ñ 😀"}), 0, 5).
			Draw(t, "lines")
		manifest := sample + place + value + "\n" + strings.Join(lines, "\n") + "\nz: last\n"
		want, err := yaml.YAMLToJSON([]byte(manifest))
		if err != nil {
			return
		}
		documents, err := parseManifest(manifest)
		if err != nil {
			t.Fatalf("%q: %v", manifest, err)
		}
		if got, _ := json.Marshal(documents[0].Object); string(got) != string(want) {
			t.Fatalf("%q:\n got %s\nwant %s", manifest, got, want)
		}
	})
}

func TestAMalformedManifestNamesTheVeryLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Repeat(sample+"---\n", rapid.IntRange(0, 3).Draw(t, "documents")) + sample
		for i := range rapid.IntRange(0, 5).Draw(t, "keys") {
			before += fmt.Sprintf("  key%d: value\n", i)
		}
		bad := rapid.SampledFrom([]string{
			"\tc: d", " c: d", "  c: d: e", "  - c", "  c: [d", `  c: "d`, "  c: *nowhere", "  a: again", "  c: @d",
		}).Draw(t, "bad")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		_, err := parseManifest(strings.ReplaceAll(before+bad+"\n  z: last\n", "\n", end))
		if want := fmt.Sprintf("Line %d: ", strings.Count(before, "\n")+1); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Fatalf("%v, want %s", err, want)
		}
	})
}

func TestAManifestCannotGrowWithoutBound(t *testing.T) {
	for manifest, want := range map[string]string{
		sample + "  big: &b " + strings.Repeat("x", 500_000) + "\nlist: [" + strings.Repeat("*b,", 20) + "]": "8 MiB",
		sample + "self: &s [*s]": "8 MiB",
		sample + "deep: " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000): "8 MiB",
		sample + strings.Repeat("  a: b\n", 100_000):                              "Line 7: “a” is repeated",
	} {
		if _, err := parseManifest(manifest); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q: %v", manifest, err)
		}
	}
	documents, err := parseManifest(sample + "base: &b {x: 1}\nmerged: {<<: *b, z: 2}")
	if err != nil || fmt.Sprint(entries(documents[0].object, "merged")) != "map[x:1 z:2]" {
		t.Error(documents, err)
	}
}

func FuzzParseManifest(f *testing.F) {
	for _, seed := range []string{
		sample, "---\n---", "kind: List\nitems: [1, null, &a {}, *a]", "a: &a [*a]",
		"? [a]\n: b", sample + "  <<: {c: !!binary x}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, manifest string) {
		documents, err := parseManifest(manifest)
		if err != nil && !fault.Is(err, fault.Invalid) || err == nil && len(documents) == 0 {
			t.Fatal(documents, err)
		}
		for _, d := range documents {
			if _, err := compare(objectPath{}, nil, d.object, d.object); err != nil || d.GetName() == "" {
				t.Fatal(d, err)
			}
		}
	})
}

func TestNoDiffOfASecretHoldsAValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var values []string
		secret := func(label string) *object {
			value := "hush" + rapid.StringMatching(`[a-z]{8,20}`).Draw(t, label)
			encoded := base64.StdEncoding.EncodeToString([]byte(value))
			values = append(values, value, encoded)
			documents, err := parseManifest("apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  annotations:\n" +
				"    kubectl.kubernetes.io/last-applied-configuration: " + value + "\n" +
				rapid.SampledFrom([]string{"data: {k: " + encoded + "}", "stringData: {k: " + value +
					"}", "data: " + value, "stringData: {k: [" + value + "]}"}).Draw(t, "shape"))
			if err != nil {
				t.Fatal(err)
			}
			return documents[0].object
		}
		before, after := secret("before"), secret("after")
		for _, pair := range [][2]*object{{nil, after}, {before, after}, {before, nil}} {
			change, err := compare(objectPath{}, pair[0], pair[1], pair[1])
			if err != nil ||
				slices.ContainsFunc(values, func(value string) bool { return strings.Contains(change.Diff, value) }) {
				t.Fatal(change.Diff, err)
			}
		}
	})
}

func TestADiffSpellsOutInvisibleCharacters(t *testing.T) {
	change, err := compare(objectPath{}, nil, withField("safe\u202eevil", "data", "script"), nil)
	if err != nil || !strings.Contains(change.Diff, "safe<U+202E>evil") {
		t.Error(change.Diff, err)
	}
}
