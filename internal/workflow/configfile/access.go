package configfile

import (
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// matcher pairs a file's rules or grants with the stored ones: by the name that an earlier file gave, or else by what
// they are. So an export applies back, and a renamed entry keeps its rule or grant.
type matcher[T any] struct {
	*planner
	stored map[uuid.UUID]T
	alike  map[string][]uuid.UUID // of those that no name in this file stands for
	former map[uuid.UUID]ref      // the name that each had, if this file no longer has it
}

func newMatcher[T any](p *planner, kind Kind, names []string) (m matcher[T], claimed map[uuid.UUID]bool) {
	m = matcher[T]{p, map[uuid.UUID]T{}, map[string][]uuid.UUID{}, map[uuid.UUID]ref{}}
	claimed = map[uuid.UUID]bool{}
	for _, name := range names {
		claimed[p.managed[ref{kind, input.Fold(name)}]] = true
	}
	for it, id := range p.managed {
		if it.kind == kind && !claimed[id] {
			m.former[id] = it
		}
	}
	return m, claimed
}

// match takes the first of the keys that something unclaimed has.
func (m matcher[T]) match(it ref, keys ...string) (id uuid.UUID, was T, found bool) {
	was, found = m.stored[m.managed[it]]
	if found {
		return m.managed[it], was, true
	}
	for _, key := range keys {
		for _, id := range m.alike[key] {
			was, found = m.stored[id]
			if !found {
				continue
			}
			if old, renamed := m.former[id]; renamed {
				m.release(old)
			}
			delete(m.stored, id)
			return id, was, true
		}
	}
	return id, was, false
}

// checkAccess reports whether an access can be given, with a suggestion for each name that does not exist.
func (p *planner) checkAccess(e Entry, a Access) bool {
	clusterID, roleID := p.find(e, "cluster", KindCluster, a.Cluster), p.find(e, "role", KindRole, a.Role)
	if e.misread {
		return false
	}
	target, err := a.asked().Read()
	if !p.ok(e, required("cluster", a.Cluster+a.ClusterSelector), required("role", a.Role), err) {
		return false
	}
	return roleID != nil && (clusterID != nil || target.Selector != "")
}

// ceilingFault is for an access that has passed checkAccess. What exists already may stay above a ceiling.
func (p *planner) ceilingFault(a Access) error {
	clusterID := p.ids[KindCluster][input.Fold(a.Cluster)]
	if clusterID == nil {
		return nil
	}
	target, _ := a.asked().Read()
	target.ClusterRole = p.clusterRoles[input.Fold(a.Role)]
	return binding.CheckCeiling(p.ceilings[*clusterID], target.Need)
}

func required(key, value string) error {
	if value == "" {
		return fault.Field(key, "input.required")
	}
	return nil
}
