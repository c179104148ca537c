package configfile

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// mistakes gathers all that is wrong with a file, so that one run reports it all.
type mistakes []mistake

type mistake struct {
	line int
	*fault.Error
}

func (m *mistakes) add(line int, key string, f *fault.Error) {
	where := "line " + strconv.Itoa(line)
	if key != "" {
		where += " (" + key + ")"
	}
	*m = append(*m, mistake{line, f.On(where)})
}

// at blames one of an entry's keys, or the entry itself if it lacks that key.
func (m *mistakes) at(e Entry, key string, f *fault.Error) {
	line := e.line
	if value := e.values[key]; value != nil {
		line = value.Line
	}
	m.add(line, key, f)
}

// keys are the file's words for the fields that the API calls otherwise.
var keys = map[string]string{"account_id": "account", "duration": "ends_at"}

// refused blames an entry for what an action, or one of its checks, has refused.
func (m *mistakes) refused(e Entry, err error) {
	for _, f := range fault.All(err) {
		invalid := *f
		invalid.Kind = fault.Invalid
		m.at(e, cmp.Or(keys[f.Field], f.Field), &invalid)
	}
}

func (m *mistakes) err() error {
	slices.SortStableFunc(*m, func(a, b mistake) int { return a.line - b.line })
	return errors.Join(paging.Map((*m)[:min(len(*m), maxMistakes)], func(one mistake) error { return one.Error })...)
}

// unknown words a name that is not among the known ones, with the nearest if one is near.
func unknown(message, typed string, known iter.Seq[string]) *fault.Error {
	typed = input.Excerpt(typed)
	return fault.New(fault.Invalid, message, fault.Args{Name: typed, Value: nearest(typed, known, max(2, len(typed)/3))})
}

// nearest gives the known name that takes the fewest edits to reach, or "" if each takes more than maxEdits.
func nearest(typed string, known iter.Seq[string], maxEdits int) string {
	typed = input.Fold(typed)
	best, least := "", maxEdits
	for name := range known {
		if edits := distance(typed, name, least); edits < least || edits == least && (best == "" || name < best) {
			best, least = name, edits
		}
	}
	return best
}

// distance is Levenshtein's, or some number over most as soon as it is known to be that far.
func distance(a, b string, most int) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
		if slices.Min(row) > most {
			return most + 1
		}
	}
	return row[len(b)]
}

var (
	noBreakSpace = regexp.MustCompile(`^[ -]*\x{a0}|\w:\x{a0}`)
	tabInIndent  = regexp.MustCompile(`^[ -]*\t`)
)

// explain puts the cause in place of the parser's words, where that is something that an editor or a chat has put in
// and that is hard to see.
func (m *mistakes) explain(text string) {
	lines := strings.Split(text, "\n")
	fence := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "```") })
	has := func(pattern *regexp.Regexp, line int) bool {
		return line >= 1 && line <= len(lines) && pattern.MatchString(lines[line-1])
	}
	var explained mistakes
	for _, one := range *m {
		switch unparsable := one.Message == "config.syntax"; {
		case unparsable && fence >= 0:
			explained.add(fence+1, "", fault.New(fault.Invalid, "config.fence"))
		case unparsable && has(tabInIndent, one.line):
			explained.add(one.line, "", fault.New(fault.Invalid, "config.tabs"))
		case has(noBreakSpace, one.line):
			explained.add(one.line, "", fault.New(fault.Invalid, "config.no_break_space"))
		case unparsable && has(noBreakSpace, one.line-1): // the parser took the next line for more of the same word
			explained.add(one.line-1, "", fault.New(fault.Invalid, "config.no_break_space"))
		default:
			explained = append(explained, one)
		}
	}
	*m = slices.CompactFunc(explained, func(a, b mistake) bool { return *a.Error == *b.Error })
}
