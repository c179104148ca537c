package knowledge

import (
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const maxPath = 500

// CleanPath gives the form in which a path is stored, so that one typed on Windows or macOS names the same document.
func CleanPath(path string) (string, error) {
	clean := strings.Trim(strings.ReplaceAll(strings.TrimSpace(norm.NFC.String(path)), `\`, "/"), "/")
	clean = strings.TrimPrefix(clean, "./")
	invisible := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !fs.ValidPath(clean) || clean == "." || clean != strings.TrimSpace(clean) ||
		utf8.RuneCountInString(clean) > maxPath || strings.ContainsFunc(clean, invisible) {
		return "", fault.Field("path", "knowledge.refused.path", fault.Args{Name: input.Excerpt(path)})
	}
	return clean, nil
}
