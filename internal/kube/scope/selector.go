package scope

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Limits of labels and selectors.
const (
	MaxLabels   = 64
	MaxSelector = 1000
)

// Selector reads Kubernetes' label selector syntax, and gives it in one spelling.
func Selector(field, typed string) (string, error) {
	if len(typed) > MaxSelector {
		return "", fault.Field(field, "input.too_long", fault.Args{Count: MaxSelector})
	}
	parsed, err := labels.Parse(strings.ReplaceAll(typed, "==", "="))
	if err == nil && !parsed.Empty() {
		requirements, _ := parsed.Requirements()
		if !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
			return r.Operator() == selection.GreaterThan || r.Operator() == selection.LessThan
		}) {
			return parsed.String(), nil
		}
	}
	return "", fault.Field(field, "scope.bad_selector", fault.Args{Value: input.Excerpt(typed)})
}

// Parsed gives what Selector returned, ready for matching. Any other text selects nothing.
func Parsed(selector string) labels.Selector {
	parsed, err := labels.Parse(selector)
	if err != nil || parsed.Empty() {
		return labels.Nothing()
	}
	return parsed
}

// SelectorWithin reports whether outer selects every cluster that inner could ever select.
func SelectorWithin(inner, outer string) bool {
	given, innerOK := Parsed(inner).Requirements()
	wanted, outerOK := Parsed(outer).Requirements()
	for _, want := range wanted {
		// Keys are independent, and all the values that nobody mentions behave alike.
		onKey := slices.DeleteFunc(slices.Clone(given), func(r labels.Requirement) bool { return r.Key() != want.Key() })
		examples := []labels.Set{{}, {want.Key(): "any other"}}
		for _, r := range append(slices.Clone(onKey), want) {
			for _, value := range r.ValuesUnsorted() {
				examples = append(examples, labels.Set{want.Key(): value})
			}
		}
		selected := labels.NewSelector().Add(onKey...)
		if slices.ContainsFunc(examples, func(set labels.Set) bool { return selected.Matches(set) && !want.Matches(set) }) {
			return false
		}
	}
	return innerOK && outerOK
}

// SelectorsOverlap reports whether some cluster could match both.
func SelectorsOverlap(a, b string) bool {
	// A selector lies within two that exclude each other only if it selects nothing.
	both := a + "," + b
	requirements, _ := Parsed(both).Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return SelectorWithin(both, r.Key()) && SelectorWithin(both, "!"+r.Key())
	})
}

// CheckLabels refuses what Kubernetes would refuse as labels.
func CheckLabels(field string, set map[string]string) error {
	if len(set) > MaxLabels {
		return fault.Field(field, "scope.too_many", fault.Args{Count: MaxLabels})
	}
	for _, key := range slices.Sorted(maps.Keys(set)) {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(set[key])) > 0 {
			return fault.Field(field, "scope.bad_label", fault.Args{Value: input.Excerpt(key + "=" + set[key])})
		}
	}
	return nil
}

// ReadLabels reads labels as people type them: "env=prod, region=eu".
func ReadLabels(field, typed string) (map[string]string, error) {
	set := map[string]string{}
	for pair := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == '\n' }) {
		key, value, found := strings.Cut(pair, "=")
		if _, repeated := set[strings.TrimSpace(key)]; found && !repeated {
			set[strings.TrimSpace(key)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(pair) != "" {
			return nil, fault.Field(field, "scope.bad_label", fault.Args{Value: input.Excerpt(pair)})
		}
	}
	return set, CheckLabels(field, set)
}

// WriteLabels is the inverse of ReadLabels.
func WriteLabels(set map[string]string) string {
	return strings.ReplaceAll(labels.Set(set).String(), ",", separator)
}
