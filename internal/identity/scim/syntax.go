package scim

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Bool also reads "True" and "False", which Entra ID sends as strings.
type Bool bool

// UnmarshalJSON takes a boolean or a string.
func (b *Bool) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseBool(strings.ToLower(strings.Trim(string(text), `"`)))
	*b = Bool(value)
	return err
}

// Patch is the body of a PATCH.
type Patch struct {
	Operations []Operation
}

// Operation is one step of a Patch.
type Operation struct {
	Op, Path string
	Value    json.RawMessage
}

// The kinds of Operation.
const (
	add     = "add"
	remove  = "remove"
	replace = "replace"
)

var (
	coreSchema = regexp.MustCompile(`(?i)^urn:ietf:params:scim:schemas:core:2.0:(user|group):`)
	comparison = regexp.MustCompile(
		`(?i)^\s*([\w.:]+)(?:\[type eq "work"\](\.value))?\s+eq\s+("(?:[^"\\]|\\.)*")\s*(and\s|$)`)
	valueFilter = regexp.MustCompile(`(?i)members\[\s*value\s+eq\s+("[^"]*")\s*\]`)
)

func attributeName(path string) string {
	return strings.ToLower(coreSchema.ReplaceAllString(strings.TrimSpace(path), ""))
}

func (o Operation) unreadable() error {
	return fault.New(fault.Invalid, "scim.bad_patch", fault.Args{Value: input.Excerpt(o.Op + " " + o.Path)})
}

// steps gives the operations in one spelling. One with no path becomes one for each attribute of its value.
func (p Patch) steps() (steps []Operation, err error) {
	if len(p.Operations) == 0 {
		return nil, Operation{}.unreadable()
	}
	for _, o := range p.Operations {
		o.Op = strings.ToLower(o.Op)
		if o.Op != add && o.Op != remove && o.Op != replace {
			return nil, o.unreadable()
		} else if o.Path != "" {
			steps = append(steps, Operation{o.Op, attributeName(o.Path), o.Value})
			continue
		}
		var attributes map[string]json.RawMessage
		if o.Op == remove || json.Unmarshal(o.Value, &attributes) != nil {
			return nil, o.unreadable()
		}
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			steps = append(steps, Operation{o.Op, attributeName(name), attributes[name]})
		}
	}
	return steps, nil
}

// set carries an operation out on one attribute.
func set[T any](o Operation, attribute *T) error {
	if o.Op == remove {
		*attribute = *new(T)
	} else if json.Unmarshal(o.Value, attribute) != nil {
		return o.unreadable()
	}
	return nil
}

// condition is one comparison of a filter.
type condition struct{ attribute, value string }

// ErrFilter is the answer to a filter that directories do not send.
var ErrFilter = fault.New(fault.Invalid, "scim.bad_filter")

// readFilter takes comparisons with eq, joined by and.
func readFilter(filter string) (conditions []condition, err error) {
	for rest := valueFilter.ReplaceAllString(strings.TrimSpace(filter), "members eq $1"); rest != ""; {
		found := comparison.FindStringSubmatch(rest)
		var value string
		if found == nil || json.Unmarshal([]byte(found[3]), &value) != nil || strings.ContainsRune(value, 0) {
			return nil, ErrFilter
		}
		name := strings.TrimSuffix(attributeName(found[1]), ".value")
		conditions, rest = append(conditions, condition{name, value}), rest[len(found[0]):]
	}
	return conditions, nil
}

// ID reads a resource's id. What is no id belongs to nothing.
func ID(text string) uuid.UUID {
	id, _ := uuid.Parse(text)
	return id
}
