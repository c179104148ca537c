package kubetool

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const diffContext = 5

// Effect is what a write does to one object.
type Effect string

// The effects.
const (
	Create Effect = "create"
	Update Effect = "update"
	Delete Effect = "delete"
	Keep   Effect = "none"
)

// Change is what a write will do to one object. It holds no Secret's value.
type Change struct {
	Action    Effect     `json:"action" enum:"create,update,delete,none"`
	Kind      string     `json:"kind"`
	Namespace string     `json:"namespace,omitempty"`
	Name      string     `json:"name"`
	Diff      string     `json:"diff" doc:"Unified, of the object's YAML"`
	NotDryRun bool       `json:"not_dry_run,omitempty" doc:"It needs a Namespace or a CRD from the same manifest, so the diff is the manifest as it was sent"`
	Takeovers []Takeover `json:"takeovers,omitempty" doc:"Fields that a forced apply takes from their owners"`
	ManagedBy *Deployer  `json:"managed_by,omitempty" doc:"The tool whose next deploy will overwrite the change"`
	Loss      Loss       `json:"irreversible,omitempty" doc:"Why undo could not take the change back"`
	Cleanup   bool       `json:"cleanup,omitempty" doc:"Curfew will delete the new object when the access ends"`
}

// Takeover is a field that another manager, such as helm, owns.
type Takeover struct {
	Owner string `json:"owner"`
	Field string `json:"field"`
}

// Target names the object: "Deployment apps/web".
func (c Change) Target() string { return c.Kind + " " + path.Join(c.Namespace, c.Name) }

// Cascades reports a deletion that takes with it everything in a namespace, or of a kind.
func (c Change) Cascades() bool {
	return c.Action == Delete && (c.Kind == "Namespace" || c.Kind == "CustomResourceDefinition")
}

// Warnings are what a person should know before the change is made.
func (c Change) Warnings() (warnings []*fault.Error) {
	if c.Action == Keep {
		return nil
	}
	if c.ManagedBy != nil {
		warnings = append(warnings, fault.New(fault.Conflict, "tool.managed", fault.Args{
			Value: c.ManagedBy.Tool, Name: c.ManagedBy.Name,
		}))
	}
	if c.Loss != "" {
		warnings = append(warnings, c.Loss.fault())
	}
	if c.Cleanup {
		warnings = append(warnings, fault.New(fault.Conflict, "cleanup.will_go"))
	}
	return warnings
}

// Targets names the objects that change, in a line.
func Targets(changes []Change) string {
	var names []string
	for _, c := range changes {
		if c.Action != Keep {
			names = append(names, c.Target())
		}
	}
	return input.Clip(strings.Join(names, ", "), 300)
}

// compare describes an object before and after a write, either of which may be nil.
func compare(where objectPath, before, after, sent *object) (Change, error) {
	change := Change{Action: Update, Kind: where.Kind, Namespace: where.namespace, Name: where.name}
	change.ManagedBy, change.Loss = deployerOf(cmp.Or(before, after)), lossOf(where.Resource, before, after)
	var from, to string
	var err error
	if before == nil {
		change.Action = Create
	} else {
		from, err = asYAML(asWritten(presentable(before, nil)))
		if err != nil {
			return Change{}, err
		}
	}
	if after == nil {
		change.Action = Delete
	} else {
		to, err = asYAML(asWritten(presentable(after, sent)))
		if err != nil {
			return Change{}, err
		}
	}
	if from == to {
		change.Action = Keep
	}
	unified, err := udiff.ToUnified("a", "b", from, udiff.Lines(from, to), diffContext)
	change.Diff = visible(strings.TrimPrefix(unified, "--- a\n+++ b\n"))
	return change, err
}

// visible spells out the characters with which a diff could be made to read as something else.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, "<%U>", r)
		}
	}
	return shown.String()
}
