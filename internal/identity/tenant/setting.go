package tenant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/input"
)

// Control is how a page asks for a setting.
type Control string

// The controls.
const (
	Text   Control = "text"
	Number Control = "number"
	Switch Control = "checkbox"
	Select Control = "select"
)

// Setting describes one of a workspace's settings.
type Setting struct {
	// Key names its column, its JSON field and its form field. Its messages are setting.<key> and setting.<key>.hint.
	Key     string
	Control Control
	// Choices are those of a Select, from the laxest. The message of each is setting.<key>.<choice>.
	Choices []string
	// Days is set for a retention, and reads it.
	Days func(Tenant) int
	// Value writes the setting as a form and the audit show it.
	Value func(Tenant) string
	// Type puts what a form sent into a change.
	Type func(to *Settings, typed string)

	apply func(*Tenant, *Settings) error
}

// fields points at one setting in a workspace and in a change to it.
type fields[T any] func(*Tenant, *Settings) (stored *T, wanted **T)

func describe[T any](key string, control Control, at fields[T], read func(string) T, check func(T) (T, error)) Setting {
	return Setting{
		Key: key, Control: control,
		Value: func(t Tenant) string {
			stored, _ := at(&t, &Settings{})
			return fmt.Sprint(*stored)
		},
		Type: func(to *Settings, typed string) {
			_, wanted := at(&Tenant{}, to)
			*wanted = new(read(typed))
		},
		apply: func(t *Tenant, to *Settings) (err error) {
			if stored, wanted := at(t, to); *wanted != nil {
				*stored, err = check(**wanted)
			}
			return err
		},
	}
}

func text(key string, longest int, at fields[string]) Setting {
	return describe(key, Text, at, strings.TrimSpace, func(s string) (string, error) {
		return input.Line(key, s, longest)
	})
}

func number(key string, least, most int, at fields[int]) Setting {
	return describe(key, Number, at, input.Number, func(n int) (int, error) {
		return n, input.Between(key, n, least, most)
	})
}

func onOff(key string, at fields[bool]) Setting {
	ticked := func(typed string) bool { return typed == "true" }
	return describe(key, Switch, at, ticked, func(on bool) (bool, error) { return on, nil })
}

func choice(key string, choices []string, at fields[string]) Setting {
	s := describe(key, Select, at, strings.TrimSpace, func(typed string) (string, error) {
		return input.Choice(key, typed, choices...)
	})
	s.Choices = choices
	return s
}

func retention(key string, at fields[int]) Setting {
	s := number(key, 1, 3650, at)
	s.Days = func(t Tenant) int {
		days, _ := at(&t, &Settings{})
		return *days
	}
	return s
}

// weakens reports whether a change picks a laxer choice.
func (s Setting) weakens(before, after Tenant) bool {
	return slices.Index(s.Choices, s.Value(after)) < slices.Index(s.Choices, s.Value(before))
}
