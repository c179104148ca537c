// Package locales holds every sentence that people read, in English and Spanish, one pair of files per subject.
package locales

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

//go:embed *.toml
var files embed.FS

// Language is a language that Curfew speaks.
type Language string

// The languages. English is the default.
const (
	English Language = "en"
	Spanish Language = "es"
)

// Languages lists them in the order that pick lists show.
var Languages = []Language{English, Spanish}

// Args are the placeholders that a message may use. Count also picks the plural form.
type Args struct {
	Name, Value, Detail            string
	Actor, Account, Group          string
	Cluster, Role, Scope           string
	Time, Duration, Link, Resource string
	Count                          int
}

type catalog struct {
	localizers map[Language]*i18n.Localizer
	ids        []string // sorted
}

// Loaded on first use, so that client commands do not pay for it.
var loaded = sync.OnceValue(func() (c catalog) {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	names, _ := fs.Glob(files, "*.toml")
	for _, name := range names {
		file, err := bundle.LoadMessageFileFS(files, name)
		if err != nil {
			panic("locales: " + name + ": " + err.Error())
		}
		for _, message := range file.Messages {
			c.ids = append(c.ids, message.ID)
		}
	}
	slices.Sort(c.ids)
	c.ids = slices.Compact(c.ids)
	c.localizers = map[Language]*i18n.Localizer{
		English: i18n.NewLocalizer(bundle, "en"), Spanish: i18n.NewLocalizer(bundle, "es"),
	}
	return c
})

// Has reports whether there is a message with this id.
func Has(id string) bool {
	_, found := slices.BinarySearch(loaded().ids, id)
	return found
}

// Under lists, in order, what follows prefix in each message id that has it.
func Under(prefix string) (names []string) {
	for _, id := range loaded().ids {
		if name, found := strings.CutPrefix(id, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

// T words a message as plain text, with at most one Args. An unknown id comes back as it is.
func (l Language) T(id string, args ...Args) string {
	if l != Spanish {
		l = English
	}
	var data Args
	if len(args) > 0 {
		data = args[0]
	}
	// Where a message has no form for the count, go-i18n gives its "other" form along with an error.
	text, _ := loaded().localizers[l].Localize(&i18n.LocalizeConfig{
		MessageID: id, TemplateData: data, PluralCount: data.Count,
	})
	if text == "" {
		return id
	}
	return text
}

// Negotiate picks the language for an Accept-Language header.
func Negotiate(header string) Language {
	_, index := language.MatchStrings(language.NewMatcher([]language.Tag{language.English, language.Spanish}), header)
	return Languages[index]
}
