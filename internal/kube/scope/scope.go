// Package scope says which namespaces and clusters a grant, a rule or a request reaches.
//
// A scope is text in one of three forms: a namespace, "*" for the whole cluster, or a list such as
// "payments-*, shared, !payments-pci".
package scope

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// MaxEntries is the longest list.
const MaxEntries = 1000

const (
	separator = ", "
	// everyNamespace is the list of the one pattern "*". It must not read as the whole cluster, which also holds the
	// protected namespaces and all that is in no namespace.
	everyNamespace = "**"
)

var (
	entryShape = regexp.MustCompile(`^[a-z0-9*]([a-z0-9*-]{0,61}[a-z0-9*])?$`)
	stars      = regexp.MustCompile(`\*+`)
)

// List reads names, patterns and exclusions into a scope. A list of one name is that namespace.
func List(field string, typed []string) (string, error) {
	entries, err := read(field, typed, true)
	switch text := strings.Join(entries, separator); {
	case err != nil:
		return "", err
	case !slices.ContainsFunc(entries, func(entry string) bool { return entry[0] != '!' }):
		return "", fault.Field(field, "scope.includes_nothing")
	case text == input.WholeCluster:
		return everyNamespace, nil
	default:
		return text, nil
	}
}

// Patterns reads names and patterns without exclusions, such as a cluster's protected namespaces.
func Patterns(field string, typed []string) ([]string, error) { return read(field, typed, false) }

func read(field string, typed []string, exclusions bool) ([]string, error) {
	if len(typed) > MaxEntries {
		return nil, fault.Field(field, "scope.too_many", fault.Args{Count: MaxEntries})
	}
	entries := []string{}
	for _, entry := range typed {
		entry = stars.ReplaceAllString(input.Fold(entry), "*")
		if bare, excludes := strings.CutPrefix(entry, "!"); !entryShape.MatchString(bare) || excludes && !exclusions {
			return nil, fault.Field(field, "scope.bad_entry", fault.Args{Value: input.Excerpt(entry)})
		} else if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Split cuts a list as people type it, with commas, spaces or line breaks.
func Split(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// IsList reports whether a scope is neither one namespace nor the whole cluster.
func IsList(scope string) bool {
	return scope != input.WholeCluster && strings.ContainsAny(scope, ",*")
}

// Entries is the inverse of List. It is nil for a scope that is no list.
func Entries(scope string) []string {
	if scope == everyNamespace {
		return []string{"*"}
	} else if !IsList(scope) {
		return nil
	}
	return strings.Split(scope, separator)
}

// Names gives the namespaces that a scope names outright and does not exclude.
func Names(scope string) (names []string) {
	for entry := range included(scope) {
		if !isPattern(entry) && !anyMatches(excluded(scope), entry) {
			names = append(names, entry)
		}
	}
	return names
}

// HasPattern reports whether what a list reaches depends on the namespaces that exist.
func HasPattern(scope string) bool {
	return IsList(scope) && slices.ContainsFunc(slices.Collect(included(scope)), isPattern)
}

// Reaches reports whether a scope holds a namespace, where "" stands for what is in none. A pattern never matches a
// protected namespace.
func Reaches(scope, namespace string, protected []string) bool {
	if !IsList(scope) {
		return scope == input.WholeCluster || scope == namespace
	} else if namespace == "" || anyMatches(excluded(scope), namespace) {
		return false
	}
	open := !Protects(protected, namespace)
	for entry := range included(scope) {
		if entry == namespace || open && matches(entry, namespace) {
			return true
		}
	}
	return false
}

// Protects reports whether a namespace is among a cluster's protected ones.
func Protects(protected []string, namespace string) bool {
	return anyMatches(slices.Values(protected), namespace)
}

// Excludable gives the protected namespaces that a field selector can leave out, which cannot match a pattern.
func Excludable(protected []string) []string {
	return slices.DeleteFunc(slices.Clone(protected), isPattern)
}

// Within reports whether all that inner could ever match lies within outer. It errs only towards no: when two patterns
// overlap in part, and what outer excludes is made up of several of inner's exclusions.
func Within(inner, outer string, protected []string) bool {
	if outer == input.WholeCluster || inner == input.WholeCluster {
		return outer == input.WholeCluster
	}
	for entry := range included(inner) {
		switch {
		// A pattern's own text is its most general example, because only a * can match the * in it.
		case anyMatches(excluded(inner), entry):
		case !isPattern(entry):
			if !Reaches(outer, entry, protected) {
				return false
			}
		case !anyMatches(included(outer), entry):
			return false
		default:
			for exclusion := range excluded(outer) {
				if overlap(entry, exclusion) && !anyMatches(excluded(inner), exclusion) {
					return false
				}
			}
		}
	}
	return true
}

// Overlap reports whether some namespace could lie in both scopes. It errs only towards yes.
func Overlap(a, b string) bool {
	if a == input.WholeCluster || b == input.WholeCluster {
		return true
	}
	leftOut := func(entry string) bool { return anyMatches(excluded(a), entry) || anyMatches(excluded(b), entry) }
	others := slices.DeleteFunc(slices.Collect(included(b)), leftOut)
	for entry := range included(a) {
		if !leftOut(entry) && slices.ContainsFunc(others, func(other string) bool {
			return entry == other || isPattern(entry) && overlap(entry, other) || isPattern(other) && overlap(other, entry)
		}) {
			return true
		}
	}
	return false
}

// overlap reports whether some name matches both a pattern and another entry.
func overlap(pattern, other string) bool {
	if !isPattern(other) {
		return matches(pattern, other)
	}
	a, b := strings.Split(pattern, "*"), strings.Split(other, "*")
	endA, endB := a[len(a)-1], b[len(b)-1]
	return (strings.HasPrefix(a[0], b[0]) || strings.HasPrefix(b[0], a[0])) &&
		(strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

func included(scope string) iter.Seq[string] { return entriesOf(scope, false) }
func excluded(scope string) iter.Seq[string] { return entriesOf(scope, true) }

func entriesOf(scope string, exclusions bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for entry := range strings.SplitSeq(scope, separator) {
			if bare, excludes := strings.CutPrefix(entry, "!"); excludes == exclusions && !yield(bare) {
				return
			}
		}
	}
}

func anyMatches(entries iter.Seq[string], name string) bool {
	for entry := range entries {
		if matches(entry, name) {
			return true
		}
	}
	return false
}

func isPattern(entry string) bool { return strings.Contains(entry, "*") }

func matches(entry, name string) bool {
	matched, _ := path.Match(entry, name) // an entry has no character that could make it malformed
	return matched
}

// ForAudit cuts a very long list to what an event can index. The grant, rule or request keeps all of it.
func ForAudit(scope string) string { return input.Clip(scope, 2000) }
