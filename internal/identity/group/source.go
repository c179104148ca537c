package group

import (
	"github.com/curfew/curfew/internal/platform/fault"
)

// Source is what keeps a membership. An account has one membership of a group at a time, so that has one source.
type Source string

// The sources.
const (
	ByAdmin    Source = "admin"
	BySignOn   Source = "sign_on"
	ByFile     Source = "file"
	BySchedule Source = "schedule"
	BySCIM     Source = "scim"
)

// written reports whether a person of the workspace chose the member, by hand or in the file.
func (s Source) written() bool { return s == ByAdmin || s == ByFile }

// takesOver reports whether s becomes the source when it adds a member whom another source keeps. What a person chose
// goes before what an outside system says, except that a click never keeps the directory from removing a leaver. A
// schedule gives way to all, and puts its shift back once they let go.
func (s Source) takesOver(from Source) bool {
	if s == ByAdmin && from == BySCIM {
		return false
	}
	return s != from && (from == BySchedule || s.written() && !from.written())
}

// Removes reports whether s may end a membership that another keeps. Only an admin may, and only where the member then
// stays out until they next sign on or the file is next applied.
func (s Source) Removes(kept Source) bool {
	return s == kept || s == ByAdmin && (kept == BySignOn || kept == ByFile)
}

func errKeptBy(source Source) error {
	return fault.New(fault.Conflict, "group.kept_by."+string(source))
}
