package locales

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
)

func messages(t *testing.T, language Language) map[string]*i18n.Message {
	all := map[string]*i18n.Message{}
	names, _ := fs.Glob(files, "*."+string(language)+".toml")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		file, err := i18n.ParseMessageFileBytes(content, name, map[string]i18n.UnmarshalFunc{"toml": toml.Unmarshal})
		if err != nil {
			t.Fatal(name, err)
		}
		for _, message := range file.Messages {
			if all[message.ID] != nil {
				t.Errorf("%s is in two files", message.ID)
			}
			all[message.ID] = message
		}
	}
	return all
}

var placeholder = regexp.MustCompile(`[{ ]\.[A-Z]\w+`)

func placeholders(m *i18n.Message) []string {
	found := placeholder.FindAllString(m.Other, -1)
	for i := range found {
		found[i] = found[i][1:]
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func TestEveryMessageIsWholeInBothLanguages(t *testing.T) {
	english, spanish := messages(t, English), messages(t, Spanish)
	for _, id := range loaded().ids {
		en, es := english[id], spanish[id]
		if en == nil || es == nil {
			t.Errorf("%s is in one language only", id)
			continue
		}
		if !slices.Equal(placeholders(en), placeholders(es)) || (en.One == "") != (es.One == "") {
			t.Errorf("%s has other placeholders or plural forms in Spanish", id)
		}
		for _, language := range Languages {
			for _, count := range []int{0, 1, 2, 1_000_000} {
				if language.T(id, Args{Count: count, Name: "x", Value: "x", Detail: "x", Actor: "x"}) == id {
					t.Errorf("%s does not render in %s for %d", id, language, count)
				}
			}
		}
	}
}

var (
	// An id is a literal with a dot. One that ends in a dot is the start of ids that are put together.
	idLiteral = regexp.MustCompile(`"([a-z_]+\.[a-z0-9_.-]*)"`)
	notAnID   = regexp.MustCompile(`\.(go|json|jsonl|yaml|md|log|key|css|js|svg|lock|csv|txt|pem|io)$`)
	action    = regexp.MustCompile(`Action = "([a-z_.]+)"`)
)

// literals reads the product's source. An audit action counts as the id of its sentence.
func literals(t *testing.T) map[string]string {
	found := map[string]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		generated := strings.HasSuffix(path, "_templ.go") || strings.HasSuffix(path, "_test.go") ||
			strings.Contains(path, "testkit")
		if extension := filepath.Ext(path); err != nil || entry.IsDir() || generated ||
			(extension != ".go" && extension != ".templ") {
			return err
		}
		source, err := os.ReadFile(path)
		text := action.ReplaceAllString(string(source), `"audit.action.$1"`)
		for _, match := range idLiteral.FindAllStringSubmatch(text, -1) {
			found[match[1]] = path
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	delete(found, "audit.action.")
	return found
}

func TestEveryMessageIsUsedAndNoneIsMissing(t *testing.T) {
	used, ids := literals(t), loaded().ids
	subjects := map[string]bool{}
	for _, id := range ids {
		subject, _, _ := strings.Cut(id, ".")
		subjects[subject] = true
		if !slices.ContainsFunc(slices.Collect(maps.Keys(used)), func(literal string) bool {
			return literal == id || strings.HasSuffix(literal, ".") && strings.HasPrefix(id, literal)
		}) {
			t.Errorf("nothing uses %s", id)
		}
	}
	for literal, path := range used {
		subject, _, _ := strings.Cut(literal, ".")
		known := slices.Contains(ids, literal) || strings.HasSuffix(literal, ".") && len(Under(literal)) > 0
		if subjects[subject] && !known && !notAnID.MatchString(literal) {
			t.Errorf("%s uses %s, which has no message", path, literal)
		}
	}
}

func TestTimesReadAsPeopleWriteThem(t *testing.T) {
	at := time.Date(2027, time.January, 3, 14, 5, 59, 0, time.FixedZone("CET", 3600))
	for got, want := range map[string]string{
		English.DateTime(at):                 "3 Jan 2027, 14:05 CET",
		Spanish.DateTime(at):                 "3 ene 2027, 14:05 CET",
		Span(-time.Second):                   "0 s",
		Span(14*time.Second + 1):             "15 s",
		Span(41*time.Minute + time.Second):   "42 min",
		Span(8*time.Hour - time.Millisecond): "8 h",
		Span(47*time.Hour + 5*time.Minute):   "47 h 5 min",
		Span(76 * time.Hour):                 "3 d 4 h",
		string(Negotiate("fr, es-MX;q=0.8")): "es",
		string(Negotiate("de")):              "en",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
