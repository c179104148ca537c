package invite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/curfew/curfew/internal/platform/input"
)

var (
	// A separator inside a quoted name or a remark does not split. A quote that would span an address is a stray one.
	cellShape = regexp.MustCompile(` *(?:"[^"@]*")?(?:\([^()@]*\)|[^,;|\t，；、])*`)
	// A mail client shows only the quoted name, so an address there that differs from the real one misleads.
	disguised = regexp.MustCompile(`^"([^"<>]*@[^"<>]*)"\s*<([^<>]*)>$`)
	named     = regexp.MustCompile(`^[^<@]+[<(].*@`)
	// These at signs are in no address: "Ana @ Acme <…>", and a column of chat handles.
	atInName = regexp.MustCompile(`^([^<@]+) @ ([^<@]+<[^<>]+>)$`)
	handle   = regexp.MustCompile(`^"?@[\w-]+"?$`)
	// This is an address that has lost its at sign, and no name or title.
	dotted = regexp.MustCompile(`^\S+\.[a-z]{2,}$`)
	// This is two cells that are one address, with a comma typed for a dot.
	commaForDot = regexp.MustCompile(`@[\w-]+,[a-z.]{2,}>?$|@[\w.-]+,(com|org|net)>?$`)
)

// splitAddresses gives the addresses in a list as a mail client or a spreadsheet writes it. Names, other columns
// and a title on top are passed over. Whatever else is no address is given as typed, to be reported.
func splitAddresses(list string) (entries []string) {
	rows := rowsOf(list)
	first, table := slices.IndexFunc(rows, hasAddress), isTable(rows) || strings.Contains(list, "\t")
	for i, row := range rows {
		for j, cell := range row {
			switch {
			case table && len(row) > 1 && handle.MatchString(cell):
			case strings.Contains(cell, "@"):
				entries = append(entries, addressesIn(atInName.ReplaceAllString(cell, "$1 $2"))...)
			case i < first && (len(row) > 1 || !dotted.MatchString(cell)): // a title, or the names of columns
			case !hasAddress(row):
				if j == 0 {
					entries = append(entries, strings.Join(row, " "))
				}
			case table:
			case !dotted.MatchString(cell) && j+1 < len(row) && named.MatchString(row[j+1]): // the surname in Vega, Ana <…>
			default:
				entries = append(entries, cell)
			}
		}
	}
	return entries
}

// rowsOf leaves out empty rows and cells.
func rowsOf(list string) (rows [][]string) {
	if decoded, _, err := transform.String(encoding.BOMOverride(transform.Nop), list); err == nil {
		list = decoded
	}
	for line := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune("\r\n\u2028", r) }) {
		var row []string
		for _, cell := range cellShape.FindAllString(line, -1) {
			cell = strings.TrimSpace(cell)
			switch last := len(row) - 1; {
			case strings.Trim(cell, "\"'`-") == "":
			case last >= 0 && !strings.Contains(cell, "@") && commaForDot.MatchString(row[last]+","+cell):
				row[last] += "," + cell
			default:
				row = append(row, cell)
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func hasAddress(row []string) bool {
	return slices.ContainsFunc(row, func(cell string) bool { return strings.Contains(cell, "@") })
}

// isTable reports that there are several rows, and that most of those with an address have other cells too.
func isTable(rows [][]string) bool {
	balance := 0
	for _, row := range rows {
		if hasAddress(row) && slices.ContainsFunc(row, func(cell string) bool { return !strings.Contains(cell, "@") }) {
			balance++
		} else if hasAddress(row) {
			balance--
		}
	}
	return len(rows) > 1 && balance > 0
}

func addressesIn(cell string) (addresses []string) {
	if parts := disguised.FindStringSubmatch(cell); parts != nil && input.Fold(bare(parts[1])) != input.Fold(parts[2]) {
		return []string{cell}
	}
	words := strings.FieldsFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("<>()[]", r) })
	for i, word := range words {
		address := bare(word)
		switch {
		case !strings.Contains(word, "@"):
		case strings.HasPrefix(address, "@"), strings.HasSuffix(address, "@"),
			i == 1 && !strings.Contains(cell, "<") && isCutOff(words[0]):
			return []string{cell} // a space within an address must not invite somebody else
		case !slices.ContainsFunc(addresses, func(other string) bool { return input.Fold(other) == input.Fold(address) }):
			addresses = append(addresses, address)
			if len(addresses) > MaxAddresses {
				return addresses
			}
		}
	}
	return addresses
}

// isCutOff tells the first half of "ana maria@example.com" from a name or a bullet.
func isCutOff(word string) bool {
	return word[0] >= 'a' && word[0] <= 'z' && !strings.ContainsAny(word, "@:") && word != "and" && word != "y"
}

// bare drops the quotes, bullets, punctuation and invisible marks around an address.
func bare(word string) string {
	word = strings.TrimFunc(word, func(r rune) bool {
		return strings.ContainsRune("\"'`.:=*?!", r) ||
			r > unicode.MaxASCII && unicode.In(r, unicode.P, unicode.S, unicode.Cf)
	})
	if scheme, address, found := strings.Cut(word, ":"); found && strings.EqualFold(scheme, "mailto") {
		address, _, _ = strings.Cut(address, "?")
		return address
	}
	return word
}
